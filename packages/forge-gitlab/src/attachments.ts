import { mayNeedLogin, type Client, type Download } from "@x/forge-http";
import { textField, type Upload, type Uploads, type UploadSink } from "@x/mirror";
import type { GitLabAccount } from "./account.js";
import { pathOf } from "./namespaces.js";
import type { ProjectDetails } from "./project.js";

/** Nothing stands before `/uploads` in a link that is relative to its project. */
const UPLOAD_PATH = /^((?:\/[\w.-]+)*)\/uploads\/([\da-f]{32}|[\da-f]{10})\/([^/]+)$/;
const PACKAGE_PATH = /\/api\/v4\/projects\/([^/]+)(\/packages\/generic\/.+)$/;
/** Where gitlab.com keeps uploads. Anyone can have a bucket on that host, so the bucket is checked too. */
const GITLAB_COM_STORAGE =
  /^https:\/\/(storage\.googleapis\.com\/gitlab-gprd-uploads|gitlab-gprd-uploads\.storage\.googleapis\.com)\//;
/** A proxy may decode these, and the name would then lead to another path of the API. */
const ENCODED_SEPARATOR = /%(2f|5c|25)/i;

/** `prefix` is the link's path before `/uploads`, and `upload` the rest. */
async function download(
  client: Client,
  project: ProjectDetails,
  prefix: string,
  upload: string,
  sink: UploadSink,
): Promise<Download> {
  const { origin, host } = new URL(client.baseUrl);
  const mayFollow = (url: URL): boolean =>
    url.origin === origin
      ? UPLOAD_PATH.test(url.pathname)
      : host === "gitlab.com" && GITLAB_COM_STORAGE.test(url.href);
  // The token goes only to this project's own route, which serves no other project's upload.
  const api = `${client.baseUrl}/${project.path}`;
  // That route is as new as GitLab 17.4. Older servers give what is public at the address of the web page.
  const webRoot = client.baseUrl.replace(/\/api\/v4$/, "");
  const pages = prefix
    ? [origin + prefix]
    : [`${webRoot}/-/project/${project.id}`, `${webRoot}/${pathOf(project.json)}`];
  let refusal: unknown;
  for (const [at, base] of [api, ...pages].entries()) {
    try {
      return await client.download(base + upload, { ...sink, mayFollow, withToken: at === 0 });
    } catch (error) {
      if (!mayNeedLogin(error)) throw error;
      // The first answer comes from the address that is most likely right.
      refusal ??= error;
    }
  }
  throw refusal;
}

/** A release has only links. Those to an upload, or to a file in the project's own package registry, are followed. */
export function releaseFileDownload(
  account: GitLabAccount,
  project: ProjectDetails,
  signal: AbortSignal,
  link: string,
): Upload["download"] | undefined {
  const url = URL.parse(link);
  const [, owner = "", file] = PACKAGE_PATH.exec(url?.pathname ?? "") ?? [];
  const isOwn = [String(project.id), encodeURIComponent(pathOf(project.json)).toLowerCase()].includes(
    owner.toLowerCase(),
  );
  if (
    !url ||
    !file ||
    !isOwn ||
    !hostsOf(account, project).includes(url.host) ||
    ENCODED_SEPARATOR.test(file)
  ) {
    const upload = gitlabUploads(account, project, signal).find(link);
    return upload && ((sink) => upload.download(sink));
  }
  return async (sink) => {
    const client = await account.downloadClient(signal);
    // The server may send the file from storage of its choice. The token stays behind.
    return client.download(`${client.baseUrl}/${project.path}${file}`, {
      ...sink,
      mayFollow: () => true,
      withToken: true,
    });
  };
}

/** The server's own name for itself can differ from the one that we reach it by. */
function hostsOf(account: GitLabAccount, { json }: ProjectDetails): (string | undefined)[] {
  return [account.host, new URL(account.apiUrl).host, URL.parse(textField(json, "web_url") ?? "")?.host];
}

export function gitlabUploads(account: GitLabAccount, project: ProjectDetails, signal: AbortSignal): Uploads {
  const { origin } = new URL(account.apiUrl);
  const page = URL.parse(textField(project.json, "web_url") ?? "");
  const hosts = hostsOf(account, project);
  let client: Promise<Client> | undefined;

  function find(link: string): Upload | undefined {
    const url = URL.parse(link, origin);
    if (!url || !hosts.includes(url.host) || url.username || url.password) return undefined;
    const [, prefix = "", secret, name = ""] = UPLOAD_PATH.exec(url.pathname) ?? [];
    if (!secret || ENCODED_SEPARATOR.test(name)) return undefined;
    const upload = `/uploads/${secret}/${name}`;
    // Another project can have an upload of the same name, which must not pass for this project's.
    const isOwn = ["", `/-/project/${project.id}`, page?.pathname].includes(prefix);
    return {
      id: isOwn ? upload : prefix + upload,
      download: async (sink) =>
        download(await (client ??= account.downloadClient(signal)), project, prefix, upload, sink),
    };
  }

  return { find, hasToken: true };
}
