// Finds what waits for whom on an item. It is done for everybody, so that any `me` can use the same cache.
import { isSpeech, type Entry } from "@x/format";
import type { Conventions } from "../conventions.js";
import { isByBot, loginOf, msOf, nameOf } from "../entries.js";
import { plural } from "../words.js";
import { fileOf, type MirroredItem } from "../source/item.js";
import { loginKey } from "../source/mirror.js";
import { lastEventFor } from "./hold.js";
import { mentions, mentionsOnClosed } from "./mentions.js";
import { owedReviews } from "./owed-reviews.js";
import type { Quoter } from "./quotes.js";
import { repliesOf, Settled } from "./replies.js";
import { madeBy, type PendingRequest } from "./request.js";
import type { WrittenVerdicts } from "./written-verdicts.js";

function assignments(item: MirroredItem, quoter: Quoter): PendingRequest[] {
  return item.assignees.map(loginKey).flatMap((to): PendingRequest[] => {
    const event = lastEventFor(item, "assigned", to);
    const since = item.entries.slice(event ? item.entries.indexOf(event) : 0);
    if (since.some((entry) => isSpeech(entry) && loginOf(entry) === to)) return [];
    return [
      {
        code: "assigned",
        to,
        text: event ? `assigned by ${nameOf(event.author)}` : "assigned to you",
        at: msOf(event?.at, item.created_at),
        file: event ? fileOf(item, event.file) : item.file,
        quote: quoter.opening(),
        // A bot that assigns a change chooses its reviewer, and it is the author who waits.
        ...madeBy(event && !(item.proposal && isByBot(event)) ? event : item),
      },
    ];
  });
}

function causedBy(
  item: MirroredItem,
  entry: Entry,
  quoter: Quoter,
): Omit<PendingRequest, "code" | "to" | "text"> {
  return { at: msOf(entry.at), file: fileOf(item, entry.file), quote: quoter.gist(entry), ...madeBy(entry) };
}

/** An unresolved thread waits for the item's author and for all who spoke in it, except the last and those who are done. */
function threads(item: MirroredItem, settled: Settled, quoter: Quoter): PendingRequest[] {
  const open = new Map<string, { last: Entry; people: Set<string> }>();
  for (const entry of item.entries) {
    if (entry.thread?.resolved !== false || isByBot(entry)) continue;
    const people = open.get(entry.thread.id)?.people ?? new Set([loginOf(item)]);
    open.set(entry.thread.id, { last: entry, people: people.add(loginOf(entry)) });
  }
  const waiting = new Map<string, { latest: Entry; count: number }>();
  for (const { last, people } of [...open.values()].sort((a, b) => msOf(a.last.at) - msOf(b.last.at))) {
    people.delete(loginOf(last));
    for (const to of [...people].filter((each) => !settled.isDoneWith(each, last)))
      waiting.set(to, { latest: last, count: (waiting.get(to)?.count ?? 0) + 1 });
  }
  return Array.from(waiting, ([to, { latest, count }]) => ({
    code: "unresolved_thread",
    to,
    text: plural(count, "unresolved thread"),
    ...causedBy(item, latest, quoter),
  }));
}

function replies(item: MirroredItem, settled: Settled, quoter: Quoter): PendingRequest[] {
  return Array.from(repliesOf(item, settled), ([to, entry]) => ({
    code: "replied",
    to,
    text: `reply from ${nameOf(entry.author)}`,
    ...causedBy(item, entry, quoter),
    ...(entry.thread?.path && { inThread: true }),
  }));
}

function openRequests(
  item: MirroredItem,
  conventions: Conventions,
  written: WrittenVerdicts,
  quoter: Quoter,
): PendingRequest[] {
  const settled = new Settled(item, written);
  return [
    ...owedReviews(item, conventions, written, quoter),
    ...mentions(item, quoter),
    ...assignments(item, quoter),
    ...threads(item, settled, quoter),
    ...replies(item, settled, quoter),
  ];
}

/** Most pressing first. Once an item is closed, only a mention can still want an answer. */
export function pendingRequestsOf(
  item: MirroredItem,
  conventions: Conventions,
  written: WrittenVerdicts,
  quoter: Quoter,
): PendingRequest[] {
  const requests =
    item.state === "open" ? openRequests(item, conventions, written, quoter) : mentionsOnClosed(item, quoter);
  return requests.filter(({ to, by }) => to !== by);
}
