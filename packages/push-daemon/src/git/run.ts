import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { TransactionError } from "../errors.js";
import { gitEnvironment, type Place, type Setting } from "./environment.js";

// Ordinary commands go through simple-git, in query.ts. Git is spawned directly only where that cannot do.
// - push, ls-remote, clone, fetch and repack start further processes, which simple-git cannot end.
//   Nor can it take the terminal away from ssh.
// - cat-file and update-ref stay open between commits, for the commit rate. simple-git cannot converse.
// - read-tree rewrites a work tree. Under simple-git, a Ctrl-C meant for the host would stop it half way.

interface RunOptions {
  settings?: readonly Setting[];
  env?: Record<string, string>;
  /** Ends git and everything that it started. */
  signal?: AbortSignal;
  /** Lets git finish even if the host dies. */
  outlivesHost?: boolean;
}

export interface RunResult {
  ok: boolean;
  stdout: string;
  stderr: string;
}

const STDERR_LIMIT = 16_384;
/** How long git gets to remove its lock files, and a helper that outlives it to let go of the pipes. */
const GRACE_MS = 100;

export interface GitProcess {
  child: ChildProcessWithoutNullStreams;
  /** Settles when git has gone and its output has been read. Never rejects. */
  ended: Promise<{ ok: boolean; stderr: string }>;
}

/** Starts git in a session of its own: it has no terminal to prompt on, and its helpers share its group. */
export function startGit(place: Place, args: string[], options: RunOptions = {}): GitProcess {
  const env = { ...gitEnvironment(place, options.settings), ...options.env };
  const child = spawn("git", args, { cwd: place.cwd, env, detached: true });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr += text;
    // Only whole lines are kept, since half a credential would escape redaction.
    if (stderr.length > STDERR_LIMIT) stderr = stderr.slice(-STDERR_LIMIT).replace(/^.*/, "…");
  });
  // A broken pipe means that git has gone, which `ended` reports with the reason.
  child.stdin.on("error", () => undefined);

  const ended: GitProcess["ended"] = new Promise((resolve) => {
    let linger: NodeJS.Timeout | undefined;
    child.on("error", (error) => {
      stderr = `could not start git in ${place.cwd} (${error.message}). Is it installed, and does the directory exist?`;
    });
    child.on("exit", () => {
      // An ssh control master or a credential cache may hold the pipes for hours.
      const hangUp = (): void => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy());
      linger = setTimeout(() => setImmediate(hangUp), GRACE_MS);
    });
    child.on("close", (code) => {
      clearTimeout(linger);
      resolve({ ok: code === 0, stderr: stderr.trim() });
    });
  });
  return { child, ended };
}

function killGroup({ child }: GitProcess, signal: NodeJS.Signals): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, signal);
  } catch {
    child.kill(signal);
  }
}

/**
 * Ends git's group if the host dies, by whatever signal: the shell then finds its input closed.
 * Otherwise a push to a hung remote would stay for ever. Returns a way to let go.
 */
function leash({ child }: GitProcess): () => Promise<unknown> {
  if (child.pid === undefined) return () => Promise.resolve();
  const watcher = spawn("/bin/sh", ["-c", `read line; kill -s TERM -- -${child.pid}`], {
    cwd: "/",
    env: {},
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const gone = new Promise((resolve) => watcher.on("exit", resolve).on("error", resolve));
  return () => {
    watcher.kill("SIGKILL");
    return gone;
  };
}

/** Runs git to its end, and leaves it to the caller to judge a failure. */
export async function tryGit(place: Place, args: string[], options: RunOptions = {}): Promise<RunResult> {
  const { signal } = options;
  signal?.throwIfAborted();
  const git = startGit(place, args, options);
  const letGo = options.outlivesHost ? undefined : leash(git);
  let stdout = "";
  git.child.stdout.setEncoding("utf8").on("data", (text: string) => (stdout += text));
  git.child.stdin.end();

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
  await letGo?.();
  return { ok, stdout, stderr };
}

export function gitFailed(args: readonly string[], stderr: string): TransactionError {
  return new TransactionError("git_failed", `git ${args[0] ?? ""} failed: ${stderr || "it was stopped"}`);
}

export async function runGit(place: Place, args: string[], options: RunOptions = {}): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(place, args, options);
  if (ok) return stdout;
  options.signal?.throwIfAborted();
  throw gitFailed(args, stderr);
}
