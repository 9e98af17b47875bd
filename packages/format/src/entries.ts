// What normalisers and readers both do with the entries of a conversation.
import { loose } from "./loose.js";
import type { Entry } from "./model.js";

/** Notes on an entry when its review was submitted, if that was after it was written. */
export function publishedAt(entry: Entry, submittedAt: unknown): Entry {
  const at = loose.time(submittedAt);
  return at !== null && entry.at !== null && at > entry.at ? { ...entry, published_at: at } : entry;
}

/** Oldest first. Entries of the same moment keep their order, and undated ones come last. */
export function inOrder(entries: Entry[]): Entry[] {
  const key = (entry: Entry): string => entry.at ?? "~";
  return entries.toSorted((a, b) => Number(key(a) > key(b)) - Number(key(a) < key(b)));
}

/** Whether a moderator hid a comment as spam or abuse. The other reasons only tidy a conversation. */
export function isSpamOrAbuse({ hidden }: Pick<Entry, "hidden">): boolean {
  return hidden === "spam" || hidden === "abuse";
}

/** Whether an entry is somebody's own words or verdict. */
export function isSpeech(entry: Pick<Entry, "type">): boolean {
  return entry.type === "comment" || entry.type === "review";
}

/** To spread into an item or an entry. `counts` may hold zeros, and values that are no numbers. */
export function withReactions(counts: Record<string, unknown>): Pick<Entry, "reactions"> {
  const given = Object.entries(counts).filter(
    (pair): pair is [string, number] => (loose.integer(pair[1]) ?? 0) > 0,
  );
  return given.length > 0 ? { reactions: Object.fromEntries(given) } : {};
}
