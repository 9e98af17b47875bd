import { jsonReply, linkHeader, positiveInteger, Refusal, type Reply } from "../http/exchange.js";
import type { GitLabForge } from "./forge.js";

/** A request that has passed authentication and the limits. */
export interface Call {
  forge: GitLabForge;
  login: string | undefined;
  /** After `/api/v4`, still percent-encoded. */
  path: string;
  query: URLSearchParams;
}

export function refuse(status: number, words: string): never {
  throw new Refusal(jsonReply({ message: `${status} ${words}` }, status));
}

/** Bad parameters and unknown routes are reported under `error`, not `message`. */
export function reject(status: number, error: string): never {
  throw new Refusal(jsonReply({ error }, status));
}

export function requireLogin({ login }: Call): string {
  return login ?? refuse(401, "Unauthorized");
}

/** The first choice is the default. */
export function choice<T extends string>({ query }: Call, name: string, ...choices: [T, ...T[]]): T {
  const value = query.get(name) ?? choices[0];
  return choices.find((allowed) => allowed === value) ?? reject(400, `${name} does not have a valid value`);
}

/** A test for `<prefix>_after` and `<prefix>_before`, both inclusive. A bare `+` arrives as a space and fails. */
export function timeRange({ query }: Call, prefix: string): { from: number; has: (time: number) => boolean } {
  const bound = (name: string, fallback: number) => {
    const text = query.get(name);
    if (text === null) return fallback;
    const time = Date.parse(text);
    return /^\d{4}-\S+$/.test(text) && !Number.isNaN(time) ? time : reject(400, `${name} is invalid`);
  };
  const from = bound(`${prefix}_after`, -Infinity);
  const to = bound(`${prefix}_before`, Infinity);
  return { from, has: (time) => time >= from && time <= to };
}

export function pagingOf({ query }: Call): { page: number; size: number } {
  const size = Math.min(positiveInteger(query.get("per_page"), 20), 100);
  return { page: positiveInteger(query.get("page"), 1), size };
}

export function offsetPage<T>(call: Call, rows: readonly T[], render: (rows: T[]) => unknown): Reply {
  const { page, size } = pagingOf(call);
  const last = Math.max(1, Math.ceil(rows.length / size));
  const counted = rows.length <= (call.forge.options.totalsLimit ?? 10_000);
  const hasPrevious = page > 1 && page <= last;
  const to = (target: number) => ({ page: target, per_page: size });
  return jsonReply(render(rows.slice((page - 1) * size, page * size)), 200, {
    ...linkHeader(call.forge.linkApiUrl + call.path, call.query, {
      prev: hasPrevious && to(page - 1),
      next: page < last && to(page + 1),
      first: to(1),
      last: counted && to(last),
    }),
    "x-page": String(page),
    "x-per-page": String(size),
    "x-next-page": page < last ? String(page + 1) : "",
    "x-prev-page": hasPrevious ? String(page - 1) : "",
    ...(counted && { "x-total": String(rows.length), "x-total-pages": String(last) }),
  });
}
