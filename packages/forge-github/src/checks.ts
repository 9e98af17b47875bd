import { statusOf } from "@x/forge-http";
import { codeOf, field, textField, type Watch } from "@x/mirror";
import type { BundleReader } from "./bundle-reader.js";

const FAILURES = ["failure", "timed_out", "cancelled", "action_required", "startup_failure"];
/** Checks appear a moment after the push that starts them. */
const CHECKS_APPEAR_WITHIN_MS = 5 * 60_000;
const DAY_MS = 24 * 3_600_000;

/** The check runs of a pull request's head, or undefined if GitHub will not show them. */
export async function fetchChecks(reader: BundleReader, pull: unknown): Promise<unknown[] | undefined> {
  const sha = textField(pull, "head", "sha") ?? "";
  if (!/^[\da-f]{7,64}$/.test(sha)) return undefined;
  try {
    return await reader.list("check-runs.json", `/commits/${sha}/check-runs`, (data) =>
      field(data, "check_runs"),
    );
  } catch (error) {
    // The head of an old pull request may be lost, and a fine-grained token may not cover checks.
    if (codeOf(error) === "ERR_ITEM_MISSING" || [403, 422].includes(statusOf(error) ?? 0)) return undefined;
    throw error;
  }
}

function latest(runs: unknown[], key: string, fallback: string): string {
  return runs
    .map((run) => textField(run, key) ?? fallback)
    .reduce((a, b) => (Date.parse(a) > Date.parse(b) ? a : b));
}

/** Whether these checks may yet change, which would not move the pull request's `updated_at`. */
export function watchOf(runs: unknown[], pull: unknown, now: number): Watch | undefined {
  const updatedAt = textField(pull, "updated_at") ?? "";
  const unfinished = runs.filter((run) => field(run, "status") !== "completed");
  if (unfinished.length > 0)
    return { reason: "unfinished", since: latest(unfinished, "started_at", updatedAt) };
  const failed = runs.filter((run) => FAILURES.includes(textField(run, "conclusion") ?? ""));
  if (failed.length > 0) return { reason: "failed", since: latest(failed, "completed_at", updatedAt) };
  const expected = runs.length === 0 && now - Date.parse(updatedAt) < CHECKS_APPEAR_WITHIN_MS;
  return expected && field(pull, "state") === "open" ? { reason: "unfinished", since: updatedAt } : undefined;
}

/** GitHub works out mergeability only once it is asked. For a fresh approval, the answer is worth a second look. */
export function watchForVerdict(pull: unknown, reviews: unknown[], now: number): Watch | undefined {
  const since = textField(pull, "updated_at") ?? "";
  const pending = field(pull, "state") === "open" && field(pull, "mergeable") === null;
  const approved = reviews.some((review) => field(review, "state") === "APPROVED");
  return pending && approved && now - Date.parse(since) < DAY_MS
    ? { reason: "unfinished", since }
    : undefined;
}
