// What belongs in a briefing although the mirror has neither a bundle nor a row for it.
import { INDEX_FILE, type Todo } from "@x/format";
import { readSeen } from "../activity/seen.js";
import { itemKey } from "../item-key.js";
import { isByBot, msOf, nameOf } from "../entries.js";
import type { Reason } from "../activity/reason.js";
import { DAY_MS } from "../words.js";
import type { Facts } from "../facts/facts.js";
import { kindOf, type Mirror } from "../source/mirror.js";
import type { Todos } from "../source/todos.js";
import { isTurnedOff } from "../source/turned-off.js";
import type { ChangeReason } from "../read/changes.js";
import type { MirrorInput, PlacedItem, Classification } from "./classification.js";
import { isLive } from "./rules.js";
import { score } from "./score.js";

/** Those that people made. */
export function todoReasons({ normaliser }: Mirror, todos: readonly Todo[]): Reason[] {
  const file = normaliser.todos?.file;
  return todos
    .filter((todo) => !isByBot(todo))
    .map((todo) => ({ code: "todo", text: `to-do: ${todo.action}`, at: msOf(todo.at), file }));
}

function withoutRow(
  input: MirrorInput,
  item: { kind: string; number: number },
  known: Partial<Facts>,
): Omit<PlacedItem, "section" | "reasons"> {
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
  const nothing = {
    others: [],
    changes: [],
    speakers: [],
    unknown: [],
    fresh: false,
    activeMs: 0,
    score: -Infinity,
  };
  return { input, ...item, row: facts, ...nothing };
}

export function unmirroredTodos(input: MirrorInput, todos: Todos, nowMs: number): Classification {
  const classification: Classification = { placedItems: [], folded: [] };
  for (const group of todos.values()) {
    const [first, ...rest] = todoReasons(input.mirror, group);
    const [{ item, title, url, author, restricted }] = group;
    if (!first) {
      classification.folded.push({ bots: [nameOf(author)] });
      continue;
    }
    const activeMs = Math.max(first.at, ...rest.map(({ at }) => at));
    const live = isLive({ at: activeMs }, nowMs);
    const days = Math.max(0, nowMs - activeMs) / DAY_MS;
    const signals = { quietDays: days, ageDays: days, askedDays: days, myDays: 0, joinRate: 1 };
    classification.placedItems.push({
      ...withoutRow(input, item ?? { kind: "todo", number: 0 }, {
        title,
        url,
        ...(restricted && { restricted }),
      }),
      section: live ? "your_turn" : "backlog",
      reasons: [first, ...rest],
      activeMs,
      score: live
        ? score({ ...signals, isBackWithMe: false, canMerge: false, isReview: false, isDraft: false })
        : -Infinity,
    });
  }
  return classification;
}

/** Items that were read as mere rows, and left the index before they ever had a bundle. */
export function vanished(input: MirrorInput, todos: Todos): PlacedItem[] {
  const { mirror, activities, listed } = input;
  const { acknowledgement } = input.baseline;
  const at = msOf(mirror.manifest.started_at);
  if (!acknowledgement || !listed || at < acknowledgement.synced_ms) return [];
  const conversationUnknown = Object.keys(acknowledgement.items).filter((key) => {
    const stored = acknowledgement.items[key];
    const seen = stored && readSeen(stored);
    return seen?.state === "open" && seen.participants === null && !todos.has(key);
  });
  const present = new Set(conversationUnknown.length > 0 ? Array.from(activities, itemKey) : []);
  return conversationUnknown
    .filter((key) => !present.has(key) && !isTurnedOff(mirror, kindOf(mirror, key.split("/")[0] ?? "")))
    .map((key) => {
      const [kind = "", number] = key.split("/");
      const reason: ChangeReason = { code: "closed", text: "no longer open", at };
      const item = withoutRow(input, { kind, number: Number(number) }, { state: "closed" });
      return {
        ...item,
        section: "changed",
        reasons: [reason],
        changes: [reason],
        fresh: true,
      };
    });
}
