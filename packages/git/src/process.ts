import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { existsSync } from "node:fs";
import { gitEnvironment, type GitContext, type GitOptions } from "./environment.js";

const STDERR_LIMIT = 16_384;
/** How long git gets to remove its lock files after SIGTERM, and its helpers to close the pipes after it exits. */
export const GRACE_MS = 100;

export interface GitProcess {
  child: ChildProcessWithoutNullStreams;
  /** Settles when git has gone and its output has been read. Never rejects. */
  ended: Promise<{ ok: boolean; stderr: string }>;
}

export function whyNotStarted(error: Error, { cwd }: GitContext): string {
  // Node gives the same code for a program that is missing and for a directory that is.
  const isMissing = "code" in error && error.code === "ENOENT" && existsSync(cwd);
  return isMissing
    ? "git is not installed, or not on the PATH."
    : `could not start git in ${cwd} (${error.message}).`;
}

/** Starts git in a session of its own: it has no terminal to prompt on, and its helpers share its group. */
export function startGit(context: GitContext, args: string[], options: GitOptions = {}): GitProcess {
  const env = gitEnvironment(context, options);
  const child = spawn("git", args, { cwd: context.cwd, env, detached: true });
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
    child.on("error", (error) => (stderr = whyNotStarted(error, context)));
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

export function killGroup({ child }: GitProcess, signal: NodeJS.Signals): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, signal);
  } catch {
    child.kill(signal);
  }
}

/**
 * Without this, a push to a hung remote would outlive a host that was killed. A shell waits on a pipe from
 * the host, and ends git's group when that pipe closes. Returns a function that ends the shell instead.
 */
export function killWhenHostDies({ child }: GitProcess): () => Promise<unknown> {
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
