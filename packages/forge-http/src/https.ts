import type { Agent as HttpAgent, IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { isIP } from "node:net";
import { createSecureContext } from "node:tls";
import { gunzipSync } from "node:zlib";
import { getProxyForUrl } from "proxy-from-env";
import { HttpError } from "./errors.js";
import {
  MAX_RESPONSE_BYTES,
  timedOut,
  TIMEOUT_MS,
  tooLarge,
  type RawResponse,
  type Sink,
  type Transport,
} from "./transport.js";

export interface HttpsOptions {
  /** The longest silence. A whole response may take ten times as long, and a download a hundred. Default: 30,000. */
  timeoutMs?: number;
  /** After decompression. Default: 128 MiB. */
  maxBytes?: number;
  /** Certificates to trust instead of Node's, as PEM. */
  ca?: string;
}

/** As in curl and Go, a domain in `NO_PROXY` covers its subdomains. */
function proxyFor(url: URL): string | undefined {
  const labels = isIP(url.hostname) ? [url.hostname] : url.hostname.split(".");
  const proxies = labels.map((_, at) =>
    getProxyForUrl(`https://${labels.slice(at).join(".")}:${url.port || 443}`),
  );
  return proxies.includes("") ? undefined : proxies[0];
}

async function agentFor(url: URL): Promise<HttpAgent> {
  const proxy = proxyFor(url);
  if (proxy === undefined) return new Agent({ keepAlive: true });
  // The address may hold a password, so it stays out of the message.
  if (!/^https?:\/\//i.test(proxy) || !URL.canParse(proxy)) {
    throw new HttpError(
      "ERR_BAD_ARGUMENT",
      "The proxy in HTTPS_PROXY or ALL_PROXY is not an http or https URL.",
      {
        hint: "Write it as http://host:port, or name the forge's host in NO_PROXY.",
      },
    );
  }
  const { HttpsProxyAgent } = await import("https-proxy-agent");
  return new HttpsProxyAgent(proxy, { keepAlive: true });
}

function networkError(url: URL, error: NodeJS.ErrnoException): HttpError {
  // This is how OpenSSL reports an answer that is not TLS at all.
  if (/wrong version number|packet length too long/.test(error.message)) {
    return new HttpError(
      "ERR_NETWORK",
      `${url.host} does not speak HTTPS: it seems to be a plain HTTP port.`,
      {
        hint: "Give the server's HTTPS port, or put a TLS proxy in front of it. If HTTPS_PROXY is set, check its scheme too.",
      },
    );
  }
  const untrusted = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(error.code ?? "");
  return new HttpError(
    "ERR_NETWORK",
    `Could not get ${url.pathname} from ${url.host}: ${error.message || String(error.code)}.`,
    {
      transient: !untrusted && error.code !== "EPROTO",
      hint: untrusted
        ? "If the server has a private certificate authority, name its file in NODE_EXTRA_CA_CERTS."
        : "Check the address, the connection and HTTPS_PROXY, then run again.",
    },
  );
}

function decode(url: URL, response: IncomingMessage, raw: Buffer, maxBytes: number): RawResponse {
  const headers = response.headers as RawResponse["headers"];
  try {
    const zipped = headers["content-encoding"] === "gzip" && raw.length > 0;
    const body = zipped ? gunzipSync(raw, { maxOutputLength: maxBytes }) : raw;
    return { status: response.statusCode ?? 0, headers, body };
  } catch (error) {
    throw error instanceof RangeError ? tooLarge(url, maxBytes) : networkError(url, error as Error);
  }
}

/** Requests over kept-alive HTTPS connections, through the proxy that the environment names. */
export function httpsTransport(options: HttpsOptions = {}): Transport {
  const { timeoutMs = TIMEOUT_MS, ca } = options;
  const trust = ca === undefined ? {} : { secureContext: createSecureContext({ ca }) };
  const agents = new Map<string, HttpAgent | Promise<HttpAgent>>();

  return async (url, headers, signal, { body, sink } = {}) => {
    const maxBytes = sink?.maxBytes ?? options.maxBytes ?? MAX_RESPONSE_BYTES;
    const deadlineMs = (sink ? 100 : 10) * timeoutMs;
    if (!agents.has(url.origin)) agents.set(url.origin, agentFor(url));
    const agent = await agents.get(url.origin);
    signal?.throwIfAborted();
    const outgoing = request(url, {
      ...trust,
      agent,
      method: body === undefined ? "GET" : "POST",
      headers: { ...headers, "accept-encoding": sink ? "identity" : "gzip" },
    });
    let giveUp: (reason: unknown) => void;
    const onAbort = (): void => giveUp(signal?.reason);
    const onTimeout = (ms: number): void => giveUp(timedOut(url, ms));
    const silence = setTimeout(onTimeout, timeoutMs, timeoutMs);
    const deadline = setTimeout(onTimeout, deadlineMs, deadlineMs);
    signal?.addEventListener("abort", onAbort);
    try {
      const [response, chunks] = await new Promise<[IncomingMessage, Buffer[]]>((resolve, reject) => {
        giveUp = reject;
        outgoing.on("error", (error) => reject(networkError(url, error)));
        // The agent passes a proxy's refusal on as if the forge had sent it.
        outgoing.on("proxyConnect", ({ statusCode }: { statusCode: number }) => {
          if (statusCode !== 200) reject(networkError(url, new Error(`the proxy answered ${statusCode}`)));
        });
        outgoing.on("response", (incoming) => {
          const received: Buffer[] = [];
          const keep: Sink = { maxBytes, write: (chunk) => received.push(chunk) };
          const target = sink && incoming.statusCode === 200 ? sink : keep;
          let size = 0;
          if (Number(incoming.headers["content-length"]) > maxBytes) {
            reject(tooLarge(url, maxBytes));
            return;
          }
          incoming.on("data", (chunk: Buffer) => {
            silence.refresh();
            try {
              if ((size += chunk.length) > maxBytes) throw tooLarge(url, maxBytes);
              target.write(chunk);
            } catch (error) {
              reject(error);
              incoming.destroy();
            }
          });
          incoming.on("error", () => reject(networkError(url, new Error("the response was cut short"))));
          incoming.on("end", () => resolve([incoming, received]));
        });
        outgoing.end(body);
      });
      return decode(url, response, Buffer.concat(chunks), maxBytes);
    } catch (error) {
      outgoing.destroy();
      throw error;
    } finally {
      clearTimeout(silence);
      clearTimeout(deadline);
      signal?.removeEventListener("abort", onAbort);
    }
  };
}
