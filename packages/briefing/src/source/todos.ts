import { readIntactJson, type Todo } from "@x/format";
import { itemKey } from "../item-key.js";
import { deletedIn } from "./deleted.js";
import type { Mirror } from "./mirror.js";

/** By `itemKey`, or by address for those that are about no item. */
export type Todos = Map<string, [Todo, ...Todo[]]>;

/** Undefined if the forge has to-dos but the mirror lacks them, as a clone does. */
export function readTodos(mirror: Mirror): Todo[] | undefined {
  const { dir, manifest, assistant } = mirror;
  const { todos } = mirror.normaliser;
  if (!todos) return [];
  // To-dos that can no longer be read would otherwise stay pending for ever.
  if (manifest.gaps?.[todos.file] !== undefined) return undefined;
  const rows = readIntactJson(`${dir}/${todos.file}`);
  if (!Array.isArray(rows)) return undefined;
  if (!assistant) return todos.parse(rows);
  // A to-do holds a copy of its item's title.
  const isDeleted = deletedIn(mirror);
  return todos.parse(rows).filter(({ item }) => !item || !isDeleted(item));
}

export function groupTodos(todos: readonly Todo[] = []): Todos {
  const groups: Todos = new Map();
  for (const [at, todo] of todos.entries()) {
    const key = todo.item ? itemKey(todo.item) : (todo.url ?? String(at));
    groups.set(key, [todo, ...(groups.get(key) ?? [])]);
  }
  return groups;
}
