import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { TransactionError } from "../errors.js";
import { headRef } from "../git/branch.js";
import type { RepositoryInfo } from "../git/repository-info.js";
import { runGit } from "../git/run.js";

/** A work tree, and the git directory that holds its index. */
export interface Checkout {
  cwd: string;
  gitDir: string;
}

/** The work tree in which a branch is checked out, if there is one. */
export async function findCheckout(repo: RepositoryInfo, ref: string): Promise<Checkout | undefined> {
  if (repo.workTree !== undefined && headRef(repo) === ref) return repo;
  const hasLinkedTrees = existsSync(join(repo.commonDir, "worktrees"));
  if (!hasLinkedTrees && (repo.bare || repo.workTree !== undefined)) return undefined;

  const lines = (await runGit(repo, ["worktree", "list", "--porcelain"]))
    .split("\n\n")
    .map((record) => record.split("\n"))
    .find(
      (record) => record.includes(`branch ${ref}`) && !record.some((line) => line.startsWith("prunable")),
    );
  const cwd = lines?.[0]?.slice("worktree ".length);
  if (cwd === undefined) return undefined;
  const link = join(cwd, ".git");
  if (existsSync(link)) {
    const gitDir = await runGit({ cwd, gitDir: link }, ["rev-parse", "--absolute-git-dir"]);
    return { cwd, gitDir: gitDir.slice(0, -1) };
  }
  throw new TransactionError(
    "local_changes",
    `${ref} is checked out in a work tree that cannot be found from here.`,
    "Open the work tree's directory instead.",
  );
}

/** "a/b/c" gives "a", "a/b" and "a/b/c". */
export function prefixes(path: string): string[] {
  return path.split("/").map((_, depth, names) => names.slice(0, depth + 1).join("/"));
}

/** What lies on disk at `path`, or where one of its directories would go. */
export function obstacle(root: string, path: string): string | undefined {
  for (const prefix of prefixes(path)) {
    const stats = lstatSync(join(root, prefix), { throwIfNoEntry: false });
    if (!stats) break;
    if (prefix === path || !stats.isDirectory()) return prefix;
  }
  return undefined;
}
