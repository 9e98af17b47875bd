// What belongs in a briefing although the mirror has neither a bundle nor a row for it.
import { INDEX_FILE, type Todo } from "@x/mirror/read";
import { isByBot, msOf, nameOf } from "../entries.js";
import type { Reason } from "../activity/reason.js";
import type { Facts } from "../source/listing.js";
import type { Mirror } from "../source/mirror.js";
import type { ChangeReason } from "./changes.js";
import { itemKey } from "./acknowledgement.js";
import type { MirrorInput, PlacedItem, Classification } from "./classification.js";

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
export function todoReasons({ normaliser }: Mirror, todos: readonly Todo[]): Reason[] {
  const file = normaliser.todos?.file;
  return todos
    .filter((todo) => !isByBot(todo))
    .map((todo) => ({ code: "todo", text: `to-do: ${todo.action}`, at: msOf(todo.at), file }));
}

function outline(item: PlacedItem["item"], known: Partial<Facts>): Pick<PlacedItem, "item" | "facts"> {
  const facts: Facts = {
    ...item,
    title: "(not mirrored)",
    state: "open",
    author: null,
    draft: false,
    labels: [],
    assignees: [],
    milestone: null,
    comments: null,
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

export function unmirroredTodos(mirror: Mirror, todos: Todos): Classification {
  const classification: Classification = { placedItems: [], folded: [] };
  for (const group of todos.values()) {
    const [first, ...rest] = todoReasons(mirror, group);
    const [{ item, title, url, author }] = group;
    if (!first) {
      classification.folded.push([nameOf(author)]);
      continue;
    }
    classification.placedItems.push({
      mirror,
      ...outline(item ?? { kind: "todo", number: 0 }, { title, url }),
      section: "your_turn",
      reasons: [first, ...rest],
      others: [],
      changes: [],
      fresh: false,
    });
  }
  return classification;
}

/** Items that were read as mere rows, and left the index before they ever had a bundle. */
export function vanished(
  { mirror, activities, listed, baseline: { acknowledgement } }: MirrorInput,
  todos: Todos,
): PlacedItem[] {
  const at = msOf(mirror.manifest.started_at);
  if (!acknowledgement || !listed || at < acknowledgement.synced_ms) return [];
  const conversationUnknown = Object.keys(acknowledgement.items).filter((key) => {
    const seen = acknowledgement.items[key];
    return seen?.[0] === "open" && seen[3] === null && !todos.has(key);
  });
  const present = new Set(conversationUnknown.length > 0 ? Array.from(activities, itemKey) : []);
  return conversationUnknown
    .filter((key) => !present.has(key))
    .map((key) => {
      const [kind = "", number] = key.split("/");
      const reason: ChangeReason = { code: "closed", text: "no longer open", at };
      const item = outline({ kind, number: Number(number) }, { state: "closed" });
      return {
        mirror,
        ...item,
        section: "changed",
        reasons: [reason],
        others: [],
        changes: [reason],
        fresh: true,
      };
    });
}
