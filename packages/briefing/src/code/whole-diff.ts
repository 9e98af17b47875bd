// A review's whole diff: the forge's own where that is complete, and otherwise the one that the code gives.
import { branchPoint, diffCommits } from "@x/code";
import type { ChangedFile } from "@x/format";
import { BriefingError } from "../errors.js";
import { diffFiles, loadDiff, type MirroredItem } from "../source/item.js";
import type { Mirror } from "../source/mirror.js";
import { lacksCommit, reviewCode, tryCode, type ReviewCode } from "./review-code.js";

export interface WholeDiff {
  files: ChangedFile[] | null;
  /** The bundle's files whose gaps the code has made up for. */
  mended: string[];
  /** Why the code could not give what the forge left out, and what to do about it. */
  codeGap?: string;
}

export function diffOfCode({ dir, head, bases, revisions }: ReviewCode): ChangedFile[] {
  const start = branchPoint(dir, head, bases);
  if (start === undefined) throw lacksCommit(revisions.base ?? "from which it starts");
  return diffCommits(dir, start, head);
}

export function wholeDiff(mirror: Mirror, item: MirroredItem): WholeDiff {
  const stored = loadDiff(mirror, item);
  const incomplete = diffFiles(mirror).filter((file) => file in item.incomplete);
  const isWhole = !!stored?.length && incomplete.length === 0 && stored.every(({ patch }) => patch !== null);
  if (isWhole) return { files: stored, mended: [] };
  const files = tryCode(() => diffOfCode(reviewCode(mirror, item)));
  if (files instanceof BriefingError)
    return { files: stored, mended: [], codeGap: `${files.message} ${files.hint}` };
  // After a merge, a forge may name a base that already has the head. Its own list then says more.
  return files.length === 0 && stored?.length ? { files: stored, mended: [] } : { files, mended: incomplete };
}
