import { readFileSync } from "node:fs";
import { join } from "node:path";
import { tryGit, type GitContext } from "@x/git";
import { gitFailed, invalidOption } from "../errors.js";
import type { RepositoryInfo } from "./repository-info.js";
import { runGitSync } from "./run.js";

/** The rules of git-check-ref-format, for a branch. */
const FORBIDDEN = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|(^|\/)(\.|\/|$)|\.lock(\/|$)|\.$|^-|^(@|HEAD)$|^refs\//u;

export function isBranchName(name: unknown): name is string {
  return typeof name === "string" && !FORBIDDEN.test(name);
}

export function branchRef(branch: unknown): string {
  if (!isBranchName(branch)) {
    throw invalidOption("branch", `a branch name such as "main", not ${JSON.stringify(branch)}`);
  }
  return `refs/heads/${branch}`;
}

/** The ref that HEAD names now, unless it is detached. */
export function headRef(repo: RepositoryInfo): string | undefined {
  const ref = /^ref: (.+)/.exec(readFileSync(join(repo.gitDir, "HEAD"), "utf8"))?.[1];
  if (ref !== "refs/heads/.invalid") return ref;
  // That placeholder means that the refs are in a reftable, which only git can read.
  return runGitSync(repo, ["symbolic-ref", "-q", "HEAD"]) || undefined;
}

export function chooseRef(repo: RepositoryInfo, branch: string | undefined): string {
  const ref = branch === undefined ? headRef(repo) : branchRef(branch);
  if (ref === undefined) throw invalidOption("branch", "given, since HEAD is detached");
  return ref;
}

/** The commit that exactly this ref names, if it exists. */
export async function readRef(
  context: GitContext,
  ref: string,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const args = ["for-each-ref", "--format=%(objectname)%09%(refname)", ref];
  const { ok, stdout, stderr } = await tryGit(context, args, { signal });
  // Git only warns of a damaged ref, which must not pass for a branch with no commits.
  if (!ok || `${stderr}\n`.includes(`ignoring broken ref ${ref}\n`)) throw gitFailed(args, stderr);
  return findRef(stdout, ref);
}

/** Picks one ref from lines of a hash, a tab and a name. Git's patterns match other refs as well. */
export function findRef(listed: string, ref: string): string | undefined {
  return listed
    .split("\n")
    .map((line) => line.split("\t"))
    .find(([, name]) => name === ref)?.[0];
}
