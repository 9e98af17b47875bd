import { execFile } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** For both sides alike: no user configuration, an identity, and no git-gc in the background. */
const ENVIRONMENT = {
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_PARAMETERS: "'user.name=Bench' 'user.email=bench@example.com' 'gc.auto=0'",
};

/** Returns a way to undo it. */
export function isolateGit(): () => void {
  const before = process.env;
  process.env = { ...before, ...ENVIRONMENT };
  return () => void (process.env = before);
}

export async function git(gitDir: string, args: string[], input = ""): Promise<string> {
  const running = promisify(execFile)("git", ["--git-dir", gitDir, ...args]);
  running.child.stdin?.on("error", () => undefined).end(input);
  return (await running).stdout.trim();
}

export async function bareRepository(gitDir: string): Promise<string> {
  await git(gitDir, ["init", "--quiet", "--bare", "--template=", "--initial-branch=main"]);
  return gitDir;
}

/** A remote whose pre-receive hook sleeps 100 ms. */
export async function slowRemote(gitDir: string): Promise<string> {
  await bareRepository(gitDir);
  await git(gitDir, ["config", "receive.autogc", "false"]);
  await mkdir(join(gitDir, "hooks"));
  await writeFile(join(gitDir, "hooks", "pre-receive"), "#!/bin/sh\nsleep 0.1\n", { mode: 0o755 });
  return gitDir;
}

/** One commit by five plumbing processes. It keeps its index between commits, and flushes nothing. */
export async function plumbingCommit(
  gitDir: string,
  parent: string | undefined,
  path: string,
  content: string,
): Promise<string> {
  const blob = await git(gitDir, ["hash-object", "-w", "--stdin"], content);
  await git(gitDir, ["update-index", "--add", "--cacheinfo", `100644,${blob},${path}`]);
  const tree = await git(gitDir, ["write-tree"]);
  const commit = await git(gitDir, ["commit-tree", "-m", "Change", ...(parent ? ["-p", parent] : []), tree]);
  await git(gitDir, ["update-ref", "refs/heads/main", commit, parent ?? ""]);
  return commit;
}

/** A figure counts only if both repositories ended with the same `revision`. */
export async function assertSame(revision: string, ...gitDirs: [string, string]): Promise<void> {
  const [a, b] = await Promise.all(gitDirs.map((gitDir) => git(gitDir, ["rev-parse", revision])));
  if (a !== b) throw new Error(`${revision} differs between ${gitDirs.join(" and ")}.`);
}
