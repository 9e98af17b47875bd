// What the resolvers share. A node is a plain object, and a field that takes arguments is a function.
import type { Json } from "../../http/exchange.js";
import type { Call } from "../call.js";
import { NOT_ACCESSIBLE, type Permission } from "../permissions.js";
import type { GitHubHost } from "../repository.js";

/** GitHub gives each error a `type` beside its message. */
export class TypedError extends Error {
  readonly type: string;

  constructor(type: string, message: string) {
    super(message);
    this.type = type;
  }
}

export function requirePermission({ denied }: Call, permission: Permission): void {
  if (denied.has(permission)) throw new TypedError("FORBIDDEN", NOT_ACCESSIBLE);
}

interface Range {
  first?: number;
  last?: number;
  after?: string | null;
}

function slice(length: number, { first, last, after }: Range): [start: number, end: number] {
  const size = first ?? last;
  if (size === undefined) throw new TypedError("MISSING_PAGINATION_BOUNDARIES", "Give `first` or `last`.");
  if (size < 1 || size > 100) throw new TypedError("EXCESSIVE_PAGINATION", "A page holds 1 to 100 records.");
  const start = after ? Number(Buffer.from(after, "base64").toString()) : 0;
  return first === undefined ? [Math.max(start, length - size), length] : [start, start + size];
}

export function connection<T>(rows: readonly T[], render: (row: T) => Json): (range: Range) => Json {
  return (range) => ({
    totalCount: rows.length,
    nodes: () => rows.slice(...slice(rows.length, range)).map(render),
    pageInfo() {
      const [, end] = slice(rows.length, range);
      const endCursor = rows.length > 0 ? Buffer.from(String(end)).toString("base64") : null;
      return { hasNextPage: end < rows.length, endCursor };
    },
  });
}

/** A deleted account is null, and a bot's login lacks its suffix. */
export function actor(forge: GitHubHost, login: string): Json | null {
  if (forge.isDeleted(login)) return null;
  return { __typename: login.endsWith("[bot]") ? "Bot" : "User", login: login.replace("[bot]", "") };
}
