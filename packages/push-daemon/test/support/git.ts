import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, vi } from "vitest";
import { initRepo, openRepo } from "../../src/index.js";

let root;
let cleanups = [];

/** Gives each test of the file a directory of its own, and a git that has no configuration or identity. */
export function isolate() {
  beforeEach(() => {
    root = realpathSync(mkdtempSync(join(tmpdir(), "push-daemon-")));
    for (const name of Object.keys(process.env)) {
      if (/^(GIT_|SSH_|XDG_CONFIG_HOME$|EMAIL$)|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
    }
    vi.stubEnv("HOME", root);
    vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
  });
  afterEach(async () => {
    for (const cleanup of cleanups.reverse()) await cleanup();
    cleanups = [];
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });
}

export const defer = (cleanup) => cleanups.push(cleanup);
export const at = (...names) => join(root, ...names);
export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 10 });

export function git(dir, ...args) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const options = { cwd: dir, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 } as const;
  return execFileSync("git", [...identity, ...args], options).trimEnd();
}

export function put(path, content, mode = 0o644) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  return path;
}

export const script = (path, body) => put(path, `#!/bin/sh\n${body}\n`, 0o755);
export const hook = (gitDir, name, body) => script(join(gitDir, "hooks", name), body);
export const tip = (dir, branch = "main") =>
  git(dir, "for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);
export const refs = (dir) => git(dir, "for-each-ref", "--format=%(refname)").split("\n");
export const files = (dir, branch = "main") =>
  git(dir, "ls-tree", "-rz", "--name-only", branch).split("\0").slice(0, -1);

/** Fails on an error or a warning about any object, reachable or not. */
export function expectSound(dir) {
  const report = execFileSync("sh", ["-c", "git fsck --strict --full --no-dangling 2>&1"], { cwd: dir });
  expect(String(report).replace(/^notice: .*\n/gm, "")).toBe("");
}

export function bare(name = "remote.git", ...options) {
  git(root, "init", "--bare", "--template=", "--initial-branch=main", ...options, name);
  return at(name);
}

function closing(repo) {
  defer(() => repo.close({ timeoutMs: 0 }));
  return repo;
}

export const open = async (gitDir) => closing(await openRepo({ gitDir }));
export const init = async (options) => closing(await initRepo({ gitDir: at("local.git"), ...options }));
export const fresh = () => open(bare("local.git"));

let serial = 0;

export async function commit(repo, contents = { [`file-${++serial}`]: "text" }, options = {}) {
  const { commitHash } = await repo.transact({ message: "Change", ...options }, async (tx) => {
    for (const [path, content] of Object.entries(contents)) {
      await (content === null ? tx.deleteFile(path) : tx.writeFile(path, content));
    }
  });
  return commitHash;
}

/** A commit made by another process. */
export function foreignCommit(dir, branch = "main") {
  const parent = tip(dir, branch);
  const tree = parent ? `${parent}^{tree}` : git(dir, "hash-object", "-w", "-t", "tree", "/dev/null");
  const hash = git(dir, "commit-tree", "-m", `Foreign ${++serial}`, ...(parent ? ["-p", parent] : []), tree);
  git(dir, "update-ref", `refs/heads/${branch}`, hash);
  return hash;
}

/** An ordinary repository with one commit. */
export function workTree(contents = { "a.txt": "a\n" }) {
  git(root, "init", "--template=", "--initial-branch=main", "work");
  for (const [path, content] of Object.entries(contents)) put(at("work", path), content);
  git(at("work"), "add", "-A");
  git(at("work"), "commit", "-m", "First");
  return at("work");
}
