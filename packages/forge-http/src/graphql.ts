import { HttpError } from "./errors.js";

export interface GraphQLRequest {
  query: string;
  variables?: Record<string, unknown>;
}

// Block strings, strings and comments are matched whole, so that no word or bracket inside them counts.
const TOKEN = /"""(?:\\"""|[^])*?"""|"(?:\\.|[^"\\])*"|#[^\n\r]*|[_a-z]\w*|[{}()]/gi;

/** The body of a POST. It refuses a document with any operation but a query, so that nothing is ever changed. */
export function queryBody({ query, variables }: GraphQLRequest): string {
  let depth = 0;
  for (const [token] of query.matchAll(TOKEN)) {
    if (token === "{" || token === "(") depth++;
    else if (token === "}" || token === ")") depth--;
    else if (depth <= 0 && (token === "mutation" || token === "subscription"))
      throw new HttpError("ERR_BAD_ARGUMENT", `Only queries are sent, and this is a ${token}.`);
  }
  return JSON.stringify({ query, variables });
}
