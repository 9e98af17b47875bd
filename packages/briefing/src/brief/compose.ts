// Merges the classifications of all mirrors into one briefing.
import type { Quote } from "../activity/quotes.js";
import type { Reason } from "../activity/reason.js";
import { REQUEST_CODES } from "../activity/request.js";
import type { CacheOptions } from "../cache/directory.js";
import { newsOf } from "../read/changes.js";
import { newWordsOf, type NewWords } from "../read/news.js";
import { listItemOf } from "../facts/facts.js";
import { kindOf } from "../source/mirror.js";
import {
  factsOfPlaced,
  quotesOfPlaced,
  withReasons,
  type Classification,
  type PlacedItem,
} from "./classification.js";
import { headlineOf } from "./headline.js";
import { PushedSinceReview } from "./pushed.js";
import { bySection, type Briefing, type BriefItem } from "./types.js";
import { wantedOf } from "./wanted.js";

const UP_NEXT = 5;
const STALE_SHOWN = 5;
const BACKLOG_SHOWN = 3;
const TURN_ORDER: readonly string[] = [...REQUEST_CODES, "todo"];
/** Worth telling even when the item is in another section. */
const ALWAYS_TOLD = new Set([
  "checks_failing",
  "conflicts",
  "changes_requested",
  "waiting_on_author",
  "ready",
  "approved",
]);

/** Lower comes first. Outside `your_turn` the newest leads, or else the same old items would be shown for ever. */
function timeOrder({ section, reasons, activeMs }: PlacedItem): number {
  if (section === "your_turn") return reasons[0].at;
  if (section === "ready" || section === "unanswered" || section === "changed")
    return -(reasons[reasons.length - 1]?.at ?? 0);
  return -activeMs;
}

/** In `your_turn`, what is new goes before what the user has already seen. Their own work keeps nobody waiting, so it goes last. */
function rankOf({ section, reasons, fresh }: PlacedItem): number {
  if (section !== "your_turn") return 0;
  if (!TURN_ORDER.includes(reasons[0].code)) return 2 * TURN_ORDER.length;
  return TURN_ORDER.indexOf(reasons[0].code) + (fresh ? 0 : TURN_ORDER.length);
}

/** The first `count` in an order, without sorting the thousands that are only counted. */
function firstOf<T>(all: readonly T[], count: number, compare: (a: T, b: T) => number): T[] {
  if (count * 20 > all.length) return all.toSorted(compare).slice(0, count);
  const first: T[] = [];
  all.forEach((each) => {
    const last = first[count - 1];
    if (last !== undefined && compare(each, last) >= 0) return;
    first.splice(first.findLastIndex((other) => compare(other, each) <= 0) + 1, 0, each);
    first.length = Math.min(first.length, count);
  });
  return first;
}

function byUrgency(a: PlacedItem, b: PlacedItem): number {
  return rankOf(a) - rankOf(b) || timeOrder(a) - timeOrder(b) || a.number - b.number;
}

/** Those that are up next get their room first, since they also stay in their sections. */
function shownOf(members: PlacedItem[], limit: number, upNext: PlacedItem[]): PlacedItem[] {
  const next = upNext.filter((placed) => members.includes(placed));
  return [...new Set([...next, ...firstOf(members, limit, byUrgency)])].slice(0, limit).sort(byUrgency);
}

/** A to-do or a reply mostly repeats the request, mention or thread that came with it. */
function toldReasons({ reasons, others }: PlacedItem): Reason[] {
  const isRepeat = (reason: Reason, at: number): boolean =>
    reason.code === "todo"
      ? reasons[0].code !== "todo"
      : reason.code === "replied" && reasons.slice(0, at).some((other) => other.at === reason.at);
  const isTold = ({ code }: Reason): boolean => ALWAYS_TOLD.has(code);
  return [...reasons.filter((reason, at) => !isRepeat(reason, at)), ...others.filter(isTold)];
}

/** Somebody's words to the user say more than the description that a request comes with. The user's own say nothing. */
function quoteOf(placed: PlacedItem): Quote | null {
  const { input, section, reasons, changes } = placed;
  const { cited, opening, latest = [] } = quotesOfPlaced(placed);
  const isByOther = (quote: Quote | undefined): boolean =>
    quote !== undefined && !input.mirror.me.includes(quote.author.toLowerCase());
  const quotes = reasons
    .flatMap(({ quote }) => (typeof quote === "number" ? cited[quote] : quote) ?? [])
    .filter(isByOther);
  const caused = quotes.find(({ id }) => id !== null) ?? quotes[0];
  if (caused || section === "blocked") return caused ?? null;
  if (section === "in_progress" || section === "stale") return [...latest, opening].find(isByOther) ?? null;
  const isDiscussed = section !== "unanswered" && changes.some(({ code }) => code === "discussed");
  return [...(isDiscussed ? latest : []), opening].find(isByOther) ?? null;
}

