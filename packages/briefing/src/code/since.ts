// What a review's author changed since an earlier head, which is named by a hash, by a time or by my last review.
import { branchPoint, changesSince, findCommits } from "@x/code";
import { isSpeech, type ChangedFile, type Entry } from "@x/format";
import { lastReviews } from "../activity/reviews.js";
import { writtenVerdictsOf } from "../activity/written-verdicts.js";
import { loginOf, msOf } from "../entries.js";
import { BriefingError } from "../errors.js";
import { findRelease, parseWhen } from "../releases.js";
import type { MirroredItem } from "../source/item.js";
import { loginsOf, type Mirror } from "../source/mirror.js";
import { headAt } from "./heads.js";
import { lacksCommit, reviewCode, withGit, type ReviewCode } from "./review-code.js";
import { diffOfCode } from "./whole-diff.js";

/** "100d" is a span of time. */
const HASH = /^(?!\d{1,5}d$)[\da-f]{4,64}$/i;

export interface Since {
  /** What the earlier head was named by. "word" is my last comment, where I gave no review. */
  by: "review" | "word" | "hash" | "time";
  /** The time that was asked for, or that of my review or comment. */
  at: string | null;
  /** The earlier head. Null if there is none, and the files are then those of the whole diff. */
  from: string | null;
  to: string;
  /** The forge did not record when `from` was pushed, so its commit's date was used. */
  estimated: boolean;
  /** `from` is no longer one of the branch's commits, as after a force push. */
  rewritten: boolean;
  /** How many files changed, also if only one was asked for. */
  changed_files: number;
  /** The branch now starts from another commit of its base. What that brought is left out. */
  rebased: boolean;
  /** The files in which the rebase had conflicts. Their patches show how those were resolved. */
  conflicts: string[];
}

type Start = Pick<Since, "by" | "at" | "estimated"> & { from: string | undefined };

/** What was pushed, if it changed no file of its own. It reads before "since your review". */
export function describeEmptyPush({ rebased, rewritten }: Since): string {
  if (rebased) return rewritten ? "only rebased" : "only its base was merged in";
  return rewritten ? "only its commits were rewritten" : "only commits without effect were pushed";
}

export function myLastReview(mirror: Mirror, item: MirroredItem): Entry | undefined {
  const mine = lastReviews(item, writtenVerdictsOf(item, mirror.conventions)).filter((review) =>
    mirror.me.includes(loginOf(review)),
  );
  return mine.toSorted((a, b) => msOf(a.at) - msOf(b.at)).at(-1);
}

function startAt(code: ReviewCode, item: MirroredItem, by: Since["by"], atMs: number): Start {
  const { hash: from, isGuess = false } = headAt(code, item, atMs);
  return { by, at: new Date(atMs).toISOString(), from, estimated: isGuess && from !== undefined };
}

function myStart(mirror: Mirror, code: ReviewCode, item: MirroredItem): Start {
  const me = loginsOf(mirror, "@me");
  const review = myLastReview(mirror, item);
  // A hash that was typed into a comment may be mistyped, and the time then tells.
  const isTyped = review?.type !== "review";
  const from = review?.sha && (isTyped ? findCommits(code.dir, [review.sha])[0] : review.sha);
  if (review && from) return { by: "review", at: review.at, from, estimated: false };
  const last = review ?? item.entries.findLast((entry) => isSpeech(entry) && me.includes(loginOf(entry)));
  const by = review ? "review" : "word";
  return last?.at
    ? startAt(code, item, by, msOf(last.at))
    : { by, at: null, from: undefined, estimated: false };
}

function timeOf(mirror: Mirror, text: string, nowMs: number | undefined): number {
  try {
    return parseWhen(mirror, text, nowMs);
  } catch (error) {
    if (!(error instanceof BriefingError)) throw error;
    throw new BriefingError(
      error.code,
      error.message,
      `${error.hint} A commit's hash will do too, or mine for your last review.`,
    );
  }
}

function startOf(mirror: Mirror, code: ReviewCode, item: MirroredItem, text: string, nowMs?: number): Start {
  if (text.toLowerCase() === "mine") return myStart(mirror, code, item);
  if (!HASH.test(text) || findRelease(mirror, text))
    return startAt(code, item, "time", timeOf(mirror, text, nowMs));
  const [from] = findCommits(code.dir, [text]);
  if (from !== undefined) return { by: "hash", at: null, from, estimated: false };
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    `The mirrored code has no commit ${text}, or more than one.`,
    "Give more of the hash, a span such as 3d, a date as YYYY-MM-DD, or mine for your last review.",
  );
}

/** `text` is "mine", a commit's hash, or a time. */
export function diffSince(
  mirror: Mirror,
  item: MirroredItem,
  text: string,
  nowMs?: number,
): { since: Since; files: ChangedFile[] } {
  return withGit(() => {
    const code = reviewCode(mirror, item);
    const { from: named, ...start } = startOf(mirror, code, item, text.trim(), nowMs);
    const since = {
      ...start,
      from: null,
      to: code.head,
      rewritten: false,
      changed_files: 0,
      rebased: false,
      conflicts: [],
    };
    if (named === undefined) {
      const files = diffOfCode(code);
      return { since: { ...since, changed_files: files.length }, files };
    }
    if (named === code.head) return { since: { ...since, from: named }, files: [] };
    const [from] = findCommits(code.dir, [named]);
    if (from === undefined) throw lacksCommit(named);
    const { files, ...rest } = changesSince(code.dir, from, code.head, code.bases);
    const rewritten = branchPoint(code.dir, code.head, [from]) !== from;
    return { since: { ...since, from, rewritten, changed_files: files.length, ...rest }, files };
  });
}
