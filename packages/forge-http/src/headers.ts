import type { RawResponse } from "./transport.js";

export type Headers = RawResponse["headers"];

export function wholeNumber(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,15}$/.test(text.trim()) ? Number(text) : undefined;
}

export function serverTime(headers: Headers): number | undefined {
  return Date.parse(headers.date ?? "") || undefined;
}

/** `Retry-After` is either seconds or a date. */
export function retryAfterMs(headers: Headers, now: number): number | undefined {
  const text = headers["retry-after"] ?? "";
  const seconds = wholeNumber(text);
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
