import { groupBy, isSpamOrAbuse, isSpeech } from "@x/format";
import { readSeen, type Seen } from "../activity/seen.js";
import { itemKey } from "../item-key.js";
import { msOf, nameOf } from "../entries.js";
import type { Conversation } from "../show/show.js";
import type { Step } from "../show/steps.js";
import { loginKey, type Mirror } from "../source/mirror.js";
import { unreadBaseline } from "./acknowledgement.js";
import { sinceMsFor } from "./changes.js";
import type { StateOptions } from "./state-paths.js";

const publishedMs = ({ published_at, at }: Step): number => msOf(published_at, at);

/** `comments` are all of one person, of which `count` had been read, the last of them at `lastMs`. */
function unreadOf(comments: readonly Step[], count: number, lastMs: number): Step[] {
  const later = comments.filter((step) => publishedMs(step) > lastMs);
  const surplus = comments.length - later.length - count;
  if (surplus <= 0) return later;
  // Forges date comments to the second, and one file lists those of a second in their order.
  const tied = comments.filter((step) => publishedMs(step) === lastMs);
  const isOrdered = tied.length > surplus && tied.every(({ file }) => file === tied[0]?.file);
  if (isOrdered) return [...tied.slice(-surplus), ...later];
  // Some have come to light late, as when a sync could not get their file. Nothing tells which, so none counts as read.
  return tied.length > surplus ? [...tied, ...later] : [...comments];
}

function unreadComments(steps: readonly Step[], participants: NonNullable<Seen[3]>): Set<Step["id"]> {
  const heard = new Map(participants.map(([login, count, lastMs]) => [login, { count, lastMs }]));
  const byAuthor = groupBy(steps, ({ author }) => author ?? nameOf(null));
  const unread = [...byAuthor].flatMap(([author, comments]) => {
    const { count = 0, lastMs = 0 } = heard.get(author) ?? {};
    // A deleted account's comments were read under its own name, or later under the ghost's.
    const ghostMs = (comments[0]?.author_deleted && heard.get(nameOf(null))?.lastMs) || 0;
    return ghostMs > lastMs ? unreadOf(comments, Infinity, ghostMs) : unreadOf(comments, count, lastMs);
  });
  return new Set(unread.map(({ id }) => id));
}

/** Tells which of an item's steps others have added since it was read. `item` must have its whole conversation. */
export function newSince(
  mirror: Mirror,
  item: Conversation,
  options: StateOptions = {},
): (step: Step) => boolean {
  const baseline = unreadBaseline(mirror, options);
  const stored = baseline.acknowledgement?.items[itemKey(item)];
  const { versionMs = 0, participants } = stored ? readSeen(stored) : {};
  const mayBeNew = (step: Step): boolean =>
    !step.deleted && !isSpamOrAbuse(step) && !mirror.me.includes(loginKey(step.author ?? ""));
  if (!participants) return (step) => mayBeNew(step) && publishedMs(step) >= sinceMsFor(item, baseline);
  const unread = unreadComments(item.conversation.filter(mayBeNew).filter(isSpeech), participants);
  return (step) => mayBeNew(step) && (isSpeech(step) ? unread.has(step.id) : msOf(step.at) > versionMs);
}
