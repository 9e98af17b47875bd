import { mayNeedLogin, type Client, type Download } from "@x/forge-http";
import { MirrorError, type Upload, type Uploads, type UploadSink } from "@x/mirror";

const UUID = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`;
const FILE = String.raw`files/\d+/(?![^/]*%(?:2f|5c))[^/]+`;
/** On the web host. The second form is the older one, which names its repository. */
const WEB_PATH = new RegExp(
  String.raw`^/(?:user-attachments/(?:assets/${UUID}|${FILE})|([\w.-]+/[\w.-]+)/(?:assets/\d+/${UUID}|${FILE}))$`,
  "i",
);
/** Images from before 2023, which are open to all. */
const OPEN_IMAGE =
  /^https:\/\/(user-images\.githubusercontent\.com|(cloud\.githubusercontent|f\.cloud\.github)\.com\/assets)\/\d+\/[\w./-]+$/;
/** Enterprise Server's older images, below /storage or on a host of their own. */
const ENTERPRISE_IMAGE = new RegExp(String.raw`^/user/\d+/files/${UUID}$`, "i");
/** How every host for uploads names an image: below its uploader's id, and ending in a UUID. */
const ANY_IMAGE = new RegExp(String.raw`/\d+/(?:files/|\d+-)?${UUID}(?:\.\w+)?$`, "i");
const SIGNED_IMAGE_HOST = "private-user-images.githubusercontent.com";
/** Where github.com redirects. Anyone can have a host below amazonaws.com, so these are exact. */
const STORAGE_HOSTS = [
  "github-production-user-asset-6210df.s3.amazonaws.com",
  "github-production-repository-file-5c1aeb.s3.amazonaws.com",
  "objects.githubusercontent.com",
  "objects-origin.githubusercontent.com",
  "cloud.githubusercontent.com",
  "user-images.githubusercontent.com",
  SIGNED_IMAGE_HOST,
];

export interface UploadContext {
  /** For the server's web pages, not its API. */
  client: Client;
  /** OWNER/REPOSITORY */
  name: string;
  hasToken: boolean;
  isPublic: () => Promise<boolean>;
}

/** The origin of a server's web pages. */
export function webOrigin(apiUrl: string): string {
  return new URL(apiUrl).origin.replace(/(?<=\/\/)api\.(?=github\.com$|.+\.ghe\.com$)/, "");
}

function storageHostsOf(webHost: string): string[] {
  if (webHost === "github.com") return STORAGE_HOSTS;
  return [`media.${webHost}`, ...(webHost.endsWith(".ghe.com") ? [`objects-origin.${webHost}`] : [])];
}

/** Why an address that is plainly an upload of some GitHub is not asked for. Undefined if it is no upload. */
function whyNotFetched({ host, href, pathname }: URL, webHost: string): string | undefined {
  if (host === SIGNED_IMAGE_HOST) return "This address was signed for a few minutes only.";
  // A repository that was migrated keeps its links to the server that it came from.
  const isOnWeb = (host === "github.com" || host.endsWith(".ghe.com")) && WEB_PATH.test(pathname);
  const isOnStorage =
    host.endsWith(`.${webHost}`) ||
    host.endsWith("user-images.githubusercontent.com") ||
    STORAGE_HOSTS.includes(host);
  if (isOnWeb || OPEN_IMAGE.test(href) || (isOnStorage && ANY_IMAGE.test(pathname)))
    return `It is on ${host}, which a mirror of ${webHost} does not fetch from.`;
  return undefined;
}

export function githubUploads({ client, name, hasToken, isPublic }: UploadContext): Uploads {
  const web = new URL(client.baseUrl);
  const isGitHubCom = web.host === "github.com";
  const storageHosts = storageHostsOf(web.host);
  let publicAnswer: Promise<boolean> | undefined;

  function mayFollow(url: URL): boolean {
    // Enterprise Server keeps its files below /storage, or on a host of its own. All else is its login.
    if (url.origin === web.origin) return WEB_PATH.test(url.pathname) || url.pathname.startsWith("/storage/");
    return storageHosts.includes(url.host);
  }

  /**
   * A token opens the uploads of every repository that it can read, and anyone can link to one. So it is
   * used only where this repository's own uploads need it, and never for a link that names another.
   */
  async function download(url: URL, repository: string, sink: UploadSink): Promise<Download> {
    try {
      return await client.download(url.href, { ...sink, mayFollow });
    } catch (error) {
      const mayBeOurs = url.origin === web.origin && repository.toLowerCase() === name.toLowerCase();
      if (!mayNeedLogin(error) || !hasToken || !mayBeOurs || (await (publicAnswer ??= isPublic())))
        throw error;
      return client.download(url.href, { ...sink, mayFollow, withToken: true });
    }
  }

  function isEnterpriseImage({ origin, pathname }: URL): boolean {
    if (origin === `https://media.${web.host}`) return ENTERPRISE_IMAGE.test(pathname);
    return (
      origin === web.origin &&
      pathname.startsWith("/storage/") &&
      ENTERPRISE_IMAGE.test(pathname.slice("/storage".length))
    );
  }

  function find(link: string): Upload | undefined {
    const url = URL.parse(link);
    if (!url || url.username || url.password) return undefined;
    // GitHub itself redirects from these two spellings.
    url.protocol = "https:";
    if (url.host === "www.github.com") url.host = "github.com";
    const onWeb = url.origin === web.origin ? WEB_PATH.exec(url.pathname) : null;
    if (onWeb || (isGitHubCom ? OPEN_IMAGE.test(url.href) : isEnterpriseImage(url)))
      return { id: url.href, download: (sink) => download(url, onWeb?.[1] ?? name, sink) };
    const reason = whyNotFetched(url, web.host);
    if (reason === undefined) return undefined;
    return { id: url.href, download: () => Promise.reject(new MirrorError("ERR_NO_PERMISSION", reason)) };
  }

  return { find, hasToken };
}
