// Applies the rules to every item of a mirror, in one pass, and scores those that have a section.
import type { Todo } from "@x/format";
import { lastSeenMs } from "../activity/seen.js";
import { itemKey } from "../item-key.js";
import type { Activity, ItemReasons } from "../activity/activity.js";
import { activeDaysOf } from "../activity/involvement.js";
import type { Reason } from "../activity/reason.js";
import { isByBot, nameOf } from "../entries.js";
import { newsOf, type News } from "../read/changes.js";
import { groupTodos } from "../source/todos.js";
import { namedMaintainers } from "../source/mirror.js";
import { DAY_MS } from "../words.js";
import { OLD_REQUESTS, type Classification, type MirrorInput, type PlacedItem } from "./classification.js";
import { Habits } from "./habits.js";
import {
  ALIVE_MS,
  decide,
  inProgress,
  isDue,
  isFor,
  isLive,
  needsReview,
  NONE,
  ownWork,
  stale,
  unanswered,
  UNDECIDED,
} from "./rules.js";
import { score, type Signals } from "./score.js";
import type { Section } from "./types.js";
import { todoReasons, unmirroredTodos, vanished } from "./unmirrored.js";

/** An item goes into the first of these for which it has a reason. */
const PRECEDENCE = [
  "your_turn",
  "blocked",
  "ready",
  "backlog",
  "unanswered",
  "needs_review",
  "changed",
  "in_progress",
  "stale",
] as const satisfies Section[];

/** This section and those after it apply only for want of any other reason. */
const FIRST_FALLBACK = PRECEDENCE.indexOf("in_progress");

/** For each of `PRECEDENCE`. */
type SectionReasons = (readonly Reason[])[];

const BY_NAME = new Set(["review_requested", "mentioned", "assigned", "todo"]);
/** A project's past is full of mentions on closed items that nobody waits on. They count from so long before the first briefing. */
const CLOSED_MENTIONS_MS = 60 * DAY_MS;
/** "Close with comment" stores the comment a moment before it closes the item. */
const CLOSING_COMMENT_MS = 5000;
const NO_REASONS: ItemReasons = {};
const NOT_ASKED = { asked: NONE, bots: NONE };
const ASKED_LONG_AGO = { asked: OLD_REQUESTS, bots: NONE };

interface Context {
  input: MirrorInput;
  nowMs: number;
  maintainers: ReadonlySet<string>;
  /** The maintainers, and their colleagues with write access. */
  insiders: ReadonlySet<string>;
  /** Whether the user has been seen doing what only a maintainer can. */
  isMaintaining: boolean;
  reviewKinds: ReadonlySet<string>;
  /** Discussions, which are seldom closed and are nobody's task. They count only where they address the user. */
  sideKinds: ReadonlySet<string>;
}

/** One item as it relates to the user. */
interface Row {
  activity: Activity;
  position: number;
  isMine: boolean;
  /** Undefined if the user has no part in it. */
  myDays: number | undefined;
  todos: readonly Todo[];
  news: News;
}

/** What happens to a bot's own item is no news unless people talk about it. */
function foldBots(activity: Activity, news: News): News {
  const isBotsAlone =
    activity.role === "bot" &&
    news.reasons.length > 0 &&
    news.reasons.every(({ code }) => code !== "discussed");
  return isBotsAlone ? { ...news, reasons: [], bots: [activity.author ?? "", ...news.bots] } : news;
}

/** Up to when the user has read an item. Of one who never marks anything as read, nothing is known to be unread. */
function readUpToMs({ input: { unread } }: Context, activity: Activity): number {
  const seen = unread.acknowledgement?.items[itemKey(activity)];
  return seen ? lastSeenMs(seen) : (unread.acknowledgement?.floor_ms ?? Infinity);
}

/** Spares reading an item's requests. With several logins they must be read, since one can answer for another. */
function isAskedLongAgo(context: Context, { activity, todos }: Row): boolean {
  const [{ asked, state }, { mirror }] = [activity, context.input];
  if (!asked || mirror.me.length !== 1 || todos.length > 0 || state !== "open") return false;
  const position = asked.indexOf(mirror.me[0] ?? "");
  const at = Number(asked[position + 1]);
  return position >= 0 && !isLive({ at }, context.nowMs) && at <= readUpToMs(context, activity);
}

