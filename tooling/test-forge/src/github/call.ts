import { jsonReply, linkHeader, positiveInteger, Refusal, type Reply } from "../http/exchange.js";
import { NOT_ACCESSIBLE, type Permission } from "./permissions.js";
import type { GitHubHost } from "./repository.js";

const DOCS = "https://docs.github.com/rest";

/** A request that has passed authentication and the limits. */
export interface Call {
  forge: GitHubHost;
  login: string | undefined;
  /** What the token may not read. */
  denied: ReadonlySet<Permission>;
  query: URLSearchParams;
  /** The resource's URL as `Link` gives it. */
  linkBase: string;
}

export function errorReply(status: number, message: string, headers: Record<string, string> = {}): Reply {
  return jsonReply({ message, documentation_url: DOCS, status: String(status) }, status, headers);
}

export function refuse(status = 404, message = "Not Found"): never {
  throw new Refusal(errorReply(status, message));
}

export function requirePermission({ denied }: Call, permission: Permission): void {
  if (!denied.has(permission)) return;
  throw new Refusal(
    errorReply(403, NOT_ACCESSIBLE, { "x-accepted-github-permissions": `${permission}=read` }),
  );
}

export function redirect(url: string, query: URLSearchParams): never {
  const location = query.size > 0 ? `${url}?${query.toString()}` : url;
  const body = { message: "Moved Permanently", url: location, documentation_url: DOCS };
  throw new Refusal(jsonReply(body, 301, { location }));
}

/** The first choice is the default. */
export function choice<T extends string>({ query }: Call, name: string, ...choices: [T, ...T[]]): T {
  const value = query.get(name) ?? choices[0];
  return choices.find((allowed) => allowed === value) ?? refuse(422, "Validation Failed");
}

/** The earliest time that `since` lets through. */
export function sinceOf({ query, forge }: Call): number {
  const text = query.get("since");
  if (text === null) return 0;
  const since = Date.parse(text);
  if (!/^\d{4}-\d\d-\d\d\S*$/.test(text) || Number.isNaN(since)) refuse(422, "Validation Failed");
  return forge.options.sinceExclusive ? since + 1 : since;
}

export function pagingOf({ query }: Call): { page: number; size: number } {
  const size = Math.min(positiveInteger(query.get("per_page"), 30), 100);
  return { page: positiveInteger(query.get("page"), 1), size };
}

export function numberedPage<T>(call: Call, rows: readonly T[], render: (rows: T[]) => unknown): Reply {
  const { page, size } = pagingOf(call);
  const last = Math.max(1, Math.ceil(rows.length / size));
  const link = linkHeader(call.linkBase, call.query, {
    prev: page > 1 && { page: page - 1 },
    next: page < last && { page: page + 1 },
    last: page !== last && { page: last },
    first: page > 1 && { page: 1 },
  });
  return jsonReply(render(rows.slice((page - 1) * size, page * size)), 200, link);
}
