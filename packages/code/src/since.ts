// What a branch's author changed between two of its heads, without what came with a newer base.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { branchPoint, checkHashes, diffTrees, type FileChange } from "./diff.js";
import { CodeError } from "./errors.js";
import { FULL_HASH, lastWords, read, tryRead } from "./git.js";

export interface Interdiff {
  files: FileChange[];
  /** Whether the branch now starts from another commit of its base, after a rebase or a merge. */
  rebased: boolean;
  /** The files in which the earlier head conflicts with that commit. Their patches show how that was resolved. */
  conflicts: string[];
}

const IDENTITY = {
  GIT_AUTHOR_NAME: "-",
  GIT_AUTHOR_EMAIL: "-",
  GIT_COMMITTER_NAME: "-",
  GIT_COMMITTER_EMAIL: "-",
};
const NO_CONFIGURATION = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };

/** A merge writes objects, and runs the programs that a repository's configuration names. So it gets a repository of its own. */
function inScratch<T>(dir: string, isSha256: boolean, work: (scratch: string) => T): T {
  const scratch = mkdtempSync(join(tmpdir(), "forge-sync-merge-"));
  try {
    for (const name of ["refs", "objects/info"]) mkdirSync(join(scratch, name), { recursive: true });
    writeFileSync(join(scratch, "HEAD"), "ref: refs/heads/none\n");
    writeFileSync(join(scratch, "objects/info/alternates"), `${dir}/objects\n`);
    const format = isSha256 ? "repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n" : "";
    writeFileSync(join(scratch, "config"), `[core]\nbare = true\n${format}`);
    return work(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/**
 * Carries the `earlier` head over to where `head` starts, as a rebase would, and compares the result with `head`.
 * `bases` are commits of the base branch, of which the newest counts.
 */
export function changesSince(
  path: string,
  earlier: string,
  head: string,
  bases: readonly string[],
): Interdiff {
  checkHashes(earlier, head);
  const dir = resolve(path);
  const [oldStart, newStart] = [earlier, head].map((each) => branchPoint(dir, each, bases));
  if (!oldStart || !newStart || oldStart === newStart)
    return { files: diffTrees(dir, earlier, head), rebased: false, conflicts: [] };
  return inScratch(dir, head.length === 64, (scratch) => {
    const options = { env: { ...IDENTITY, ...NO_CONFIGURATION } };
    // With the old start as its parent, this commit makes that the base of the merge, even if the branch moved backwards.
    const onto = read(
      scratch,
      ["commit-tree", "-p", oldStart, "-m", "base", `${newStart}^{tree}`],
      options,
    ).trim();
    // Git labels the two sides of a conflict with the names that it is given.
    const sides = { base: onto, earlier };
    for (const [name, hash] of Object.entries(sides)) writeFileSync(join(scratch, "refs", name), `${hash}\n`);
    const merged = tryRead(
      scratch,
      ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ...Object.keys(sides)],
      options,
    );
    const [tree = "", ...conflicts] = merged.stdout.split("\0").filter(Boolean);
    if (FULL_HASH.test(tree)) {
      const files = diffTrees(scratch, tree, head, options);
      // A conflict over a deleted or a binary file leaves no marks, so choosing the side that git chose shows no change.
      for (const from of [newStart, earlier]) {
        const shown = new Set(files.flatMap(({ path, previous_path }) => [path, previous_path]));
        const hidden = conflicts.filter((file) => !shown.has(file));
        if (hidden.length > 0) files.push(...diffTrees(scratch, from, head, options, hidden));
      }
      return { files, rebased: true, conflicts };
    }
    const isOld = merged.stderr.startsWith("usage:");
    throw new CodeError(
      "ERR_GIT",
      isOld
        ? "Comparing across a rebase needs git 2.38 or later."
        : `git merge-tree failed: ${lastWords(merged.stderr)}`,
    );
  });
}
