// The server keeps every upload under a random id, and serves it at `/attachments/ID` below its root.
import { mayNeedLogin, type Client, type Download } from "@x/forge-http";
import type { ReleaseFile, Upload, Uploads, UploadSink } from "@x/mirror";
import type { ForgejoAccount } from "./account.js";
import type { Repository } from "./repository.js";

/** The web interface also serves it below a repository, and below one of its items. */
const UPLOAD_PATH = /^(?:\/[\w.-]+)*\/attachments\/([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/;

export function forgejoUploads(account: ForgejoAccount, client: Client, repository: Repository): Uploads {
  const { origin, host } = new URL(account.apiUrl);
  // The server's own name for itself can differ from the one that we reach it by.
  const hosts = [account.host, host, URL.parse(repository.webUrl)?.host];
  const mayFollow = (url: URL): boolean => url.origin === origin && UPLOAD_PATH.test(url.pathname);
  let needsLogin: Promise<boolean> | undefined;

  /** An address does not tell whose upload it is. With the token, a stranger's link could draw a private one into a public mirror. */
  async function mayUseToken(): Promise<boolean> {
    if (!account.authenticated || !repository.isPublic) return account.authenticated;
    // On a server that demands a login, even a public repository is not.
    const sink = { maxBytes: 1 << 20, write: () => undefined, mayFollow };
    return (needsLogin ??= client
      .download(`${account.apiUrl}/${repository.path}`, sink)
      .then(() => false, mayNeedLogin));
  }

  async function download(id: string, sink: UploadSink): Promise<Download> {
    return client.download(`${account.webRoot}/attachments/${id}`, {
      ...sink,
      mayFollow,
      withToken: await mayUseToken(),
    });
  }

  function find(link: string): Upload | undefined {
    const url = URL.parse(link, origin);
    if (!url || !hosts.includes(url.host) || url.username || url.password) return undefined;
    const [, id] = UPLOAD_PATH.exec(url.pathname) ?? [];
    return id === undefined ? undefined : { id, download: (sink) => download(id, sink) };
  }

  return { find, hasToken: account.authenticated };
}

/** The server may send a file from storage of its choice. The token stays behind, and the size checks what arrives. */
export function releaseFileDownload(
  { webRoot }: ForgejoAccount,
  client: Client,
  { id }: ReleaseFile,
): Upload["download"] {
  return (sink) =>
    client.download(`${webRoot}/attachments/${id}`, { ...sink, mayFollow: () => true, withToken: true });
}
