// One request that may change something. It is never repeated or redirected, since it may have landed.
import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { HttpError } from "../errors.js";
import { retryAfterMs, serverTime } from "../headers.js";
import { quotasOf } from "../quota.js";
import { parseBody, statusError } from "../response.js";
import { isThrottled } from "../throttle.js";
import type { RawResponse, Transport, TransportOptions } from "../transport.js";

export interface LocalFile {
  path: string;
  name: string;
  bytes: number;
  contentType: string;
}

export interface Content {
  type: string;
  bytes: number;
  body: NonNullable<TransportOptions["write"]>["body"];
}

export function asJson(value: unknown, type = "application/json"): Content {
  const body = Buffer.from(JSON.stringify(value));
  return { type, bytes: body.length, body };
}

/** With `field`, the file is that field of a form. */
export function asUpload({ path, name, bytes, contentType }: LocalFile, field?: string): Content {
  if (field === undefined) return { type: contentType, bytes, body: () => createReadStream(path) };
  const boundary = randomUUID();
  const disposition = `form-data; name="${field}"; filename="${name.replace(/["\\\p{Cc}]/gu, "_")}"`;
  const start = Buffer.from(
    `--${boundary}\r\nContent-Disposition: ${disposition}\r\nContent-Type: ${contentType}\r\n\r\n`,
  );
  const end = Buffer.from(`\r\n--${boundary}--\r\n`);
  return {
    type: `multipart/form-data; boundary=${boundary}`,
    bytes: start.length + bytes + end.length,
    async *body() {
      yield start;
      yield* createReadStream(path);
      yield end;
    },
  };
}

function pauseAskedFor({ headers }: RawResponse): number | undefined {
  const now = serverTime(headers) ?? Date.now();
  const spent = quotasOf(headers, now).find(({ remaining }) => remaining === 0);
  return retryAfterMs(headers, now) ?? (spent && Math.max(0, spent.resetAt - now));
}

export interface Channel {
  transport: Transport;
  signal: AbortSignal | undefined;
  /** Takes the tokens out of what the server said. */
  redact: (text: string) => string;
}

/** Gives the answer's JSON, or undefined if it has no body. */
export async function sendOnce(
  { transport, signal, redact }: Channel,
  method: string,
  url: URL,
  headers: Record<string, string>,
  { type, bytes, body }: Content,
): Promise<unknown> {
  const all = {
    "user-agent": "forge-sync",
    "content-type": type,
    ...headers,
    "content-length": String(bytes),
  };
  const response = await transport(url, all, signal, { write: { method, body } });
  const source = `${method} ${redact(url.pathname)}`;
  if (isThrottled(response))
    throw new HttpError("ERR_RATE_LIMITED", `${url.host} asks for a pause.`, {
      retryInMs: pauseAskedFor(response),
    });
  if (response.status >= 300) throw statusError(source, response, redact);
  if (response.body.length === 0) return undefined;
  return parseBody(url.host, source, response.body, (text): unknown => JSON.parse(text.toString()));
}
