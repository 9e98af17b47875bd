import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { onTestFinished, vi } from "vitest";

/** A directory that is removed when the test ends. */
export function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "forge-sync-test-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** Sets an environment variable until the test ends. */
export function setEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export function git(dir, ...args) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const options = { encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 } as const;
  return execFileSync("git", ["-C", dir, ...identity, ...args], options).trimEnd();
}

export function bareRemote(path = join(scratch(), "remote.git")) {
  git("/", "init", "--bare", "--initial-branch=main", path);
  return path;
}

export const historyOf = (dir) => join(dir, ".forge-sync/history.git");
export const filesIn = (repo, ref = "HEAD") => git(repo, "ls-tree", "-r", "--name-only", ref).split("\n");
export const subjects = (repo, ref = "HEAD") => git(repo, "log", "--format=%s", ref).split("\n");
export const isEmpty = (repo) => git(repo, "cat-file", "--batch-check", "--batch-all-objects") === "";

/** Undefined if Chromium is not on PATH. The tests that need it are then skipped. */
export const chromiumPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((dir) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(dir, name)))
  .find((path) => existsSync(path));
