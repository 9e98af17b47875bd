import { renameSync, rmSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, it } from "vitest";
import { pair, start } from "./support/daemon.js";
import { at, bare, commit, foreignCommit, git, hook, isolate, open, tip } from "./support/git.js";

isolate();

/** A daemon whose first push has failed, and that now waits for a minute. */
async function backingOff() {
  const { repo, remote } = await pair();
  const refusal = hook(remote, "pre-receive", "exit 1");
  await commit(repo);
  const started = start(repo, { remote, backoff: { base: 60_000 } });
  await started.seen("retry");
  return { repo, remote, mend: () => rmSync(refusal), ...started };
}

it("tries at once for a commit during a backoff", async () => {
  const { repo, mend, seen } = await backingOff();
  mend();
  const hash = await commit(repo);
  expect((await seen("push")).commit).toBe(hash);
});

it("tries at once for each flush during a backoff, and once only", async () => {
  const { remote, daemon, mend, named, seen } = await backingOff();
  const first = daemon.flush();
  await seen("retry", 2);
  await setTimeout(100);
  expect(named("error")).toHaveLength(2);
  mend();
  await Promise.all([first, daemon.flush()]);
  expect(tip(remote)).not.toBe("");
});

it("holds commits to one early try a second, which does not lengthen the backoff", async () => {
  const { repo, clock, mend, named, seen } = await backingOff();
  const { sleep, now } = clock;
  const waits = [];
  clock.sleep = (ms, signal) => (waits.push(ms), sleep(ms, signal));
  await commit(repo);
  expect((await seen("retry", 2)).nextDelayMs).toBe(60_000);
  clock.now = () => now() + 300;
  await commit(repo);
  const last = await commit(repo);
  expect([waits, named("error").length]).toEqual([[60_000, 700], 2]);
  mend();
  await clock.wake();
  expect((await seen("push")).commit).toBe(last);
});

it("sends everything again at a flush after the remote was rebuilt empty", async () => {
  const { repo, remote } = await pair();
  const { daemon, named } = start(repo, { remote });
  const hash = await commit(repo);
  await daemon.flush();
  await daemon.flush();
  expect(named("push")).toHaveLength(1);
  rmSync(remote, { recursive: true });
  bare();
  await daemon.flush();
  expect([tip(remote), daemon.status().pendingCommits]).toEqual([hash, 0]);
});

it("does not resolve a flush while the remote is gone", async () => {
  const { repo, remote } = await pair();
  const { daemon } = start(repo, { remote, maxRetries: 0 });
  await commit(repo);
  await daemon.flush();
  renameSync(remote, at("away"));
  await expect(daemon.flush()).rejects.toMatchObject({ code: "push_failed", hint: expect.any(String) });
  renameSync(at("away"), remote);
  await daemon.flush();
  expect(daemon.status().lastError).toBeNull();
});

it.each([
  ["this handle", (repo) => commit(repo)],
  ["another process", (repo) => foreignCommit(repo.gitDir)],
])("reports a branch that does not exist while %s commits to another", async (_who, commitToMain) => {
  const { repo, remote } = await pair();
  const { daemon, named, seen } = start(repo, { remote, branch: "master" });
  await daemon.flush();
  await commitToMain(repo);
  const message = 'The branch "master" does not exist, so nothing is pushed. The commits are on: main.';
  expect((await seen("error")).err).toMatchObject({ message, hint: expect.stringContaining('"branch"') });
  await commitToMain(repo);
  await expect(daemon.flush()).rejects.toMatchObject({ code: "push_failed", message });
  expect([named("error").length, daemon.status().lastError.message]).toEqual([1, message]);
  await commit(repo, undefined, { branch: "master" });
  await daemon.flush();
  expect(daemon.status().lastError).toBeNull();
});

it.each(["a path", "a name", "a name without tracking refs"])(
  "counts the backlog for %s in the first status after start-up and after each commit",
  async (form) => {
    const { repo, remote: path } = await pair();
    if (form === "a name") git(repo.gitDir, "remote", "add", "origin", path);
    else git(repo.gitDir, "config", "remote.origin.url", path);
    const remote = form === "a path" ? at("remote.git") : "origin";
    for (let count = 0; count < 3; count++) await commit(repo);
    const first = repo.startPushDaemon({ remote });
    expect(first.status().pendingCommits).toBe(3);
    await first.stop();
    rmSync(path, { recursive: true });
    await commit(repo);
    const again = await open(repo.gitDir);
    const { daemon } = start(again, { remote });
    for (let count = 1; count <= 4; count++) {
      expect(daemon.status().pendingCommits).toBe(count);
      await commit(again);
    }
  },
);
