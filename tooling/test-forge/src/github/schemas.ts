// The values that GitHub's published schemas allow, so that a test can tell when its table lacks one.
import { readFileSync } from "node:fs";

interface Schema {
  $ref?: string;
  type?: string;
  enum?: unknown[];
  properties?: Record<string, Schema>;
}

interface GraphqlType {
  name: string;
  enumValues: { name: string }[] | null;
  possibleTypes: { name: string }[] | null;
}

export interface GitHubSchemas {
  /** The enums and flags of one of the REST API's objects, such as "issue", with the values of each. */
  restValues(name: string): Record<string, unknown[]>;
  /** The values of a GraphQL enum, or the types of an interface or union. */
  graphqlValues(name: string): string[];
}

/** The packages' entry points would load far more than these files. */
function readPackageFile(path: string): unknown {
  return JSON.parse(readFileSync(new URL(`../../node_modules/@octokit/${path}`, import.meta.url), "utf8"));
}

export function loadGitHubSchemas(): GitHubSchemas {
  const { components } = readPackageFile("openapi/generated/api.github.com.json") as {
    components: { schemas: Record<string, Schema> };
  };
  const { __schema: graphql } = readPackageFile("graphql-schema/schema.json") as {
    __schema: { types: GraphqlType[] };
  };
  const nameOf = ({ $ref = "" }: Schema): string => $ref.slice($ref.lastIndexOf("/") + 1);

  function restSchema(name: string): Schema {
    const schema = components.schemas[name];
    if (!schema) throw new Error(`GitHub's REST API has no schema "${name}".`);
    return schema;
  }

  return {
    restValues(name) {
      const fields = Object.entries(restSchema(name).properties ?? {}).flatMap(([field, own]) => {
        const schema = own.$ref ? restSchema(nameOf(own)) : own;
        const values = schema.type === "boolean" ? [true, false] : schema.enum;
        return values ? [[field, values] as const] : [];
      });
      return Object.fromEntries(fields);
    },
    graphqlValues(name) {
      const type = graphql.types.find((each) => each.name === name);
      const values = type?.enumValues ?? type?.possibleTypes;
      if (!values) throw new Error(`GitHub's GraphQL API has no enum, interface or union "${name}".`);
      return values.map((value) => value.name);
    },
  };
}
