// Finds a review's commits in the mirror's `code.git`.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { CodeError, findReview } from "@x/code";
import { bundleReader, CODE_DIRECTORY, loose, type Revisions } from "@x/format";
import { BriefingError } from "../errors.js";
import type { MirroredItem } from "../source/item.js";
import type { Mirror } from "../source/mirror.js";

const NO_REVISIONS: Revisions = { base: null, pushes: [], everyPushFromMs: Infinity, threads: new Map() };

export interface ReviewCode {
  /** The path of `code.git`. */
  dir: string;
  head: string;
  /** Commits of the base branch that do not have the review's own. */
  bases: string[];
  revisions: Revisions;
  /** The review's ref, if its forge has one. */
  ref: string | undefined;
}

export function codeDirOf({ dir }: Mirror): string | undefined {
  const path = join(dir, CODE_DIRECTORY);
  return existsSync(path) ? path : undefined;
}

export function lacksCommit(hash: string): BriefingError {
  return new BriefingError(
    "ERR_NO_CODE",
    `The mirrored code lacks the commit ${hash.slice(0, 12)}.`,
    "A sync with --code fetches it, if the forge still has it.",
  );
}

export function revisionsOf({ dir, normaliser }: Mirror, { key }: MirroredItem): Revisions {
  const read = bundleReader(dir, key);
  return normaliser.revisions?.(loose.record(read(key.kind.files[0])), read) ?? NO_REVISIONS;
}

/** Throws `ERR_NO_CODE` if the mirror lacks the code, or the review's head. */
export function reviewCode(mirror: Mirror, item: MirroredItem): ReviewCode {
  const dir = codeDirOf(mirror);
  if (dir === undefined) {
    const hint = 'Sync it with --code, or set "code = true" in the configuration file.';
    throw new BriefingError("ERR_NO_CODE", `The code of ${mirror.manifest.identity} is not mirrored.`, hint);
  }
  const revisions = revisionsOf(mirror, item);
  const ref = mirror.normaliser.layout.reviewRefs?.replace("*", String(item.key.number));
  const { head_sha: named, base_branch: baseBranch } = item.proposal ?? {};
  const found = findReview(dir, {
    head: named ?? ref ?? "",
    base: revisions.base,
    baseBranch,
    isOpen: item.state === "open",
  });
  if (!found) throw lacksCommit(named ?? "of its head");
  return { dir, ...found, revisions, ref };
}

/** Runs work on the code, and gives what git could not do as our own error. */
export function withGit<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof CodeError)) throw error;
    const hint =
      error.code === "ERR_LIMIT"
        ? "Look at it with git itself."
        : "forge-sync status --deep checks the repository.";
    throw new BriefingError("ERR_NO_CODE", `The mirrored code could not be read: ${error.message}`, hint);
  }
}

/** For an answer that can do without the code: it gives the error in place of throwing it. */
export function tryCode<T>(work: () => T): T | BriefingError {
  try {
    return withGit(work);
  } catch (error) {
    if (error instanceof BriefingError && error.code === "ERR_NO_CODE") return error;
    throw error;
  }
}
