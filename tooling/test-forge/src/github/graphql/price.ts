import type { DocumentNode, FieldNode, SelectionSetNode } from "graphql";
import type { Json } from "../../http/exchange.js";

export interface Price {
  points: number;
  /** The most nodes that the query could give. */
  nodes: number;
}

/** GitHub's formula: each connection counts once for each parent that it could have, and 100 make a point. */
export function priceOf(document: DocumentNode, variables: Json): Price {
  let [connections, nodes] = [0, 0];

  function sizeOf(field: FieldNode): number | undefined {
    const value = field.arguments?.find(({ name }) => ["first", "last", "ids"].includes(name.value))?.value;
    if (!value) return undefined;
    if ("values" in value) return value.values.length;
    const given = "name" in value ? variables[value.name.value] : "value" in value && value.value;
    return Array.isArray(given) ? given.length : Number(given);
  }

  function fragment(name: string): SelectionSetNode | undefined {
    const found = document.definitions.find((each) => "typeCondition" in each && each.name.value === name);
    return found && "selectionSet" in found ? found.selectionSet : undefined;
  }

  function walk(set: SelectionSetNode | undefined, parents: number): void {
    for (const selection of set?.selections ?? []) {
      const size = "alias" in selection ? sizeOf(selection) : undefined;
      if (size !== undefined) [connections, nodes] = [connections + parents, nodes + parents * size];
      const inner =
        "selectionSet" in selection ? selection.selectionSet : fragment((selection as FieldNode).name.value);
      walk(inner, parents * (size ?? 1));
    }
  }

  for (const definition of document.definitions)
    if ("operation" in definition) walk(definition.selectionSet, 1);
  return { points: Math.max(1, Math.round(connections / 100)), nodes };
}
