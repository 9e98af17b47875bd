import { jsonReply, linkHeader, positiveInteger, Refusal, type Reply } from "../http/exchange.js";
import type { ForgejoHost } from "./repository.js";

/** A request that has passed authentication and the limits. */
export interface Call {
  forge: ForgejoHost;
  login: string | undefined;
  /** Whether the token, if there is one, has this scope. */
  allows: (scope: string) => boolean;
  /** After `/api/v1`. */
  path: string;
  query: URLSearchParams;
}

export function refuse(status = 404, message = "The target couldn't be found."): never {
  throw new Refusal(jsonReply({ message, url: "https://forgejo.example/api/swagger" }, status));
}

/** A test for `since` and `before`, both inclusive. A bare `+` arrives as a space and fails. */
export function timeFilter({ query }: Call): (time: number) => boolean {
  const [from = -Infinity, to = Infinity] = ["since", "before"].map((name) => {
    const text = query.get(name);
    if (text === null) return undefined;
    return /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(text)
      ? Date.parse(text)
      : refuse(422, `parsing time "${text}"`);
  });
  return (time) => time >= from && time <= to;
}

/** The rows of the page that was asked for. A limit above the instance's is cut without a word. */
export function cut<T>(
  { forge, query }: Call,
  rows: readonly T[],
): { rows: T[]; page: number; size: number; last: number } {
  const size = Math.min(positiveInteger(query.get("limit"), 30), forge.options.maxItems ?? 50);
  const page = positiveInteger(query.get("page"), 1);
  return {
    rows: rows.slice((page - 1) * size, page * size),
    page,
    size,
    last: Math.ceil(rows.length / size),
  };
}

/** A page with `X-Total-Count`. Only some routes add `Link`, which names the configured root, or the page's numbers. */
export function paged<T>(
  call: Call,
  all: readonly T[],
  { linked = false, numbered = false, render = (rows: T[]): unknown => rows } = {},
): Reply {
  const { rows, page, size, last } = cut(call, all);
  const relations = {
    next: page < last && { page: page + 1 },
    last: page < last && { page: last },
    first: page > 1 && { page: 1 },
    prev: page > 1 && { page: page - 1 },
  };
  const { link } = linked
    ? linkHeader(`${call.forge.webRoot}/api/v1${call.path}`, call.query, relations)
    : {};
  return jsonReply(render(rows), 200, {
    "x-total-count": String(all.length),
    ...(numbered && {
      "x-page": String(page),
      "x-perpage": String(size),
      "x-pagecount": String(last),
      "x-hasmore": String(page < last),
    }),
    ...(link && { link: link.replaceAll(", <", ",<") }),
  });
}
