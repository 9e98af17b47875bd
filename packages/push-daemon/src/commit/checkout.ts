import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { TransactionError } from "../errors.js";
import { headRef } from "../git/branch.js";
import type { GitContext, GitResult } from "../git/environment.js";
import type { RepositoryInfo } from "../git/repository-info.js";
import { runGit, tryGit } from "../git/run.js";
import type { Change } from "./tree.js";

/** The work tree in which a branch is checked out, if there is one. */
export async function findCheckout(repo: RepositoryInfo, ref: string): Promise<GitContext | undefined> {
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
  if (existsSync(join(cwd, ".git"))) return { cwd, gitDir: join(cwd, ".git") };
  throw new TransactionError(
    "local_changes",
    `${ref} is checked out in a work tree that cannot be found from here. Open the work tree's directory instead.`,
  );
}

/** "a/b/c" gives "a", "a/b" and "a/b/c". */
function prefixes(path: string): string[] {
  return path.split("/").map((_, depth, names) => names.slice(0, depth + 1).join("/"));
}

/** What lies on disk at `path`, or where one of its directories would go. */
function obstacle(root: string, path: string): string | undefined {
  for (const prefix of prefixes(path)) {
    const stats = lstatSync(join(root, prefix), { throwIfNoEntry: false });
    if (!stats) break;
    if (prefix === path || !stats.isDirectory()) return prefix;
  }
  return undefined;
}

function refusal(detail: string): TransactionError {
  return new TransactionError("local_changes", `Nothing was committed, to protect the work tree: ${detail}`);
}

/** Git itself protects edits and untracked files, but overwrites ignored files without a word. */
async function protectIgnoredFiles(checkout: GitContext, changes: Change[]): Promise<void> {
  const added = changes.filter((change) => change.kind === "added");
  const obstacles = new Set(added.flatMap((change) => obstacle(checkout.cwd, change.path) ?? []));
  if (obstacles.size === 0) return;
  const untracked = (await runGit(checkout, ["ls-files", "--others", "-z"])).split("\0");
  const victim = untracked.find((path) => prefixes(path).some((prefix) => obstacles.has(prefix)));
  if (victim !== undefined)
    throw refusal(`the untracked file ${JSON.stringify(victim)} is in the way. Move it.`);
}

/** Brings the index and files from one commit to the next, or else changes nothing. Other edits stay. */
export async function updateCheckout(
  checkout: GitContext,
  from: string,
  to: string,
  changes: Change[],
): Promise<void> {
  await protectIgnoredFiles(checkout, changes);
  const merge = ["read-tree", "-m", "-u", "--no-recurse-submodules", from, to];
  const attempt = (): Promise<GitResult> => tryGit(checkout, merge, { outlivesHost: true });
  if ((await attempt()).ok) return;
  // A file that was merely touched counts as edited until the index is refreshed.
  // If that fails, so does the second attempt, which says why.
  await runGit(checkout, ["update-index", "-q", "--refresh"]).catch(() => undefined);
  const { ok, stderr } = await attempt();
  if (!ok) throw refusal(`${stderr}\nCommit or stash the local changes, then try again.`);
}
