import type { Client } from "@x/forge-http";
import type { ReleaseFile, Upload } from "@x/mirror";
import type { Repository } from "./repository.js";

/** GitHub sends the file from storage of its choice. The token stays behind, and the size and digest check what arrives. */
const mayFollow = (): boolean => true;

/** `web` is the client of the server's web pages. */
export function releaseFileDownload(
  repository: Repository,
  web: Client,
  { id, url }: ReleaseFile,
): Upload["download"] {
  // A visitor's quota is too small for the API, and the web address costs none.
  if (!repository.authenticated && url.startsWith(`${web.baseUrl}/`))
    return (sink) => web.download(url, { ...sink, mayFollow });
  const options = { mayFollow, withToken: true, headers: { accept: "application/octet-stream" } };
  return (sink) =>
    repository.client.download(repository.urlOf(`/releases/assets/${id}`), { ...sink, ...options });
}
