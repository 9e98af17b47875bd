import { statusOf, type Client } from "@x/forge-http";
import { codeOf, field, isRecord, lacksPermission, loose, messageOf, type Fields } from "@x/mirror";

/**
 * A query that gave no answer. It has no `code`, so that it never ends a run: REST has a quota of its own.
 * - "too-heavy" may pass with a smaller query, and "other" if it is sent again;
 * - "spent" is the quota, and "refused" is the server's no to any query of this login;
 * - "unknown" is a query with a field that this version of the server does not have.
 */
export class QueryError extends Error {
  override readonly name = "QueryError";
  readonly kind: "too-heavy" | "other" | "spent" | "refused" | "unknown";

  constructor(kind: QueryError["kind"], reason: string, cause?: unknown) {
    super(`GitHub's GraphQL API failed: ${reason}`, { cause });
    this.kind = kind;
  }
}

/** Beside its data, a 200 can hold errors. Each has a `type`, and the `path` of what it left null. */
export interface Answer {
  data: Fields;
  errors: Fields[];
}

function kindOfFailure(error: unknown): QueryError["kind"] {
  const status = statusOf(error) ?? 0;
  if (status >= 500 || status === 408 || codeOf(error) === "ERR_TIMEOUT" || field(error, "cut"))
    return "too-heavy";
  if (codeOf(error) === "ERR_RATE_LIMITED") return "spent";
  return status >= 400 ? "refused" : "other";
}

function kindOfError({ type, extensions }: Fields): QueryError["kind"] {
  if (loose.text(type).startsWith("RATE_LIMIT")) return "spent";
  // A query that does not fit the schema is refused with a code such as "undefinedField", and no type.
  if (type === undefined && field(extensions, "code") !== undefined) return "unknown";
  return type === "FORBIDDEN" || type === "INSUFFICIENT_SCOPES" ? "refused" : "other";
}

/** GitHub says that something went wrong when a query runs out of time, and when one node trips it up. */
function isTooHeavy({ type, message }: Fields): boolean {
  return (
    type === "RESOURCE_LIMITS_EXCEEDED" ||
    /resource limits|timeout|timed out|something went wrong/i.test(loose.text(message))
  );
}

/** Throws a QueryError unless the answer has data. */
export async function query(client: Client, text: string, variables: Fields): Promise<Answer> {
  // On Enterprise Server it is beside `/api/v3`, not below it.
  const url = `${client.baseUrl.replace(/(?<=\/api)\/v3$/, "")}/graphql`;
  // GitHub charges extra for a query that times out, so the same one is never sent again.
  const { data: body } = await client
    .query(url, { query: text, variables }, { retries: 0 })
    .catch((error: unknown) => {
      throw new QueryError(kindOfFailure(error), messageOf(error), error);
    });
  const [data, errors] = [field(body, "data"), loose.records(field(body, "errors"))];
  const heavy = errors.find(isTooHeavy);
  if (heavy) throw new QueryError("too-heavy", loose.text(heavy.message));
  if (isRecord(data)) return { data, errors };
  const [first = { message: "The answer holds no data." }] = errors;
  throw new QueryError(kindOfError(first), loose.text(first.message));
}

/** The data of an answer that must be whole. `permission` is the one that the query needs. */
export function wholeData({ data, errors }: Answer, permission: string): Fields {
  if (errors.some(({ type }) => type === "FORBIDDEN")) throw lacksPermission(permission);
  if (errors.length > 0) throw new QueryError("other", loose.text(errors[0]?.message));
  return data;
}

/** The nodes of a connection that was asked for in full. It throws if the answer lacks any. */
export function nodesOf(connection: unknown): Fields[] {
  const nodes = field(connection, "nodes");
  if (Array.isArray(nodes) && nodes.every(isRecord)) return nodes;
  throw new QueryError("other", "The answer lacks a list.");
}

export function nextCursor(connection: unknown): string | undefined {
  const { hasNextPage, endCursor } = loose.record(field(connection, "pageInfo"));
  if (hasNextPage === false) return undefined;
  if (hasNextPage === true && typeof endCursor === "string") return endCursor;
  throw new QueryError("other", "The answer does not say whether a list goes on.");
}