/** A briefing for a span of time also tells the earlier comments that are unread, since it can be marked as read. */
function newsOfPlaced(placed: PlacedItem): NewWords[] {
  const { input, row, speakers } = placed;
  const isForSpan = input.baseline !== input.unread && typeof row === "number";
  const unread = isForSpan ? newsOf(input.mirror, input.activity(row), input.unread).speakers : [];
  const all = [...speakers, ...unread].sort((a, b) => a.heardMs - b.heardMs);
  return all.length > 0 ? newWordsOf(all, quotesOfPlaced(placed)) : [];
}

function itemOf(placed: PlacedItem, pushed: PushedSinceReview): BriefItem {
  const { input, section, reasons, others, changes } = placed;
  const facts = factsOfPlaced(placed);
  const [first] = reasons;
  const unknown = { current: placed.unknown, stale: ["latest activity"], missing: ["details"] }[
    facts.details
  ];
  const caveat = unknown.length > 0 ? ` (${unknown.join(", ")} unknown)` : "";
  const at = section === "changed" ? Math.max(...reasons.map((reason) => reason.at)) : first.at;
  const textOf = ({ code, text }: Reason): string =>
    (code === "pushed_since_review" && pushed.describe(input.mirror, facts)) || text;
  return {
    ...listItemOf(input.mirror, facts),
    ...(facts.number === 0 && { number: null, reference: "" }),
    wanted: wantedOf(
      reasons,
      input.mirror.me.includes(facts.author?.toLowerCase() ?? ""),
      kindOf(input.mirror, facts.kind)?.isReview === true,
    ),
    reason: `${[...new Set(toldReasons(placed).map(textOf))].join("; ")}${caveat}`,
    reasons: [...new Set([...reasons, ...others].map(({ code }) => code))],
    since: at === 0 ? null : new Date(at).toISOString(),
    changes: changes.map(({ code }) => code),
    news: newsOfPlaced(placed),
    quote: quoteOf(placed),
    file: first.file ?? facts.file,
  };
}

/** The backlog has its latest first, so those with new comments fit. */
function backlogRoom(backlog: readonly PlacedItem[], limit: number): number {
  const discussed = backlog.filter(({ changes }) => changes.some(({ code }) => code === "discussed"));
  return Math.min(limit, Math.max(BACKLOG_SHOWN, discussed.length));
}

type Frame = Pick<Briefing, "generated_at" | "sources" | "unreadable" | "charts" | "snoozed" | "warnings">;

export function compose(
  classifications: readonly Classification[],
  frame: Frame,
  limit: number,
  options: CacheOptions,
): Briefing {
  const { generated_at, sources, unreadable, charts, snoozed, warnings } = frame;
  const members = bySection((): PlacedItem[] => []);
  for (const { placedItems } of classifications) {
    placedItems.forEach((placed) => members[placed.section].push(placed));
  }
  members.stale = firstOf(members.stale, STALE_SHOWN, byUrgency);
  const byScore = (a: PlacedItem, b: PlacedItem): number => b.score - a.score || b.number - a.number;
  const best = Object.values(members).flatMap((each) => firstOf(each, UP_NEXT, byScore));
  const upNext = firstOf(best, UP_NEXT, byScore).filter(({ score }) => score > -Infinity);
  const pushed = new PushedSinceReview(options);
  const itemsOf = (all: PlacedItem[]): BriefItem[] =>
    all.map((placed) => itemOf(withReasons(placed), pushed));
  const up_next = itemsOf(upNext);
  const sections = bySection((section) => {
    const most = section === "backlog" && limit < Infinity ? backlogRoom(members.backlog, limit) : limit;
    return itemsOf(shownOf(members[section], most, upNext));
  });
  const counts = bySection((section) => members[section].length);
  const folded = classifications.flatMap((classification) => classification.folded);
  return {
    generated_at,
    headline: headlineOf(counts, sources, unreadable.length),
    sources,
    unreadable,
    warnings: [...warnings, ...pushed.finish()],
    up_next,
    sections,
    omitted: bySection((section) => counts[section] - sections[section].length),
    snoozed,
    bots: { items: folded.length, logins: [...new Set(folded.flatMap(({ bots }) => bots))].sort() },
    charts,
  };
}
