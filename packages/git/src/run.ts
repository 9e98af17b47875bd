import { spawnSync } from "node:child_process";
import { gitEnvironment, type GitContext, type GitOptions, type GitResult } from "./environment.js";
import { GRACE_MS, killGroup, killWhenHostDies, startGit, whyNotStarted } from "./process.js";

/** These can run for long, or hang on a remote. Any other command is left to finish if the host dies. */
const MAY_HANG = new Set(["push", "ls-remote", "fetch", "clone", "repack", "gc"]);

/** Runs git to its end, and leaves it to the caller to judge a failure. The signal ends git with all that it started. */
export async function tryGit(
  context: GitContext,
  args: string[],
  options: GitOptions = {},
): Promise<GitResult> {
  const { signal, encoding = "utf8", input = "" } = options;
  signal?.throwIfAborted();
  const git = startGit(context, args, options);
  const [command] = args[0] === "-c" ? args.slice(2) : args;
  const stopWatching = MAY_HANG.has(command ?? "") ? killWhenHostDies(git) : undefined;
  let stdout = "";
  git.child.stdout.setEncoding(encoding).on("data", (text: string) => (stdout += text));
  git.child.stdin.end(input, encoding);

  let escalation: NodeJS.Timeout | undefined;
  const abort = (): void => {
    killGroup(git, "SIGTERM");
    escalation = setTimeout(killGroup, GRACE_MS, git, "SIGKILL");
  };
  signal?.addEventListener("abort", abort);

  const { ok, stderr } = await git.ended;
  signal?.removeEventListener("abort", abort);
  clearTimeout(escalation);
  if (signal?.aborted) killGroup(git, "SIGKILL");
  await stopWatching?.();
  return { ok, stdout, stderr };
}

export interface GitLimits {
  /** Default: 64 MiB. */
  maxBytes?: number;
  /** Default: none. */
  timeoutMs?: number;
}

/** Like `tryGit`, but it blocks. `isOverLimit` tells that git was ended for its time or its output. */
export function tryGitSync(
  context: GitContext,
  args: string[],
  options: Omit<GitOptions, "signal"> & GitLimits = {},
): GitResult & { isOverLimit: boolean } {
  const { encoding = "utf8", input = "", maxBytes = 64 * 2 ** 20, timeoutMs } = options;
  const { status, stdout, stderr, error } = spawnSync("git", args, {
    cwd: context.cwd,
    env: gitEnvironment(context, options),
    input: Buffer.from(input, encoding),
    maxBuffer: maxBytes,
    timeout: timeoutMs,
  });
  const code = error && "code" in error ? error.code : undefined;
  const isOverLimit = code === "ENOBUFS" || code === "ETIMEDOUT";
  // A git that ends before it has read its input gives EPIPE, and has its own words for why.
  if (error && !isOverLimit && code !== "EPIPE")
    return { ok: false, stdout: "", stderr: whyNotStarted(error, context), isOverLimit };
  return {
    ok: status === 0 && !isOverLimit,
    stdout: stdout.toString(encoding),
    stderr: stderr.toString().trim(),
    isOverLimit,
  };
}
