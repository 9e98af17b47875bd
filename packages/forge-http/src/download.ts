import { HttpError } from "./errors.js";
import { isRedirect, MAX_REDIRECTS, statusError } from "./response.js";
import { tooLarge, type RawResponse, type Sink } from "./transport.js";

export interface DownloadOptions extends Sink {
  /** Asked about the target of each redirect. */
  mayFollow(url: URL): boolean;
  /** Sends the token with the requests that go to the client's own origin. Default: false. */
  withToken?: boolean;
}

export interface Download {
  /** Without parameters, in lower case. */
  contentType: string | undefined;
}

/** Whether a download was refused, or sent to a page that was not followed, as a login page would be. */
export function mayNeedLogin(error: unknown): boolean {
  return (
    error instanceof HttpError &&
    (error.code === "ERR_FOREIGN_ORIGIN" || [401, 403, 404].includes(error.status ?? 0))
  );
}

function checkedTarget(location: string, from: URL, mayFollow: (url: URL) => boolean): URL {
  const url = URL.parse(location, from.href);
  if (url?.protocol === "https:" && !url.username && !url.password && mayFollow(url)) return url;
  const elsewhere =
    url?.origin === from.origin ? url.pathname : url ? `${url.protocol}//${url.host}` : "a malformed address";
  throw new HttpError(
    "ERR_FOREIGN_ORIGIN",
    `${from.origin} pointed to ${elsewhere}, which was not followed.`,
  );
}

/** Streams one file to `write`. A redirect's query is a credential, so no result or error holds it. */
export async function download(
  address: string,
  options: DownloadOptions,
  send: (url: URL, sink: Sink) => Promise<RawResponse>,
): Promise<Download> {
  let url = checkedTarget(address, new URL(address), () => true);
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const response = await send(url, options);
    if (isRedirect(response)) {
      url = checkedTarget(response.headers.location ?? "", url, (target) => options.mayFollow(target));
      continue;
    }
    // What storage says of a refusal can repeat the signed address, so its body is left out.
    if (response.status !== 200) throw statusError(url.host, response, () => "");
    // A transport that does not stream gives the whole body instead.
    if (response.body.length > options.maxBytes) throw tooLarge(url, options.maxBytes);
    if (response.body.length > 0) options.write(response.body);
    return { contentType: response.headers["content-type"]?.split(";")[0]?.trim().toLowerCase() };
  }
  throw new HttpError("ERR_LIMIT", `${url.host} redirects more than ${MAX_REDIRECTS} times.`);
}
