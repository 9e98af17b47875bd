import type { IncomingHttpHeaders } from "node:http";

export interface ForgeRequest {
  method: string;
  /** Path and query, as sent. */
  url: string;
  /** Still percent-encoded. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  /** Empty for a GET. */
  body: string;
  /** The body as it was sent. */
  bytes: Buffer;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string | Buffer;
  /** Whether it cost the caller a request of their quota. */
  charged?: boolean;
}

export type Json = Record<string, unknown>;

export function jsonReply(value: unknown, status = 200, headers: Record<string, string> = {}): Reply {
  return {
    status,
    headers: { "content-type": "application/json; charset=utf-8", ...headers },
    body: JSON.stringify(value),
  };
}

/** Thrown by a route to answer at once. */
export class Refusal extends Error {
  readonly reply: Reply;

  constructor(reply: Reply) {
    super(`HTTP ${reply.status}`);
    this.reply = reply;
  }
}

export function replyOf(route: () => Reply): Reply {
  try {
    return route();
  } catch (error) {
    if (error instanceof Refusal) return error.reply;
    throw error;
  }
}

export function positiveInteger(text: string | null, fallback: number): number {
  const value = Number(text);
  return Number.isInteger(value) && value > 0 ? value : fallback;
}

/** A `Link` header. Each relation keeps `query`, with the given parameters replaced or, if null, dropped. */
export function linkHeader(
  base: string,
  query: URLSearchParams,
  relations: Record<string, Record<string, string | number | null> | false>,
): Record<string, string> {
  const links = Object.entries(relations).flatMap(([relation, changes]) => {
    if (!changes) return [];
    const linked = new URLSearchParams(query);
    for (const [name, value] of Object.entries(changes)) {
      if (value === null) linked.delete(name);
      else linked.set(name, String(value));
    }
    return `<${base}?${linked.toString()}>; rel="${relation}"`;
  });
  return links.length > 0 ? { link: links.join(", ") } : {};
}

/** Adds the ETag to a 200, or turns it into a 304 when the caller already holds that version. */
export function conditional(request: ForgeRequest, reply: Reply, digest: string): Reply {
  if (reply.status !== 200) return reply;
  const etag = `W/"${digest}"`;
  const held = request.headers["if-none-match"]?.includes(`"${digest}"`);
  return held
    ? { status: 304, headers: { etag }, body: "" }
    : { ...reply, headers: { ...reply.headers, etag } };
}
