// Where a review stands in the mirrored code, and which of its threads still fit their lines.
import { branchPoint, findReview, readFileAt } from "@x/code";
import type { Thread } from "@x/format";
import type { SourceItem } from "./source.js";

export interface ReviewCode {
  head: string;
  /** Where it branched off. */
  start: string;
  /** The text of a thread's line in the review's last diff. Undefined if the thread was written on other code. */
  lineOf(thread: Thread): string | undefined;
}

/** Undefined if the code lacks the review's head or its base. */
export function reviewCode(dir: string, { proposal, revisions, state }: SourceItem): ReviewCode | undefined {
  const names = {
    head: proposal?.head_sha ?? "",
    base: revisions?.base ?? null,
    baseBranch: proposal?.base_branch,
    isOpen: state === "open",
  };
  const found = findReview(dir, names);
  const start = found && branchPoint(dir, found.head, found.bases);
  if (!found || !start) return undefined;
  const files = new Map<string, string[] | undefined>();
  return {
    head: found.head,
    start,
    lineOf({ path, line, side, outdated, hunk }) {
      if (path === null || line === null || outdated) return undefined;
      const commit = side === "old" ? start : found.head;
      const key = `${commit}:${path}`;
      if (!files.has(key)) files.set(key, readFileAt(dir, commit, path)?.split("\n"));
      const text = files.get(key)?.[line - 1];
      const written =
        hunk
          ?.split("\n")
          .findLast((each) => /^[ +-]/.test(each))
          ?.slice(1) ?? text;
      return text?.trimEnd() === written?.trimEnd() ? text : undefined;
    },
  };
}
