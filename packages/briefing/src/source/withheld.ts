// What some readers do not get of an item.
import { isSpamOrAbuse, type Entry } from "@x/format";
import type { MirroredItem } from "./item.js";

/** Leaves only the place and the time of a comment that a moderator hid as spam or abuse. */
export function withheldIfSpam<T extends Pick<Entry, "hidden">>(comment: T): T {
  return isSpamOrAbuse(comment)
    ? { ...comment, author: null, body: "", attached: undefined, withheld: true }
    : comment;
}

/** The item as if its spam and abuse had never been written, since those ask nothing of anybody. */
export function ignoringSpam(item: MirroredItem): MirroredItem {
  const entries = item.entries.filter((entry) => !isSpamOrAbuse(entry));
  const ignored = item.entries.length - entries.length;
  return ignored === 0
    ? item
    : { ...item, entries, comment_count: item.comment_count && item.comment_count - ignored };
}

/** Every field is named here, so that one that is added to items later does not get through. */
function onlyThatItIsGone({ key, state, closed_at, stateFile }: MirroredItem): MirroredItem {
  return {
    key,
    state,
    closed_at,
    updated_at: closed_at,
    created_at: null,
    stateFile,
    file: stateFile,
    title: "",
    body: "",
    author: null,
    draft: false,
    url: null,
    labels: [],
    assignees: [],
    entries: [],
    conversation_known: true,
    proposal: null,
    details: "current",
    incomplete: {},
    gap_reasons: {},
    unfinished: false,
    withheld: true,
  };
}

export function asAssistantSees(item: MirroredItem): MirroredItem {
  return item.state === "deleted"
    ? onlyThatItIsGone(item)
    : { ...item, entries: item.entries.map(withheldIfSpam) };
}
