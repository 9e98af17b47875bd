import { isOnOrigin } from "./address.js";
import { HttpError } from "./errors.js";
import { isRedirect, MAX_REDIRECTS, statusError } from "./response.js";
import { tooLarge, type RawResponse, type Sink } from "./transport.js";

export interface DownloadOptions extends Omit<Sink, "begin"> {
  /** Asked about the target of each redirect. */
  mayFollow(url: URL): boolean;
  /** Sends the token with the requests that go to the client's own origin. Default: false. */
  withToken?: boolean;
  /** Sent to the first address, and to no other origin. */
  headers?: Record<string, string> | undefined;
  /** How many bytes the caller has already. If the server cannot go on from there, `restart` is called before the first `write`. */
  resume?: { offset: number; restart(): void } | undefined;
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
  if (url && !url.username && !url.password && mayFollow(url)) return url;
  const elsewhere =
    url?.origin === from.origin ? url.pathname : url ? `${url.protocol}//${url.host}` : "a malformed address";
  throw new HttpError(
    "ERR_FOREIGN_ORIGIN",
    `${from.origin} pointed to ${elsewhere}, which was not followed.`,
  );
}

/**
 * Streams one file to `write`. Only `ownOrigin` may be plain HTTP. A redirect's query is a credential, so no
 * result or error holds it.
 */
export async function download(
  address: string,
  ownOrigin: string,
  options: DownloadOptions,
  send: (url: URL, sink: Sink, headers: Record<string, string>) => Promise<RawResponse>,
): Promise<Download> {
  const isSafe = (target: URL): boolean => target.protocol === "https:" || isOnOrigin(target, ownOrigin);
  let url = checkedTarget(address, new URL(address), isSafe);
  const [{ origin: firstOrigin }, { maxBytes, resume }] = [url, options];
  const range = resume?.offset ? { range: `bytes=${resume.offset}-` } : undefined;
  let hasBegun = false;
  function begin({ status, headers }: Omit<RawResponse, "body">): void {
    if (hasBegun) return;
    hasBegun = true;
    if (status === 200 && range) resume?.restart();
    if (status === 206 && !headers["content-range"]?.startsWith(`bytes ${resume?.offset ?? 0}-`))
      throw new HttpError("ERR_BAD_BODY", `${url.host} sent another part of the file than was asked for.`);
  }
  const sink: Sink = { maxBytes, begin, write: (chunk) => options.write(chunk) };
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const response = await send(url, sink, { ...(url.origin === firstOrigin && options.headers), ...range });
    if (isRedirect(response)) {
      url = checkedTarget(
        response.headers.location ?? "",
        url,
        (target) => isSafe(target) && options.mayFollow(target),
      );
      continue;
    }
    // What storage says of a refusal can repeat the signed address, so its body is left out.
    if (response.status !== 200 && response.status !== 206) throw statusError(url.host, response, () => "");
    begin(response);
    // A transport that does not stream gives the whole body instead.
    if (response.body.length > options.maxBytes) throw tooLarge(url, options.maxBytes);
    if (response.body.length > 0) options.write(response.body);
    return { contentType: response.headers["content-type"]?.split(";")[0]?.trim().toLowerCase() };
  }
  throw new HttpError("ERR_LIMIT", `${url.host} redirects more than ${MAX_REDIRECTS} times.`);
}
