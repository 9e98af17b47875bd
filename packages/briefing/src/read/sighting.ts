// What a view showed. An action takes this in place of the mirror as it is now, so that it never touches what came later.
import type { Todo } from "@x/format";
import type { Activity, ItemReasons } from "../activity/activity.js";
import { seenOf, type Seen } from "../activity/seen.js";
import { isByBot, msOf } from "../entries.js";
import type { Mirror } from "../source/mirror.js";

/** One item as it was shown. */
export interface Sighting {
  kind: string;
  number: number;
  /** Null for an item that the mirror does not have. */
  seen: Seen | null;
  /** The time of each call that stood, by `callKey`. */
  standing: Record<string, number>;
}

/** What one briefing or page showed of one mirror. It is plain data, so it can be kept for a later click. */
export interface Offer {
  /** When it was shown. */
  atMs: number;
  /** What came before this time was not counted as new. */
  sinceMs: number;
  /** When the mirror had last begun a sync, and last completed one. */
  syncedMs: number;
  completeMs: number;
  /** A briefing has looked at all items, though it shows only some. */
  isBriefing: boolean;
  items: Sighting[];
}

export function offerOf(
  { manifest }: Mirror,
  shown: Pick<Offer, "atMs" | "sinceMs" | "isBriefing" | "items">,
): Offer {
  const { started_at: started, last_complete_at: complete } = manifest;
  return { ...shown, syncedMs: msOf(started), completeMs: msOf(complete, started) };
}

/** Something that makes it a person's turn on an item. */
export interface Call {
  code: string;
  /** In lower case. A to-do names nobody, since it is always the user's. */
  to?: string;
  by?: string;
  at: number;
}

export function callKey({ code, to = "" }: Call): string {
  return `${code} ${to}`;
}

/** `author` is the item's. Whatever blocks or approves a review calls on them. */
export function callsOf(
  author: string | null,
  { requests = [], blockers = [], votes }: ItemReasons,
  todos: readonly Todo[],
): Call[] {
  const to = author?.toLowerCase() ?? "";
  const voted = (code: "approvals" | "objections"): Call[] =>
    (votes?.[code] ?? []).map(({ by, at }) => ({ code, to, by: by.toLowerCase(), at }));
  return [
    ...requests.filter(({ bot }) => !bot),
    ...blockers.map(({ code, at }) => ({ code, to, at })),
    ...voted("approvals"),
    ...voted("objections"),
    ...todos.filter((todo) => !isByBot(todo)).map(({ at }) => ({ code: "todo", at: msOf(at) })),
  ];
}

export function sightingOf(activity: Activity, reasons: ItemReasons, todos: readonly Todo[]): Sighting {
  const calls = callsOf(activity.author, reasons, todos).sort((a, b) => a.at - b.at);
  const standing = Object.fromEntries(calls.map((call) => [callKey(call), call.at]));
  return { kind: activity.kind, number: activity.number, seen: seenOf(activity), standing };
}
