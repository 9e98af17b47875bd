// Every git command starts here. Most are run by simple-git. The exceptions are what it cannot do:
// the commands in NEEDS_OWN_GROUP, those that stay open between commits (batch-process.ts), and `runGitSync`.
import { spawnSync } from "node:child_process";
import { gitFailed } from "../errors.js";
import { gitEnvironment, type GitContext, type GitOptions, type GitResult } from "./environment.js";
import { runInOwnGroup } from "./process.js";
import { runWithSimpleGit } from "./simple-git.js";

/**
 * These start helpers such as ssh, which simple-git can neither end nor keep from prompting on the
 * terminal. read-tree is here because a Ctrl-C meant for the host must not stop it half way.
 */
const NEEDS_OWN_GROUP = new Set(["push", "ls-remote", "fetch", "repack", "read-tree"]);

/** Runs git to its end, and leaves it to the caller to judge a failure. */
export function tryGit(context: GitContext, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const command = args[0] === "-c" ? args[2] : args[0];
  return (NEEDS_OWN_GROUP.has(command ?? "") ? runInOwnGroup : runWithSimpleGit)(context, args, options);
}

/** Resolves to git's output, or throws if git failed. */
export async function runGit(context: GitContext, args: string[], options: GitOptions = {}): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(context, args, options);
  if (ok) return stdout;
  options.signal?.throwIfAborted();
  throw gitFailed(args, stderr);
}

/** For `startPushDaemon`, which is synchronous. Gives git's output, which is empty if git failed. */
export function runGitSync(context: GitContext, args: string[]): string {
  const { status, stdout } = spawnSync("git", args, { cwd: context.cwd, env: gitEnvironment(context) });
  return status === 0 ? stdout.toString().trim() : "";
}
