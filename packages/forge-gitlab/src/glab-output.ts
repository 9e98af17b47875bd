import type { RawResponse } from "@x/forge-http";

const MAX_HEAD_BYTES = 256 * 1024;

/**
 * Reads what `glab api --include` prints: any notices, a status line that ends in a bare LF, header lines
 * that end in CRLF, an empty line, and the body. Gives undefined if that is not what came.
 */
export function parseGlabOutput(printed: Buffer): RawResponse | undefined {
  const start = printed.toString("latin1", 0, MAX_HEAD_BYTES).search(/^HTTP\/[\d.]+ \d/m);
  const output = printed.subarray(Math.max(0, start));
  const text = output.toString("latin1", 0, MAX_HEAD_BYTES);
  const end = /\n\r?\n/.exec(text);
  const [statusLine = "", ...lines] = text.slice(0, end?.index).split("\n");
  const [, status] = /^HTTP\/[\d.]+ ([1-5]\d\d)(?:\s|$)/.exec(statusLine) ?? [];
  if (!end || !status) return undefined;
  const headers = new Map<string, string>();
  for (const line of lines) {
    const colon = line.indexOf(":");
    if (colon < 1) return undefined;
    headers.set(line.slice(0, colon).toLowerCase(), line.slice(colon + 1).trim());
  }
  return {
    status: Number(status),
    headers: Object.fromEntries(headers),
    body: output.subarray(end.index + end[0].length),
  };
}
