// A check, a conflict or an edited code comment moves no item's `updated_at`, so reviews are watched for them.
import { isApproval } from "../approval.js";
import type { Hint } from "../forge.js";
import type { SyncMeta, Watch } from "../format/bundle.js";
import { bundlePath, type ItemKey, type Kind } from "../format/layout.js";
import { field, textField } from "../fields.js";
import type { Check, Item } from "../model.js";
import { DAY_MS, HOUR_MS } from "../time.js";
import type { OpenItem } from "./job.js";

/** A little less than a day, so that a sync which runs once a day is never just too early. */
const DAILY_MS = 22 * HOUR_MS;
/** An old watch is polled again after this share of its age. */
const REST_SHARE = 1 / 8;

/** Checks appear a moment after the push that starts them. */
const CHECKS_APPEAR_WITHIN_MS = 5 * 60_000;

/** An item with a watch or a gap. */
export interface Watched extends ItemKey {
  meta: SyncMeta;
  isOpen: boolean;
  polledAt: number;
}

export interface Recheck extends ItemKey {
  hints: Hint[];
  poll: boolean;
}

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

/** Gives the watch unless it has run out: a failure after a day, and a closed item's after 30. */
export function unlessExpired(watch: Watch | undefined, isOpen: boolean, now: number): Watch | undefined {
  if (!watch || (isOpen && watch.reason !== "failed")) return watch;
  return now - Date.parse(watch.since) < (watch.reason === "failed" ? 1 : 30) * DAY_MS ? watch : undefined;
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

function isPollDue({ meta: { watch }, isOpen, polledAt }: Watched, now: number): boolean {
  if (!watch) return false;
  if (watch.reason === "approved") return now - polledAt >= DAILY_MS;
  // A watch that has run out gets a last look, since its check may have moved before it did.
  if (!unlessExpired(watch, isOpen, now)) return true;
  const age = now - Date.parse(watch.since);
  return age < (watch.reason === "unfinished" ? DAY_MS : HOUR_MS) || now - polledAt >= age * REST_SHARE;
}

/** The items that a hint points at, then those that are due a poll. The longest unpolled come first, so that a small quota reaches all. */
export function planRechecks(
  hints: readonly Hint[],
  open: readonly OpenItem[],
  watched: readonly Watched[],
  kinds: readonly Kind[],
  now: number,
): Recheck[] {
  const rechecks = new Map<string, Recheck>();
  function recheckOf({ kind, number }: ItemKey): Recheck {
    const recheck = rechecks.get(bundlePath({ kind, number })) ?? { kind, number, hints: [], poll: false };
    rechecks.set(bundlePath(recheck), recheck);
    return recheck;
  }

  const byHead = new Map<string | null | undefined, ItemKey[]>();
  const heads = [
    ...open.map((item) => [item.indexRow.head_sha, item] as const),
    ...watched.filter(({ isOpen }) => !isOpen).map((item) => [item.meta.watch?.sha, item] as const),
  ];
  for (const [head, key] of hints.length > 0 ? heads : []) {
    if (head) byHead.set(head, [...(byHead.get(head) ?? []), key]);
  }
  for (const hint of hints) {
    const { number, headSha } = hint;
    const named = kinds.filter(({ name, isReview }) => (hint.kind ? name === hint.kind : isReview));
    const keys = number === undefined ? (byHead.get(headSha) ?? []) : named.map((kind) => ({ kind, number }));
    for (const key of keys) recheckOf(key).hints.push(hint);
  }
  const due = watched.filter((item) => isPollDue(item, now)).sort((a, b) => a.polledAt - b.polledAt);
  for (const item of due) recheckOf(item).poll = true;
  return [...rechecks.values()];
}
