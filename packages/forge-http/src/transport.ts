import { HttpError } from "./errors.js";

export const MAX_RESPONSE_BYTES = 128 * 2 ** 20;
export const TIMEOUT_MS = 30_000;

export interface RawResponse {
  status: number;
  /** With names in lower case. */
  headers: Record<string, string | undefined>;
  body: Buffer;
}

/** Takes the body of a download as it arrives. */
export interface Sink {
  maxBytes: number;
  /** Called with the head of the response, before the first `write`. */
  begin?(head: Omit<RawResponse, "body">): void;
  write(chunk: Buffer): void;
}

export interface TransportOptions {
  /** Makes the request a POST. */
  body?: string;
  /** A transport may pass the body of a 200 or a 206 to this, and give an empty one. */
  sink?: Sink;
  /** Only `@x/forge-http/write` sets this. It takes the place of `body`. */
  write?: { method: string; body: Buffer | (() => AsyncIterable<Buffer>) };
}

/** Makes one request and gives its answer, whatever the status. It throws `HttpError` if there is none. */
export type Transport = (
  url: URL,
  headers: Record<string, string>,
  signal?: AbortSignal,
  options?: TransportOptions,
) => Promise<RawResponse>;

export function tooLarge(url: URL, maxBytes: number): HttpError {
  return new HttpError(
    "ERR_LIMIT",
    `${url.pathname} answered with more than the limit of ${maxBytes / 2 ** 20} MiB.`,
  );
}

export function timedOut(url: URL, timeoutMs: number): HttpError {
  return new HttpError(
    "ERR_TIMEOUT",
    `${url.host} did not answer ${url.pathname} within ${timeoutMs / 1000} s.`,
    {
      transient: true,
      hint: "Check the connection, then run again.",
    },
  );
}
