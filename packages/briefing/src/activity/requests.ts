// Finds what waits for whom on an item. It is done for everybody, so that any `me` can use the same cache.
import { isSpeech, type Entry } from "@x/format";
import { waitingLabelOf, type Conventions } from "../conventions.js";
import { isByBot, loginOf, msOf, nameOf } from "../entries.js";
import { plural } from "../words.js";
import { fileOf, type MirroredItem } from "../source/item.js";
import { loginKey } from "../source/mirror.js";
import { mentionsIn } from "./prose.js";
import type { Quoter } from "./quotes.js";
import type { Reason } from "./reason.js";
import { repliesOf } from "./replies.js";
import { lastPushMs, lastReviews, pushesSince } from "./reviews.js";
import type { WrittenVerdicts } from "./written-verdicts.js";

/** Most pressing first. */
export const REQUEST_CODES = [
  "review_requested",
  "pushed_since_review",
  "mentioned",
  "assigned",
  "unresolved_thread",
  "replied",
] as const;

/** Something that waits for one person or team. */
export interface PendingRequest extends Reason {
  code: (typeof REQUEST_CODES)[number];
  /** In lower case. */
  to: string;
  /** Who made it, in lower case. Where the mirror does not say, the item's author is assumed. */
  by: string;
  bot?: true;
}

function madeBy(entry: { author: Entry["author"] }): Pick<PendingRequest, "by" | "bot"> {
  return { by: loginOf(entry), ...(isByBot(entry) && { bot: true }) };
}

function lastEventFor(item: MirroredItem, action: Entry["action"], target: string): Entry | undefined {
  return item.entries.findLast(
    (entry) => entry.action === action && entry.targets?.map(loginKey).includes(loginKey(target)),
  );
}

function reviewRequests(item: MirroredItem, quoter: Quoter): PendingRequest[] {
  const readyMs = msOf(item.entries.findLast(({ action }) => action === "ready_for_review")?.at);
  return (item.proposal?.awaited ?? []).map(loginKey).map((to) => {
    const event = lastEventFor(item, "review_requested", to);
    const team = to.includes("/") ? ` of ${to}` : "";
    return {
      code: "review_requested",
      to,
      text: `review requested${team}${item.draft ? " (draft)" : ""}`,
      at: Math.max(event ? msOf(event.at) : lastPushMs(item), readyMs),
      file: item.file,
      quote: quoter.opening(),
      // Many projects let a bot choose the reviewers, but it is still the author who waits.
      ...madeBy(event && !isByBot(event) ? event : item),
    };
  });
}

function pushes(item: MirroredItem, written: WrittenVerdicts, quoter: Quoter): PendingRequest[] {
  if (!item.proposal) return [];
  const spokeMs = new Map(item.entries.filter(isSpeech).map((entry) => [loginOf(entry), msOf(entry.at)]));
  return lastReviews(item, written).flatMap((review): PendingRequest[] => {
    const to = loginOf(review);
    // A push that names nobody is taken for the author's.
    const others = pushesSince(item, review)
      .map((push) => ({ ...push, author: push.author ?? item.author }))
      .filter((push) => loginOf(push) !== to);
    const push = others.findLast((each) => !isByBot(each)) ?? others.at(-1);
    if (!push) return [];
    const at = Math.max(Math.min(msOf(push.at), lastPushMs(item)), msOf(review.at));
    if ((spokeMs.get(to) ?? 0) > at) return [];
    const quote = quoter.gist(others.findLast(({ type }) => type === "commit") ?? push);
    const [text, file] = ["pushed since your review", fileOf(item, push.file)];
    return [{ code: "pushed_since_review", to, text, at, file, quote, ...madeBy(push) }];
  });
}

function mentions(item: MirroredItem, quoter: Quoter): PendingRequest[] {
  // Undefined stands for the description.
  const waiting = new Map<string, Entry | undefined>();
  for (const entry of [undefined, ...item.entries.filter(isSpeech)]) {
    const said = entry ?? item;
    for (const to of entry?.thread?.resolved === true ? [] : mentionsIn(said.body)) {
      // A bot's mention must not hide a person's.
      if (!isByBot(said) || !waiting.has(to)) waiting.set(to, entry);
    }
    waiting.delete(loginOf(said));
  }
  return Array.from(waiting, ([to, entry]) => ({
    code: "mentioned",
    to,
    text: `mentioned by ${nameOf((entry ?? item).author)}`,
    at: msOf(entry ? entry.at : item.created_at),
    file: entry ? fileOf(item, entry.file) : item.file,
    quote: quoter.mention(entry, to),
    ...madeBy(entry ?? item),
  }));
}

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
        ...madeBy(event ?? item),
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

/** An unresolved thread waits for the item's author and for all who spoke in it, except the last. */
function threads(item: MirroredItem, quoter: Quoter): PendingRequest[] {
  const open = new Map<string, { last: Entry; people: Set<string> }>();
  for (const entry of item.entries) {
    if (entry.thread?.resolved !== false || isByBot(entry)) continue;
    const people = open.get(entry.thread.id)?.people ?? new Set([loginOf(item)]);
    open.set(entry.thread.id, { last: entry, people: people.add(loginOf(entry)) });
  }
  const waiting = new Map<string, { latest: Entry; count: number }>();
  for (const { last, people } of [...open.values()].sort((a, b) => msOf(a.last.at) - msOf(b.last.at))) {
    people.delete(loginOf(last));
    for (const to of people) waiting.set(to, { latest: last, count: (waiting.get(to)?.count ?? 0) + 1 });
  }
  return Array.from(waiting, ([to, { latest, count }]) => ({
    code: "unresolved_thread",
    to,
    text: plural(count, "unresolved thread"),
    ...causedBy(item, latest, quoter),
  }));
}

function replies(item: MirroredItem, written: WrittenVerdicts, quoter: Quoter): PendingRequest[] {
  return Array.from(repliesOf(item, written), ([to, entry]) => ({
    code: "replied",
    to,
    text: `reply from ${nameOf(entry.author)}`,
    ...causedBy(item, entry, quoter),
  }));
}

/** While a label says that the author is awaited, no reviewer is, unless they were asked after it was set. */
function owedReviews(
  item: MirroredItem,
  conventions: Conventions,
  written: WrittenVerdicts,
  quoter: Quoter,
): PendingRequest[] {
  const label = waitingLabelOf(item.labels, conventions);
  if (label === undefined) return [...reviewRequests(item, quoter), ...pushes(item, written, quoter)];
  const labelledMs = msOf(lastEventFor(item, "labelled", label)?.at) || Infinity;
  return reviewRequests(item, quoter).filter(({ at }) => at > labelledMs);
}

/** Most pressing first. Once an item is closed, only a later mention can still want an answer. */
export function pendingRequestsOf(
  item: MirroredItem,
  conventions: Conventions,
  written: WrittenVerdicts,
  quoter: Quoter,
): PendingRequest[] {
  const requests =
    item.state === "open"
      ? [
          ...owedReviews(item, conventions, written, quoter),
          ...mentions(item, quoter),
          ...assignments(item, quoter),
          ...threads(item, quoter),
          ...replies(item, written, quoter),
        ]
      : mentions(item, quoter).filter(({ at }) => at >= msOf(item.closed_at, item.updated_at));
  return requests.filter(({ to, by }) => to !== by);
}
