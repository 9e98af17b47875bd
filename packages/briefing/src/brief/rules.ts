// The rule of each section: which reasons an item has for being in it.
import type { Activity } from "../activity/activity.js";
import type { Vote, Votes } from "../activity/merge-state.js";
import type { Reason } from "../activity/reason.js";
import { WAITS_MS, type PendingRequest } from "../activity/request.js";
import { nameOf } from "../entries.js";
import { DAY_MS, names } from "../words.js";

const STALE_AFTER_MS = 7 * DAY_MS;
const STALE_UNTIL_MS = 60 * DAY_MS;
/** An item counts as alive for so long after a person last wrote or pushed. */
export const ALIVE_MS = 30 * DAY_MS;
export const NONE: readonly never[] = [];

/** A review is owed until it is given, and a thread until it is answered there. */
const OUTLAST_A_COMMENT = new Set(["review_requested", "unresolved_thread"]);

export function isFor(me: readonly string[], activity: Activity, request: PendingRequest): boolean {
  if (!me.includes(request.to) || me.includes(request.by)) return false;
  if (OUTLAST_A_COMMENT.has(request.code) || request.inThread) return true;
  // The user may have answered under another login, or for their team.
  const others = me.filter((login) => login !== request.to || request.code !== "mentioned");
  return !activity.participants.some(
    ({ login, lastMs }) => lastMs > request.at && others.includes(login.toLowerCase()),
  );
}

/** A reason without a date cannot be called old. */
export function isLive({ at }: { at: number }, nowMs: number): boolean {
  return at === 0 || nowMs - at <= WAITS_MS;
}

/** Nobody has asked for an answer to these, so they end when their item goes stale. */
const IMPLIED = new Set(["pushed_since_review", "replied"]);

/**
 * Whether a request is the user's turn, and not yet their backlog. It does not grow old while it is later than
 * `readMs`, up to which they have read its item, so that a holiday hides nothing.
 */
export function isDue(
  request: Reason & Pick<PendingRequest, "inThread">,
  { activeMs }: Activity,
  nowMs: number,
  readMs: number,
): boolean {
  const hasLapsed = IMPLIED.has(request.code) && !request.inThread && nowMs - activeMs > STALE_AFTER_MS;
  return request.at > readMs || (isLive(request, nowMs) && !hasLapsed);
}

export interface Decision {
  /** Whether a maintainer has approved the current head, or objected to it. */
  isReviewed: boolean;
  ready: readonly Reason[];
  objections: readonly Reason[];
}

export const UNDECIDED: Decision = { isReviewed: false, ready: NONE, objections: NONE };

function reasonOf({ at, file, quote }: Vote, code: string, text: string): Reason {
  return { code, text, at, file, quote };
}

/** What the approvals and objections on a pull or merge request come to. */
export function decide(votes: Votes, activity: Activity, maintainers: ReadonlySet<string>): Decision {
  const counts = (vote: Vote): boolean => vote.counts ?? maintainers.has(vote.by.toLowerCase());
  const approvals = votes.approvals.filter(counts).sort((a, b) => a.at - b.at);
  const [first, last] = [approvals[0], approvals.at(-1)];
  // Who approves after an objection has seen it. A thread is an objection only after an approval.
  const objections = votes.objections.filter(
    (vote) => counts(vote) && (first ? vote.at >= first.at : !vote.thread),
  );
  const decision = {
    isReviewed:
      first !== undefined ||
      objections.some(({ by, at }) => by !== activity.author && at >= (activity.unreviewedMs ?? 0)),
    objections: objections.map((vote) =>
      reasonOf(vote, "objection", `${vote.thread ? "new thread" : "objection"} from ${vote.by}`),
    ),
  };
  if (!last || !votes.green || objections.length > 0) return { ...decision, ready: NONE };
  const { hasChecks, isMergeKnown } = votes.green;
  const text = `approved by ${names(approvals.map(({ by }) => by))}, ${hasChecks ? "checks passed" : "no checks"}`;
  const ready = isMergeKnown
    ? reasonOf(last, "ready", text)
    : reasonOf(last, "approved", `${text}, mergeability unknown`);
  return { ...decision, ready: [ready] };
}

export function needsReview({ unreviewedMs, createdMs, role }: Activity, isMine: boolean): readonly Reason[] {
  if (unreviewedMs === undefined || role === "bot") return NONE;
  const text = unreviewedMs > createdMs ? "no review of the latest changes" : "no review yet";
  return [{ code: "needs_review", text: isMine ? `yours, ${text}` : text, at: unreviewedMs }];
}

export function unanswered(activity: Activity, insiders: ReadonlySet<string>): readonly Reason[] {
  const { author, role, participants, maybeAnswered } = activity;
  if (maybeAnswered || role !== undefined || insiders.has(author?.toLowerCase() ?? "")) return NONE;
  const isAnswered = participants.some(
    (each) => each.role === "maintainer" || (each.role !== "bot" && insiders.has(each.login.toLowerCase())),
  );
  if (isAnswered) return NONE;
  return [{ code: "unanswered", text: `no reply to ${author ?? nameOf(null)}`, at: activity.createdMs }];
}

/** A draft, or a change that has no reviewer, waits for nobody but its author. */
export function ownWork({ draft, lacksReviewer, activeMs }: Activity, nowMs: number): readonly Reason[] {
  if (draft && isLive({ at: activeMs }, nowMs)) return [{ code: "draft", text: "your draft", at: activeMs }];
  if (!lacksReviewer || nowMs - activeMs > ALIVE_MS) return NONE;
  return [{ code: "no_reviewer", text: "yours, and nobody is asked", at: activeMs }];
}

/** People come back to a change that they have just worked on, even if nobody has asked them to. */
export function inProgress({ role, activeMs }: Activity, isMine: boolean, nowMs: number): readonly Reason[] {
  if (role === "bot" || nowMs - activeMs >= STALE_AFTER_MS) return NONE;
  return [
    {
      code: "in_progress",
      text: isMine ? "yours, in progress" : "in progress, and you took part",
      at: activeMs,
    },
  ];
}

/** What has been quiet for over two months is not forgotten but dropped, and naming it daily helps nobody. */
export function stale({ role, activeMs }: Activity, nowMs: number): readonly Reason[] {
  const quietMs = nowMs - activeMs;
  if (role === "bot" || quietMs < STALE_AFTER_MS || quietMs > STALE_UNTIL_MS) return NONE;
  return [{ code: "stale", text: "no activity", at: activeMs }];
}
