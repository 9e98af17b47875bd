// The rule of each section: which reasons an item has for being in it.
import type { Activity } from "../activity/activity.js";
import type { Vote, Votes } from "../activity/merge-state.js";
import type { Reason } from "../activity/reason.js";
import type { PendingRequest } from "../activity/requests.js";
import { nameOf } from "../entries.js";
import { DAY_MS, names } from "../words.js";

const BACKLOG_AFTER_MS = 30 * DAY_MS;
const STALE_AFTER_MS = 7 * DAY_MS;
const STALE_UNTIL_MS = 60 * DAY_MS;
export const NONE: readonly never[] = [];

/** A review is owed until it is given, and a thread until it is answered there. */
const OUTLAST_A_COMMENT = new Set(["review_requested", "unresolved_thread"]);

export function isFor(me: readonly string[], activity: Activity, request: PendingRequest): boolean {
  if (!me.includes(request.to) || me.includes(request.by)) return false;
  if (OUTLAST_A_COMMENT.has(request.code)) return true;
  // The user may have answered under another login, or for their team.
  return !activity.participants.some(
    ({ login, lastMs }) => lastMs > request.at && me.includes(login.toLowerCase()),
  );
}

/** A reason without a date cannot be called old. */
export function isLive({ at }: { at: number }, nowMs: number): boolean {
  return at === 0 || nowMs - at <= BACKLOG_AFTER_MS;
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

export function unanswered(activity: Activity, maintainers: ReadonlySet<string>): readonly Reason[] {
  const { author, role, participants, maybeAnswered } = activity;
  if (maybeAnswered || role !== undefined || maintainers.has(author?.toLowerCase() ?? "")) return NONE;
  const isAnswered = participants.some(
    (each) =>
      each.role === "maintainer" || (each.role !== "bot" && maintainers.has(each.login.toLowerCase())),
  );
  if (isAnswered) return NONE;
  return [{ code: "unanswered", text: `no reply to ${author ?? nameOf(null)}`, at: activity.createdMs }];
}

/** A draft waits for nobody but its author, so it is their turn until it goes stale. */
export function ownDraft({ draft, activeMs }: Activity, nowMs: number): readonly Reason[] {
  if (!draft || nowMs - activeMs >= STALE_AFTER_MS) return NONE;
  return [{ code: "draft", text: "your draft", at: activeMs }];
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

/** What has been quiet for longer is not forgotten but given up, and naming it daily helps nobody. */
export function stale({ role, activeMs }: Activity, nowMs: number): readonly Reason[] {
  const quietMs = nowMs - activeMs;
  if (role === "bot" || quietMs < STALE_AFTER_MS || quietMs > STALE_UNTIL_MS) return NONE;
  return [{ code: "stale", text: "no activity", at: activeMs }];
}
