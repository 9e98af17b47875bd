// How requests reach an origin: directly, or through the proxy that the environment names.
import { Agent as HttpAgent, request as httpRequest, type ClientRequest } from "node:http";
import { Agent as HttpsAgent, request as httpsRequest } from "node:https";
import { isIP } from "node:net";
import type { ConnectionOptions } from "node:tls";
import { urlToHttpOptions } from "node:url";
import { getProxyForUrl } from "proxy-from-env";
import { isLoopback } from "./address.js";
import { HttpError } from "./errors.js";
import { proxyVariable } from "./network-errors.js";

interface RouteOptions extends Pick<ConnectionOptions, "secureContext" | "rejectUnauthorized"> {
  method: string;
  path?: string;
  headers: Record<string, string>;
}

/** Starts a request to one origin, over connections that are kept alive. */
export type Route = (url: URL, options: RouteOptions) => ClientRequest;

/** As in curl and Go, a domain in `NO_PROXY` covers its subdomains. */
function proxyInEnvironment(url: URL): string | undefined {
  const labels = isIP(url.hostname) ? [url.hostname] : url.hostname.split(".");
  const port = url.port && `:${url.port}`;
  const proxies = labels.map((_, at) =>
    getProxyForUrl(`${url.protocol}//${labels.slice(at).join(".")}${port}`),
  );
  return proxies.includes("") ? undefined : proxies[0];
}

function proxyFor(url: URL, chosen: string | undefined): URL | undefined {
  // Plain HTTP is taken on loopback because it stays on this machine. A proxy would read the token.
  if (url.protocol === "http:" && isLoopback(url)) return undefined;
  const proxy = chosen ?? proxyInEnvironment(url);
  if (proxy === undefined) return undefined;
  if (/^https?:\/\//i.test(proxy) && URL.canParse(proxy)) return new URL(proxy);
  // The address may hold a password, so it stays out of the message.
  const source = chosen ? `that is set for ${url.host}` : `in ${proxyVariable(url)} or ALL_PROXY`;
  throw new HttpError("ERR_BAD_ARGUMENT", `The proxy ${source} is not an http or https URL.`, {
    hint: `Write it as http://host:port${chosen ? "" : ", or name the forge's host in NO_PROXY"}.`,
  });
}

function direct({ protocol }: URL): Route {
  const [Agent, request] = protocol === "http:" ? [HttpAgent, httpRequest] : [HttpsAgent, httpsRequest];
  const agent = new Agent({ keepAlive: true });
  return (url, options) => request(url, { ...options, agent });
}

/** Proxies seldom tunnel to a port other than 443, so a plain request is handed over with its whole address. */
function forwarded(proxy: URL): Route {
  const toProxy = direct(proxy);
  const { auth } = urlToHttpOptions(proxy);
  const login = auth ? { "proxy-authorization": `Basic ${Buffer.from(auth).toString("base64")}` } : undefined;
  return (url, { method, headers }) =>
    toProxy(new URL(proxy.origin), {
      method,
      path: url.origin + url.pathname + url.search,
      headers: { ...headers, ...login, host: url.host },
    });
}

export async function routeTo(origin: URL, chosenProxy?: string): Promise<Route> {
  const proxy = proxyFor(origin, chosenProxy);
  if (proxy === undefined) return direct(origin);
  if (origin.protocol === "http:") return forwarded(proxy);
  const { HttpsProxyAgent } = await import("https-proxy-agent");
  const agent = new HttpsProxyAgent(proxy, { keepAlive: true });
  return (url, options) => httpsRequest(url, { ...options, agent });
}
