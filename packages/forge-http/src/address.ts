// Which addresses an API may have. This entry point loads no network code, so `--help` can afford it.
import { HttpError } from "./errors.js";

/** Where plain HTTP is taken. It shows the token and the data to every machine on the way. */
export type PlainHttp = "never" | "loopback" | "anywhere";

export interface AddressRules {
  /** Default: "anywhere", which checks only the form of the address. */
  http?: PlainHttp;
  /** A right address, for the hint. */
  example?: string;
}

/** The rule for a server that may be installed without TLS. */
export function plainHttpRule(allowHttp: boolean | undefined): PlainHttp {
  return allowHttp ? "anywhere" : "loopback";
}

/** Other names, even those below `.localhost`, lead wherever the resolver says. */
export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Comparing `origin` is not enough: a `blob:` address has one too, and so has an address with a login. */
export function isOnOrigin(url: URL, origin: string): boolean {
  return url.href.startsWith(`${origin}/`);
}

/** Gives an API's root without a final slash. It never repeats an address that may hold a secret. */
export function checkApiUrl(text: string, { http = "anywhere", example }: AddressRules = {}): string {
  const url = URL.parse(text);
  const isWeb = url?.protocol === "https:" || (url?.protocol === "http:" && http !== "never");
  if (!url || !isWeb || url.username || url.password || url.search || url.hash) {
    throw new HttpError(
      "ERR_BAD_ARGUMENT",
      `The API's address must be an ${http === "never" ? "https" : "https or http"} URL with no login, query or fragment.`,
      { hint: `Write the API's whole root${example ? `, as in ${example}` : ""}.` },
    );
  }
  if (url.protocol === "http:" && http === "loopback" && !isLoopback(url)) {
    throw new HttpError(
      "ERR_BAD_ARGUMENT",
      `Plain HTTP to ${url.host} would show the token and the data to anyone on the way. No request was made.`,
      {
        hint: "Use the server's https address. If you trust that network, add --allow-http, or allow_http = true in the configuration.",
      },
    );
  }
  return url.origin + url.pathname.replace(/\/+$/, "");
}

/** What to do about an API at an https address whose port speaks plain HTTP. */
export function plainHttpHint(apiUrl: string): string {
  const plain = new URL(apiUrl.replace(/^https:/, "http:"));
  const [flag, key] = isLoopback(plain) ? ["", ""] : [" --allow-http", " and allow_http = true"];
  return `If the server has no HTTPS, give --api-url ${plain.href}${flag}, or api_url${key} in the configuration.`;
}
