import { isSpeech } from "./entries.js";
import type { Entry } from "./model.js";

/** What maintainers commonly write to approve a review by comment. */
export const APPROVAL_WORDS: readonly string[] = [
  "ACK",
  "utACK",
  "tACK",
  "reACK",
  "re-ACK",
  "crACK",
  "LGTM",
  "/lgtm",
  "/approve",
  "r+",
];

/**
 * Whether an entry may be an approval. A sync uses it to choose what to check daily, so it errs on the
 * side of yes: a briefing also weighs who wrote the word, and for which commit.
 */
export function isApproval(entry: Entry, words: readonly string[]): boolean {
  if (entry.verdict === "approved") return true;
  if (!isSpeech(entry) || words.length === 0) return false;
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`(?<![a-z])(${escaped.join("|")})(?![a-z])`, "i").test(entry.body);
}
