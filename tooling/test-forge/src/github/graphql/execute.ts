import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type * as Library from "graphql";
import { jsonReply, type Json, type Reply } from "../../http/exchange.js";
import type { Call } from "../call.js";
import { TypedError } from "./nodes.js";
import { priceOf } from "./price.js";
import { queryRoot } from "./root.js";

const MAX_NODES = 500_000;

let loaded: { library: typeof Library; schema: Library.GraphQLSchema } | undefined;

/** Loading takes a quarter of a second, which only the tests that send a query should pay. */
function load(): NonNullable<typeof loaded> {
  const library = createRequire(import.meta.url)("graphql") as typeof Library;
  // The package exports its schema only through an entry point that would load it at once.
  const file = new URL("../../../node_modules/@octokit/graphql-schema/schema.json", import.meta.url);
  const introspection = JSON.parse(readFileSync(file, "utf8")) as Library.IntrospectionQuery;
  return { library, schema: library.buildClientSchema(introspection, { assumeValid: true }) };
}

export function graphqlError(type: string, message: string): Reply {
  return jsonReply({ errors: [{ type, message }] });
}

/** Answers a query as GitHub's published schema allows, and says what it cost. An invalid one is thrown. */
export function executeQuery(call: Call, body: string): { reply: Reply; points: number } {
  const { library, schema } = (loaded ??= load());
  const { query, variables = {} } = JSON.parse(body) as { query: string; variables?: Json };
  const document = library.parse(query);
  const rules = [...library.specifiedRules, library.NoDeprecatedCustomRule];
  // A client that falls back to REST would hide a mistake in its query, so this fails the test instead.
  const [invalid] = library.validate(schema, document, rules);
  if (invalid) throw invalid;
  const { points, nodes } = priceOf(document, variables);
  if (nodes > MAX_NODES) throw new Error(`The query could give ${nodes} nodes.`);

  const rootValue = queryRoot(call, points);
  const result = library.executeSync({ schema, document, rootValue, variableValues: variables });
  const errors = result.errors?.map((error) => {
    if (!(error.originalError instanceof TypedError)) throw error;
    return { type: error.originalError.type, path: error.path, message: error.message };
  });
  return { reply: jsonReply({ data: result.data, errors }), points };
}
