// What each reason asks of the user, in the few words that begin a row.
import type { Reason } from "../activity/reason.js";

const WANTED = new Map(
  Object.entries({
    review_requested: "Review",
    pushed_since_review: "Review again",
    mentioned: "Answer",
    assigned: "Take it on",
    unresolved_thread: "Answer or resolve",
    replied: "Answer",
    todo: "Follow up",
    draft: "Finish",
    no_reviewer: "Find a reviewer",
    checks_failing: "Fix the checks",
    conflicts: "Resolve the conflicts",
    changes_requested: "Make the changes",
    waiting_on_author: "Update",
    objection: "Meet the objection",
    ready: "Merge",
    approved: "Merge",
    needs_review: "Review",
    unanswered: "Answer",
    stale: "Revive or close",
  }),
);

/** Null where the row only informs. */
export function wantedOf(
  reasons: readonly [Reason, ...Reason[]],
  isMine: boolean,
  isReview: boolean,
): string | null {
  const [{ code }] = reasons;
  // Many projects choose a reviewer by assigning them, often with an order that mentions them.
  if (isReview && !isMine && reasons.some((reason) => reason.code === "assigned")) return "Review";
  return code === "needs_review" && isMine ? null : (WANTED.get(code) ?? null);
}
