// What belongs in a briefing although the mirror has neither a bundle nor a row for it.
import { INDEX_FILE, type Todo } from "@x/mirror/read";
import { isByBot, msOf, nameOf, type Cause } from "../digest/cause.js";
import type { Facts } from "../source/listing.js";
import type { Mirror } from "../source/mirror.js";
import type { ChangeCause } from "./changes.js";
import { itemKey } from "./marker.js";
import type { Evidence, Placement, Ruling } from "./rules.js";

type Todos = Map<string, [Todo, ...Todo[]]>;

/** By `itemKey`, or by address for those that are about no item. */
export function groupTodos(todos: readonly Todo[]): Todos {
  const groups: Todos = new Map();
  for (const [at, todo] of todos.entries()) {
    const key = todo.item ? itemKey(todo.item) : (todo.url ?? String(at));
    groups.set(key, [todo, ...(groups.get(key) ?? [])]);
  }
  return groups;
}

/** Those that people made. */
export function todoCauses({ normaliser }: Mirror, todos: readonly Todo[]): Cause[] {
  const file = normaliser.todos?.file;
  return todos
    .filter((todo) => !isByBot(todo))
    .map((todo) => ({ code: "todo", text: `to-do: ${todo.action}`, at: msOf(todo.at), file }));
}

function outline(item: Placement["item"], known: Partial<Facts>): Pick<Placement, "item" | "facts"> {
  const facts: Facts = {
    ...item,
    title: "(not mirrored)",
    state: "open",
    author: null,
    draft: false,
    labels: [],
    assignees: [],
    created_at: null,
    updated_at: null,
    closed_at: null,
    url: null,
    details: "missing",
    file: INDEX_FILE,
    ...known,
  };
  return { item, facts: () => facts };
}

export function unmirroredTodos(mirror: Mirror, todos: Todos): Ruling {
  const ruling: Ruling = { placements: [], folded: [] };
  for (const group of todos.values()) {
    const [first, ...rest] = todoCauses(mirror, group);
    const [{ item, title, url, author }] = group;
    if (!first) {
      ruling.folded.push([nameOf(author)]);
      continue;
    }
    ruling.placements.push({
      mirror,
      ...outline(item ?? { kind: "todo", number: 0 }, { title, url }),
      section: "your_turn",
      causes: [first, ...rest],
      others: [],
      changes: [],
      fresh: false,
    });
  }
  return ruling;
}

/** Items that were read as mere rows, and left the index before they ever had a bundle. */
export function vanished(
  { mirror, digests, listed, baseline: { marker } }: Evidence,
  todos: Todos,
): Placement[] {
  const at = msOf(mirror.manifest.started_at);
  if (!marker || !listed || at < marker.synced_ms) return [];
  const unheard = Object.keys(marker.items).filter((key) => {
    const seen = marker.items[key];
    return seen?.[0] === "open" && seen[3] === null && !todos.has(key);
  });
  const present = new Set(unheard.length > 0 ? Array.from(digests, itemKey) : []);
  return unheard
    .filter((key) => !present.has(key))
    .map((key) => {
      const [kind = "", number] = key.split("/");
      const cause: ChangeCause = { code: "closed", text: "no longer open", at };
      const item = outline({ kind, number: Number(number) }, { state: "closed" });
      return {
        mirror,
        ...item,
        section: "changed",
        causes: [cause],
        others: [],
        changes: [cause],
        fresh: true,
      };
    });
}
