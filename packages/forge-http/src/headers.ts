import type { RawResponse } from "./transport.js";

/** A credential's allowance, as the server last told it. */
export interface Quota {
  limit: number;
  remaining: number;
  /** Epoch milliseconds on the server's clock. */
  resetAt: number;
}

type Headers = RawResponse["headers"];

function whole(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,15}$/.test(text.trim()) ? Number(text) : undefined;
}

export function serverTime(headers: Headers): number | undefined {
  return Date.parse(headers.date ?? "") || undefined;
}

export function quotaOf(headers: Headers): Quota | undefined {
  const [limit, remaining, reset] = ["limit", "remaining", "reset"].map((name) =>
    whole(headers[`x-ratelimit-${name}`] ?? headers[`ratelimit-${name}`]),
  );
  if (limit === undefined || remaining === undefined || reset === undefined) return undefined;
  return { limit, remaining, resetAt: reset * 1000 };
}

/** `Retry-After` is either seconds or a date. */
export function retryAfterMs(headers: Headers, now: number): number | undefined {
  const text = headers["retry-after"] ?? "";
  const seconds = whole(text);
  const ms = seconds === undefined ? Date.parse(text) - now : seconds * 1000;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/** The target of the `Link` header's `rel="next"`. */
export function nextLink(headers: Headers): string | undefined {
  return linkTarget(headers, "next");
}

export function linkTarget(headers: Headers, relation: string): string | undefined {
  for (const [, target, parameters = ""] of (headers.link ?? "").matchAll(/<([^<>]*)>([^<]*)/g)) {
    const [, quoted, bare] = /\brel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/i.exec(parameters) ?? [];
    if ((quoted ?? bare)?.toLowerCase().split(/\s+/).includes(relation)) return target;
  }
  return undefined;
}

/** Whether the server asks for a rest, rather than refusing access. */
export function isThrottled({ status, headers, body }: RawResponse): boolean {
  if (status !== 403) return status === 429;
  return (
    headers["retry-after"] !== undefined ||
    quotaOf(headers)?.remaining === 0 ||
    /rate limit|abuse detection/i.test(body.toString("utf8", 0, 1000))
  );
}
