// A check, a conflict or an edited code comment moves no item's `updated_at`, so reviews are watched for them.
import { field, isApproval, textField, type Check, type Item, type Watch } from "@x/format";
import { DAY_MS } from "../time.js";

/** Checks appear a moment after the push that starts them. */
const CHECKS_APPEAR_WITHIN_MS = 5 * 60_000;

/** Watches a review whose checks may yet change. `review` is its JSON, with `updated_at` and `state`. */
export function watchForChecks(checks: readonly Check[], review: unknown, now: number): Watch | undefined {
  const updatedAt = textField(review, "updated_at") ?? "";
  const latest = (state: Check["state"]): string | undefined =>
    checks
      .flatMap((check) => (check.state === state ? (check.at?.replace(".000", "") ?? updatedAt) : []))
      .sort()
      .at(-1);
  const [pending, failed] = [latest("pending"), latest("failed")];
  if (pending) return { reason: "unfinished", since: pending };
  if (failed) return { reason: "failed", since: failed };
  const mayAppear = checks.length === 0 && now - Date.parse(updatedAt) < CHECKS_APPEAR_WITHIN_MS;
  return mayAppear && field(review, "state") === "open"
    ? { reason: "unfinished", since: updatedAt }
    : undefined;
}

/** When a watch runs out: that of a failure after a day, and a closed item's after 30. */
export function expiryOf({ reason, since }: Watch, isOpen: boolean): number {
  if (isOpen && reason !== "failed") return Infinity;
  return Date.parse(since) + (reason === "failed" ? 1 : 30) * DAY_MS;
}

/** Watches a review that a briefing could call ready. A late check or a conflict would end that without a sign. */
export function watchIfApproved(item: Item, words: readonly string[]): Watch | undefined {
  const { draft, proposal, entries, author } = item;
  const isBlocked =
    proposal?.merge === "conflicts" || proposal?.checks?.some(({ state }) => state === "failed");
  const isApproved = entries.some(
    (entry) => entry.author?.login !== author?.login && isApproval(entry, words),
  );
  return isApproved && !draft && !isBlocked
    ? { reason: "approved", since: item.updated_at ?? "" }
    : undefined;
}
