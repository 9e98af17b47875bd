import { HttpError } from "./errors.js";
import { linkTarget } from "./headers.js";
import type { RawResponse } from "./transport.js";

export interface Response extends Omit<RawResponse, "body"> {
  /** After redirects. */
  url: URL;
  /** The parsed body of a 200. */
  data: unknown;
}

export type Parse = (body: Buffer, source: string) => unknown;

export const MAX_REDIRECTS = 5;
const CHECK_ADDRESS = "Check the API's address, and any proxy in front of it.";

export function isRedirect({ status, headers }: Omit<RawResponse, "body">): boolean {
  return [301, 302, 303, 307, 308].includes(status) && headers.location !== undefined;
}

/** `source` names what was asked for. `redact` takes the tokens out of what the server said. */
export function statusError(
  source: string,
  { status, headers, body }: RawResponse,
  redact: (text: string) => string,
): HttpError {
  const text = redact(body.toString("utf8", 0, 8000));
  // With both of the last two, the description says more.
  const [, message] =
    /"(?:message|error_description)"\s*:\s*"((?:[^"\\]|\\.){1,160})/.exec(text) ??
    /"error"\s*:\s*"((?:[^"\\]|\\.){1,160})/.exec(text) ??
    [];
  return new HttpError("ERR_HTTP_STATUS", `${source} answered ${status}${message ? ` (${message})` : ""}.`, {
    status,
    headers,
    transient: status >= 500 || status === 408,
    hint: status >= 500 ? "The forge is having trouble. Run again later." : CHECK_ADDRESS,
  });
}

export function parseBody(host: string, source: string, body: Buffer, parse: Parse): unknown {
  try {
    return parse(body, `The answer to ${source}`);
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === "ERR_LIMIT") throw error;
    const isPage = /^\s*</.test(body.toString("utf8", 0, 100));
    const what = isPage
      ? "an HTML page, such as a gateway's login, in place of JSON"
      : "something that is not whole JSON";
    throw new HttpError("ERR_BAD_BODY", `${host} answered ${source} with ${what}.`, {
      transient: true,
      hint: CHECK_ADDRESS,
    });
  }
}

/**
 * The address of the page that `Link` gives for a relation, such as "last". Only its query is taken,
 * because behind a gateway its host and path are the back end's.
 */
export function linkedPage(
  { url, headers }: Pick<Response, "url" | "headers">,
  relation: string,
): string | undefined {
  const target = linkTarget(headers, relation);
  return target === undefined ? undefined : url.origin + url.pathname + (/\?[^#]*/.exec(target)?.[0] ?? "");
}

/**
 * The address of the next page. Gateways drop `Link`, so give `rowCount`: a page that has no `Link` and
 * is as long as its `per_page` is then followed by the next number.
 */
export function nextPage(response: Pick<Response, "url" | "headers">, rowCount = 0): string | undefined {
  if (response.headers.link) return linkedPage(response, "next");
  const next = new URL(response.url);
  if (!(rowCount >= Number(next.searchParams.get("per_page") ?? NaN))) return undefined;
  next.searchParams.set("page", String(Number(next.searchParams.get("page") ?? 1) + 1));
  return next.href;
}
