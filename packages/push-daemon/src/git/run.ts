import { tryGit, tryGitSync, type GitContext, type GitOptions } from "@x/git";
import { gitFailed } from "../errors.js";

/** Resolves to git's output, or throws if git failed. */
export async function runGit(context: GitContext, args: string[], options: GitOptions = {}): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(context, args, options);
  if (ok) return stdout;
  options.signal?.throwIfAborted();
  throw gitFailed(args, stderr);
}

/** For `startPushDaemon`, which is synchronous. Gives git's output, which is empty if git failed. */
export function runGitSync(context: GitContext, args: string[]): string {
  const { ok, stdout } = tryGitSync(context, args);
  return ok ? stdout.trim() : "";
}
