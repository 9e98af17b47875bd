import { isSpeech, type Entry } from "@x/mirror/read";
import { plural } from "../render/words.js";
import { fileOf, type MirroredItem } from "../source/item.js";
import { loginKey } from "../source/mirror.js";
import { isByBot, msOf, nameOf } from "../entries.js";
import type { Reason } from "./reason.js";
import { mentionsIn } from "./mentions.js";
import { lastPushMs, lastReviews, pushesSince } from "./reviews.js";

/** Something that waits for one person. Cached for everyone, so that any `me` can use the same cache. */
export interface PendingRequest extends Reason {
  code: "review_requested" | "pushed_since_review" | "mentioned" | "assigned" | "unresolved_thread";
  /** In lower case. */
  to: string;
  /** Who made it, if known. In lower case. */
  by?: string;
  bot?: true;
}

function keyOf({ author }: { author: Entry["author"] }): string {
  return loginKey(nameOf(author));
}

function maker(entry: { author: Entry["author"] }): Pick<PendingRequest, "by" | "bot"> {
  return { by: keyOf(entry), ...(isByBot(entry) && { bot: true }) };
}

function lastEventFor(item: MirroredItem, action: Entry["action"], to: string): Entry | undefined {
  return item.entries.findLast(
    (entry) => entry.action === action && entry.targets?.map(loginKey).includes(to),
  );
}

function reviewRequests(item: MirroredItem): PendingRequest[] {
  return (item.proposal?.awaited ?? []).map(loginKey).map((to) => {
    const event = lastEventFor(item, "review_requested", to);
    const team = to.includes("/") ? ` of ${to}` : "";
    return {
      code: "review_requested",
      to,
      text: `review requested${team}${item.draft ? " (draft)" : ""}`,
      at: event ? msOf(event.at) : lastPushMs(item),
      file: item.file,
      ...maker(event ?? item),
    };
  });
}

function pushes(item: MirroredItem): PendingRequest[] {
  if (!item.proposal) return [];
  return lastReviews(item).flatMap((review): PendingRequest[] => {
    const to = keyOf(review);
    // A push that names nobody is taken for the author's.
    const others = pushesSince(item, review)
      .map((push) => ({ ...push, author: push.author ?? item.author }))
      .filter((push) => keyOf(push) !== to);
    const push = others.find((each) => !isByBot(each)) ?? others[0];
    if (!push) return [];
    const at = Math.max(msOf(push.at), msOf(review.at));
    const file = fileOf(item, push.file);
    return [{ code: "pushed_since_review", to, text: "pushed since your review", at, file, ...maker(push) }];
  });
}

function mentions(item: MirroredItem): PendingRequest[] {
  const waiting = new Map<string, PendingRequest>();
  const hear = (entry: Pick<Entry, "author" | "at" | "body">, file: string): void => {
    for (const to of mentionsIn(entry.body)) {
      // A bot's mention must not hide a person's.
      if (isByBot(entry) && waiting.has(to)) continue;
      const text = `mentioned by ${nameOf(entry.author)}`;
      waiting.set(to, { code: "mentioned", to, text, at: msOf(entry.at), file, ...maker(entry) });
    }
    waiting.delete(keyOf(entry));
  };
  hear({ ...item, at: item.created_at }, item.file);
  for (const entry of item.entries) if (isSpeech(entry)) hear(entry, fileOf(item, entry.file));
  return [...waiting.values()];
}

function assignments(item: MirroredItem): PendingRequest[] {
  return item.assignees.map(loginKey).flatMap((to): PendingRequest[] => {
    const event = lastEventFor(item, "assigned", to);
    const since = item.entries.slice(event ? item.entries.indexOf(event) : 0);
    if (since.some((entry) => isSpeech(entry) && keyOf(entry) === to)) return [];
    return [
      {
        code: "assigned",
        to,
        text: event ? `assigned by ${nameOf(event.author)}` : "assigned to you",
        at: msOf(event?.at, item.created_at),
        file: event ? fileOf(item, event.file) : item.file,
        ...maker(event ?? item),
      },
    ];
  });
}

/** An unresolved thread waits for the item's author and for all who spoke in it, except the last. */
function threads(item: MirroredItem): PendingRequest[] {
  const open = new Map<string, { last: Entry; people: Set<string> }>();
  for (const entry of item.entries) {
    if (entry.thread?.resolved !== false || isByBot(entry)) continue;
    const people = open.get(entry.thread.id)?.people ?? new Set([keyOf(item)]);
    open.set(entry.thread.id, { last: entry, people: people.add(keyOf(entry)) });
  }
  const waiting = new Map<string, { first: Entry; count: number }>();
  for (const { last, people } of open.values()) {
    for (const to of people) {
      const { first = last, count = 0 } = waiting.get(to) ?? {};
      if (to !== keyOf(last)) waiting.set(to, { first, count: count + 1 });
    }
  }
  return Array.from(waiting, ([to, { first, count }]) => ({
    code: "unresolved_thread",
    to,
    text: plural(count, "unresolved thread"),
    at: msOf(first.at),
    file: fileOf(item, first.file),
    ...maker(first),
  }));
}

/** Most pressing first. Once an item is closed, only a later mention can still want an answer. */
export function pendingRequestsOf(item: MirroredItem): PendingRequest[] {
  const requests =
    item.state === "open"
      ? [reviewRequests, pushes, mentions, assignments, threads].flatMap((find) => find(item))
      : mentions(item).filter(({ at }) => at >= msOf(item.closed_at, item.updated_at));
  return requests.filter(({ to, by }) => to !== by);
}
