import { mayNeedLogin, type Client, type Download } from "@x/forge-http";
import { MirrorError, textField, type Upload, type Uploads, type UploadSink } from "@x/mirror";
import type { GitLabAccount } from "./account.js";
import type { ProjectDetails } from "./project.js";

/** Nothing stands before `/uploads` in a link that is relative to its project. */
const UPLOAD_PATH = /^((?:\/[\w.-]+)*)\/uploads\/([\da-f]{32}|[\da-f]{10})\/([^/]+)$/;
/** Where gitlab.com keeps uploads. Anyone can have a bucket on that host, so the bucket is checked too. */
const GITLAB_COM_STORAGE =
  /^https:\/\/(storage\.googleapis\.com\/gitlab-gprd-uploads|gitlab-gprd-uploads\.storage\.googleapis\.com)\//;
/** A proxy may decode these, and the name would then lead to another path of the API. */
const ENCODED_SEPARATOR = /%(2f|5c|25)/i;

export function gitlabUploads(account: GitLabAccount, client: Client, project: ProjectDetails): Uploads {
  const { origin, host: apiHost } = new URL(account.apiUrl);
  const webRoot = account.apiUrl.replace(/\/api\/v4$/, "");
  // The server's own name for itself can differ from the one that we reach it by.
  const page = URL.parse(textField(project.json, "web_url") ?? "");
  const hosts = [account.host, apiHost, page?.host];
  const mayFollow = (url: URL): boolean =>
    url.origin === origin
      ? UPLOAD_PATH.test(url.pathname)
      : apiHost === "gitlab.com" && GITLAB_COM_STORAGE.test(url.href);

  /** `prefix` is the link's path before `/uploads`, and `upload` the rest. */
  async function download(prefix: string, upload: string, sink: UploadSink): Promise<Download> {
    const ownPrefixes = [
      `/-/project/${project.id}`,
      `/${textField(project.json, "path_with_namespace") ?? ""}`,
    ];
    const pages = prefix ? [origin + prefix] : ownPrefixes.map((own) => webRoot + own);
    // The token goes only to this project's own route, which serves no other project's upload.
    const api = account.hasToken ? [`${account.apiUrl}/${project.path}`] : [];
    let refusal: unknown;
    for (const base of [...api, ...pages]) {
      try {
        return await client.download(base + upload, { ...sink, mayFollow, withToken: api.includes(base) });
      } catch (error) {
        if (!mayNeedLogin(error)) throw error;
        // The first answer comes from the address that is most likely right.
        refusal ??= error;
      }
    }
    if (account.hasToken) throw refusal;
    throw new MirrorError("ERR_NO_PERMISSION", "It is not public. Use a token rather than glab to fetch it.");
  }

  function find(link: string): Upload | undefined {
    const url = URL.parse(link, origin);
    const [, prefix = "", secret, name = ""] = UPLOAD_PATH.exec(url?.pathname ?? "") ?? [];
    if (
      !url ||
      !secret ||
      !hosts.includes(url.host) ||
      url.username ||
      url.password ||
      ENCODED_SEPARATOR.test(name)
    )
      return undefined;
    const upload = `/uploads/${secret}/${name}`;
    // Another project can have an upload of the same name, which must not pass for this project's.
    const isOwn = ["", `/-/project/${project.id}`, page?.pathname].includes(prefix);
    return { id: isOwn ? upload : prefix + upload, download: (sink) => download(prefix, upload, sink) };
  }

  return { find, hasToken: account.hasToken };
}