/** What people ask of the user, and the names of the bots that ask something. */
function requestsOf(
  { input, nowMs }: Context,
  { activity, todos }: Row,
  { requests = [] }: ItemReasons,
): { asked: readonly Reason[]; bots: readonly string[] } {
  const { mirror, unread } = input;
  const dismissedMs = unread.acknowledgement?.dismissed?.[itemKey(activity)] ?? -1;
  const fromMs = Math.min(nowMs, unread.sinceMs) - CLOSED_MENTIONS_MS;
  const closedMs = activity.closedMs ?? activity.updatedMs;
  // One from before the closing counts only if that closing is not from before the first briefing.
  const isRecent = (at: number): boolean =>
    at >= fromMs && (at >= closedMs - CLOSING_COMMENT_MS || closedMs >= unread.sinceMs);
  const stands = ({ at }: Reason): boolean => activity.state === "open" || (at > dismissedMs && isRecent(at));
  const mine = requests.filter((request) => stands(request) && isFor(mirror.me, activity, request));
  return {
    asked: [...mine.filter(({ bot }) => !bot), ...todoReasons(mirror, todos)],
    bots: [
      ...mine.filter(({ bot }) => bot).map(({ by }) => by),
      ...todos.filter(isByBot).map(({ author }) => nameOf(author)),
    ],
  };
}

function sectionReasons(
  context: Context,
  row: Row,
  own: ItemReasons,
  asked: readonly Reason[],
): SectionReasons {
  const { input, nowMs, maintainers } = context;
  const { activity, isMine, myDays, news } = row;
  const readMs = asked.length > 0 ? readUpToMs(context, activity) : Infinity;
  const live: readonly Reason[] =
    asked.length > 0 ? asked.filter((reason) => isDue(reason, activity, nowMs, readMs)) : NONE;
  const old = asked.length > 0 ? asked.filter((reason) => !live.includes(reason)) : NONE;
  const yourTurn = live.length > 0 ? [...live, ...old] : NONE;
  const backlog = live.length > 0 ? NONE : old;
  if (context.sideKinds.has(activity.kind)) return [yourTurn];
  if (activity.state !== "open") return [yourTurn, NONE, NONE, backlog, NONE, NONE, news.reasons];
  const { isReviewed, ready, objections } = own.votes ? decide(own.votes, activity, maintainers) : UNDECIDED;
  const hadPart = myDays !== undefined || input.mirror.me.length === 0;
  const blocked = isMine ? [...(own.blockers ?? NONE), ...objections] : NONE;
  const isUnhindered = isMine && yourTurn.length === 0 && blocked.length === 0;
  const isMyReview = myDays !== undefined && context.reviewKinds.has(activity.kind);
  return [
    isUnhindered ? ownWork(activity, nowMs) : yourTurn,
    blocked,
    ready,
    backlog,
    unanswered(activity, context.insiders),
    isReviewed ? NONE : needsReview(activity, isMine),
    news.reasons,
    isMyReview ? inProgress(activity, isMine, nowMs) : NONE,
    hadPart && news.reasons.length === 0 ? stale(activity, nowMs) : NONE,
  ];
}

/** `joinRate` is 0 where it has to wait until all items are counted. */
function signalsOf(
  { nowMs, reviewKinds, isMaintaining }: Context,
  row: Row,
  { section, reasons, others }: PlacedItem,
): Signals {
  const { activity, isMine, myDays } = row;
  const daysSince = (ms: number): number => Math.max(0, nowMs - ms) / DAY_MS;
  const isAsked = section === "your_turn";
  const askedMs = isAsked
    ? Math.max(...reasons.filter(({ code }) => BY_NAME.has(code)).map(({ at }) => at))
    : -Infinity;
  return {
    quietDays: daysSince(Math.max(activity.activeMs, askedMs)),
    ageDays: daysSince(activity.createdMs),
    myDays: myDays ?? 0,
    joinRate: isAsked || myDays !== undefined ? 1 : 0,
    askedDays: daysSince(askedMs),
    isBackWithMe: isMine && (isAsked || section === "blocked"),
    canMerge:
      isMaintaining &&
      (section === "ready" || others.some(({ code }) => code === "ready" || code === "approved")),
    isReview: activity.state === "open" && reviewKinds.has(activity.kind),
    isDraft: activity.draft === true,
  };
}

/** There is nothing to do about what is closed, and the backlog has had its chance unless it comes to life. */
function mayBeNext({ section }: PlacedItem, { state, activeMs }: Activity, nowMs: number): boolean {
  return (
    section === "your_turn" || (state === "open" && (section !== "backlog" || nowMs - activeMs <= ALIVE_MS))
  );
}

