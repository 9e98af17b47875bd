// Finds a thread's line in a review's diff, in the terms that the forges' APIs ask for.
import { diffCommits, type FileChange } from "@x/code";
import { codeOf, numberedLines, type DiffLine, type Thread } from "@x/format";
import type { ReviewCode } from "../review-code.js";

type Lines = Pick<DiffLine, "oldLine" | "newLine">;

function linesIn(patch: string, side: DiffLine["side"], number: number): Lines | undefined {
  const found = numberedLines(patch).find((line) => line[side] === number);
  return found && { oldLine: found.old ?? undefined, newLine: found.new ?? undefined };
}

/** Gives a function that is undefined for a thread that cannot stand on its line. */
export function lineFinder(
  codeDir: string,
  code: ReviewCode,
  takesAnyLine: boolean,
): (thread: Thread) => DiffLine | undefined {
  let diff: FileChange[] | undefined;
  function readDiff(): FileChange[] {
    try {
      return diffCommits(codeDir, code.start, code.head);
    } catch (error) {
      // No forge shows a diff that is too large for git here either.
      if (codeOf(error) !== "ERR_LIMIT") throw error;
      return [];
    }
  }
  return (thread) => {
    const { path, line, side = "new" } = thread;
    if (path === null || line === null || code.lineOf(thread) === undefined) return undefined;
    const file = (diff ??= readDiff()).find((each) => each.path === path);
    const alone = { oldLine: side === "old" ? line : undefined, newLine: side === "new" ? line : undefined };
    const lines = linesIn(file?.patch ?? "", side, line) ?? (takesAnyLine ? alone : undefined);
    return lines && { head: code.head, path, oldPath: file?.previous_path ?? path, side, ...lines };
  };
}
