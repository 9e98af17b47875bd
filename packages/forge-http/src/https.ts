import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";
import { gunzipSync } from "node:zlib";
import { certificateRefused, cutShort, isCertificateRefusal, networkError } from "./network-errors.js";
import { routeTo, type Route } from "./route.js";
import { secureContextOf, type ClientCertificateFiles } from "./tls.js";
import {
  MAX_RESPONSE_BYTES,
  timedOut,
  TIMEOUT_MS,
  tooLarge,
  type RawResponse,
  type Sink,
  type Transport,
} from "./transport.js";

export interface HttpsOptions extends ClientCertificateFiles {
  /** The longest silence. A whole response may take ten times as long, and a download a hundred. Default: 30,000. */
  timeoutMs?: number;
  /** After decompression. Default: 128 MiB. */
  maxBytes?: number;
  /** Certificates to trust instead of Node's, as PEM. */
  ca?: string;
  /** Takes any server's certificate, so that anyone on the way can read the token. Default: false. */
  insecure?: boolean;
  /** The address of a proxy to use in place of the environment's. */
  proxy?: string;
}

function decode(url: URL, response: IncomingMessage, raw: Buffer, maxBytes: number): RawResponse {
  const headers = response.headers as RawResponse["headers"];
  try {
    const zipped = headers["content-encoding"] === "gzip" && raw.length > 0;
    const body = zipped ? gunzipSync(raw, { maxOutputLength: maxBytes }) : raw;
    return { status: response.statusCode ?? 0, headers, body };
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge(url, maxBytes);
    const failure = error as NodeJS.ErrnoException;
    throw failure.code === "Z_BUF_ERROR" ? cutShort(url) : networkError(url, failure);
  }
}

/** Requests over kept-alive connections, through the proxy that the environment names. An http URL gets no TLS. */
export function httpsTransport(options: HttpsOptions = {}): Transport & { settings: HttpsOptions } {
  const { timeoutMs = TIMEOUT_MS, insecure, proxy } = options;
  const secureContext = secureContextOf(options);
  const hasCertificate = options.clientCert !== undefined;
  const routes = new Map<string, Promise<Route>>();

  const transport: Transport = async (url, headers, signal, { body, sink, write } = {}) => {
    const { maxBytes = MAX_RESPONSE_BYTES } = options;
    const deadlineMs = (sink || typeof write?.body === "function" ? 100 : 10) * timeoutMs;
    const route = routes.get(url.origin) ?? routeTo(url, proxy);
    routes.set(url.origin, route);
    const request = await route;
    signal?.throwIfAborted();
    const outgoing = request(url, {
      secureContext: secureContext(),
      ...(insecure && { rejectUnauthorized: false }),
      method: write?.method ?? (body === undefined ? "GET" : "POST"),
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
        let hasBegun = false;
        const proxyRefused = (status: number): void =>
          reject(networkError(url, new Error(`the proxy answered ${status}`)));
        outgoing.on("error", (error) =>
          reject(hasBegun ? cutShort(url) : networkError(url, error, hasCertificate)),
        );
        // The agent passes a proxy's refusal on as if the forge had sent it.
        outgoing.on("proxyConnect", ({ statusCode }: { statusCode: number }) => {
          if (statusCode !== 200) proxyRefused(statusCode);
        });
        outgoing.on("response", (incoming) => {
          hasBegun = true;
          if (incoming.statusCode === 407) proxyRefused(407);
          const received: Buffer[] = [];
          const { statusCode: status = 0 } = incoming;
          const keep: Sink = { maxBytes, write: (chunk) => received.push(chunk) };
          const target = sink && (status === 200 || status === 206) ? sink : keep;
          const limitSize = (bytes: number): void => {
            if (bytes > target.maxBytes) throw tooLarge(url, target.maxBytes);
          };
          let hasFailed = false;
          const orFail = (work: () => void): void => {
            try {
              work();
            } catch (error) {
              hasFailed = true;
              reject(error);
              incoming.destroy();
            }
          };
          let size = 0;
          orFail(() => {
            limitSize(Number(incoming.headers["content-length"]));
            target.begin?.({ status, headers: incoming.headers as RawResponse["headers"] });
          });
          incoming.on("data", (chunk: Buffer) =>
            orFail(() => {
              if (hasFailed) return;
              silence.refresh();
              limitSize((size += chunk.length));
              target.write(chunk);
            }),
          );
          incoming.on("error", () => reject(cutShort(url)));
          incoming.on("end", () => resolve([incoming, received]));
        });
        const content = write?.body ?? body;
        if (typeof content !== "function") return void outgoing.end(content);
        // A server is rightly silent for as long as it takes an upload in.
        Readable.from(content())
          .on("data", () => silence.refresh())
          .on("error", reject)
          .pipe(outgoing);
      });
      const answer = decode(url, response, Buffer.concat(chunks), maxBytes);
      if (isCertificateRefusal(answer)) throw certificateRefused(url, hasCertificate);
      return answer;
    } catch (error) {
      outgoing.destroy();
      throw error;
    } finally {
      clearTimeout(silence);
      clearTimeout(deadline);
      signal?.removeEventListener("abort", onAbort);
    }
  };
  return Object.assign(transport, { settings: options });
}