function place(
  input: MirrorInput,
  row: Row,
  found: SectionReasons,
  lookedMs: number,
): PlacedItem | undefined {
  const first = found.findIndex((reasons) => reasons.length > 0);
  if (first < 0) return undefined;
  const section = PRECEDENCE[first] as Section;
  const reasons = found[first] as PlacedItem["reasons"];
  const { activity, news } = row;
  let others: readonly Reason[] = NONE;
  for (let at = first + 1; at < FIRST_FALLBACK; at++) {
    if (found[at]?.length) others = others.concat(found[at] ?? NONE);
  }
  return {
    input,
    kind: activity.kind,
    number: activity.number,
    row: row.position,
    section,
    reasons,
    others,
    changes: news.reasons,
    speakers: news.speakers,
    unknown: activity.unknown ?? NONE,
    fresh: news.reasons.length > 0 || reasons.some((reason) => reason.at >= lookedMs),
    activeMs: activity.activeMs,
    score: -Infinity,
  };
}

/** `visit` is called for each issue and review, so that the caller needs no pass of its own. */
export function classify(
  input: MirrorInput,
  nowMs: number,
  visit: (activity: Activity) => void,
): Classification {
  const { mirror, baseline } = input;
  const { me } = mirror;
  const { kinds } = mirror.normaliser.layout;
  const maintainers = new Set([...namedMaintainers(mirror), ...input.seenMaintainers]);
  const context: Context = {
    input,
    nowMs,
    maintainers,
    insiders: new Set([...maintainers, ...input.seenColleagues]),
    isMaintaining: me.some((login) => input.seenMaintainers.includes(login)),
    reviewKinds: new Set(kinds.filter(({ isReview }) => isReview).map(({ name }) => name)),
    sideKinds: new Set(kinds.filter(({ openList }) => openList === undefined).map(({ name }) => name)),
  };
  const { acknowledgement } = baseline;
  const lookedMs = acknowledgement ? Date.parse(acknowledgement.acknowledged_at) : baseline.sinceMs;
  const todosByItem = groupTodos(input.todos);
  const habits = new Habits();
  const { placedItems, folded }: Classification = { placedItems: [], folded: [] };
  const waiting: { placed: PlacedItem; author: string | null; signals: Signals }[] = [];

  const classifyItem = (activity: Activity, position: number): void => {
    const todos = (todosByItem.size > 0 && todosByItem.get(itemKey(activity))) || NONE;
    if (todos.length > 0) todosByItem.delete(itemKey(activity));
    const row: Row = {
      activity,
      position,
      isMine: me.includes(activity.author?.toLowerCase() ?? ""),
      myDays: activeDaysOf(activity.involved, me, nowMs),
      todos,
      news: foldBots(activity, newsOf(mirror, activity, baseline)),
    };
    const isTask = !context.sideKinds.has(activity.kind);
    if (isTask) visit(activity);
    if (isTask && !row.isMine) habits.count(activity.author, row.myDays !== undefined);

    const isOld = isAskedLongAgo(context, row);
    const isAsked = !isOld && (todos.length > 0 || me.some((login) => activity.asked?.includes(login)));
    const mayBeBlocked = row.isMine && activity.state === "open" && context.reviewKinds.has(activity.kind);
    const own = isAsked || mayBeBlocked || activity.hasVotes ? input.reasons(row.position) : NO_REASONS;
    const { asked, bots } = isAsked ? requestsOf(context, row, own) : isOld ? ASKED_LONG_AGO : NOT_ASKED;
    const placed = place(input, row, sectionReasons(context, row, own, asked), lookedMs);
    if (placed) placedItems.push(placed);
    if (placed && mayBeNext(placed, activity, nowMs)) {
      const signals = signalsOf(context, row, placed);
      if (signals.joinRate > 0) placed.score = score(signals);
      else waiting.push({ placed, author: activity.author, signals });
    }
    const isLeftToBots =
      isTask && (!placed || placed.section === "in_progress" || placed.section === "stale");
    if (isLeftToBots && bots.length + row.news.bots.length > 0)
      folded.push({ bots: [...row.news.bots, ...bots], row: position });
  };
  let position = 0;
  for (const activity of input.activities) classifyItem(activity, position++);
  waiting.forEach(({ placed, author, signals }) => {
    signals.joinRate = habits.joinRate(author);
    placed.score = score(signals);
  });

  const unmirrored = unmirroredTodos(input, todosByItem, nowMs);
  return {
    placedItems: [...placedItems, ...unmirrored.placedItems, ...vanished(input, todosByItem)],
    folded: [...folded, ...unmirrored.folded],
  };
}
