import { renameSync, rmSync, utimesSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, it } from "vitest";
import { gate, pair, start } from "./support/daemon.js";
import {
  at,
  bare,
  commit,
  eventually,
  foreignCommit,
  git,
  hook,
  isolate,
  open,
  put,
  refs,
  tip,
} from "./support/git.js";

isolate();
const NOW = "2030-01-01T00:00:00.000Z";
const IDLE = {
  running: true,
  lastPushAt: null,
  lastError: null,
  pendingCommits: 0,
  currentBackoffMs: null,
  currentAttempt: null,
};
const pending = (daemon, count) => eventually(() => expect(daemon.status().pendingCommits).toBe(count));

it("pushes a commit, with the documented events and status", async () => {
  const { repo, remote } = await pair();
  const { daemon, events, seen } = start(repo, { remote });
  expect(daemon.status()).toEqual(IDLE);
  const hash = await commit(repo);
  await seen("push");
  expect([tip(remote), daemon.status()]).toEqual([hash, { ...IDLE, lastPushAt: NOW }]);
  await daemon.stop();
  expect(events).toEqual([
    { name: "push", commit: hash, durationMs: expect.any(Number) },
    { name: "stopped" },
  ]);
  expect(daemon.status().running).toBe(false);
});

it("retries on the backoff table, and then clears lastError", async () => {
  const { repo, remote } = await pair();
  const refusal = hook(remote, "pre-receive", "echo Closed for lunch.; exit 1");
  const first = await commit(repo);
  const { daemon, clock, events, named, seen } = start(repo, { remote });
  await seen("retry");
  const classified = { attempt: 1, reason: "unknown", kind: "hook" };
  expect(events).toEqual([
    { name: "error", commit: first, err: expect.any(Error), ...classified },
    { name: "retry", commit: first, nextDelayMs: 1000, ...classified },
  ]);
  const lastError = { message: expect.stringContaining("Closed for lunch."), at: NOW, ...classified };
  expect(daemon.status()).toEqual({
    ...IDLE,
    lastError,
    pendingCommits: 1,
    currentBackoffMs: 1000,
    currentAttempt: 1,
  });

  await clock.wake();
  await clock.wake();
  await seen("retry", 3);
  rmSync(refusal);
  await clock.wake();
  expect((await seen("push")).commit).toBe(first);
  expect(named("retry").map((event) => event.nextDelayMs)).toEqual([1000, 2000, 4000]);
  expect(daemon.status()).toEqual({ ...IDLE, lastPushAt: NOW });
});

it.each([0, 2])(
  "makes %i retries after the first attempt, and starts afresh at the next commit",
  async (maxRetries) => {
    const { repo, remote } = await pair();
    const refusal = hook(remote, "pre-receive", "exit 1");
    await commit(repo);
    const { daemon, clock, named, seen } = start(repo, { remote, maxRetries, backoff: { base: 5 } });
    for (let retry = 0; retry < maxRetries; retry++) await clock.wake();
    await seen("error", maxRetries + 1);
    expect(named("retry").map((event) => event.nextDelayMs)).toEqual([5, 10].slice(0, maxRetries));
    expect(daemon.status()).toMatchObject({
      pendingCommits: 1,
      currentBackoffMs: null,
      currentAttempt: null,
    });
    rmSync(refusal);
    const hash = await commit(repo);
    expect((await seen("push")).commit).toBe(hash);
    expect(named("error")).toHaveLength(maxRetries + 1);
  },
);

it("gives one error for each rejected push, no retry, and a true count", async () => {
  const { repo, remote } = await pair();
  await commit(repo);
  const { daemon, events, seen } = start(repo, { remote });
  await daemon.flush();
  const theirs = foreignCommit(remote);
  const verdict = { reason: "non-fast-forward", kind: "diverged" };
  for (const count of [1, 2]) {
    const hash = await commit(repo);
    expect(await seen("error", count)).toMatchObject({ commit: hash, attempt: 1, ...verdict });
    await expect(daemon.flush()).rejects.toMatchObject({ code: "push_failed", ...verdict });
    expect(daemon.status()).toMatchObject({ pendingCommits: count, lastError: verdict });
  }
  await daemon.stop();
  expect(events.map((event) => event.name)).toEqual(["push", "error", "error", "stopped"]);
  expect(tip(remote)).toBe(theirs);
});

it("goes on once someone has merged the remote's commits", async () => {
  const { repo, remote } = await pair();
  const [ours, theirs] = [await commit(repo), foreignCommit(remote)];
  const { daemon, seen } = start(repo, { remote });
  await seen("error");
  git(repo.gitDir, "fetch", remote, "main");
  const merge = git(repo.gitDir, "commit-tree", "-m", "Merge", "-p", ours, "-p", theirs, `${ours}^{tree}`);
  git(repo.gitDir, "update-ref", "refs/heads/main", merge);
  await daemon.flush();
  expect([tip(remote), daemon.status().lastError]).toEqual([merge, null]);
});

it("sends the commits made during a push together in the next", async () => {
  const { repo, remote } = await pair();
  const hold = gate(remote);
  const { daemon, named } = start(repo, { remote });
  const hashes = [await commit(repo)];
  await hold.entered();
  for (let count = 2; count <= 6; count++) {
    hashes.push(await commit(repo));
    expect(daemon.status().pendingCommits).toBe(count);
  }
  hold.open();
  await daemon.flush();
  expect(named("push").map((event) => event.commit)).toEqual([hashes[0], hashes[5]]);
});

it("debounces from the first commit, so that later ones cannot starve it, and not past a flush", async () => {
  const { repo, remote } = await pair();
  const { daemon, clock, named, seen } = start(repo, { remote, debounceMs: 60_000 });
  const { sleep } = clock;
  let waits = 0;
  clock.sleep = (...args) => {
    waits++;
    return sleep(...args);
  };
  await commit(repo);
  await clock.asleep();
  await commit(repo);
  const third = await commit(repo);
  expect([waits, tip(remote)]).toEqual([1, ""]);
  await clock.wake();
  await seen("push");
  const fourth = await commit(repo);
  await daemon.flush();
  expect(named("push").map((event) => event.commit)).toEqual([third, fourth]);
});

it("notices other processes' commits, also after git has packed the ref's directory away", async () => {
  const { repo, remote } = await pair();
  const { seen } = start(repo, { remote, branch: "a/b" });
  for (const count of [1, 2, 3]) {
    const hash = foreignCommit(repo.gitDir, "a/b");
    if (count > 1) git(repo.gitDir, "pack-refs", "--all");
    expect((await seen("push", count)).commit).toBe(hash);
  }
});

it("takes notifyCommit as a hint, never as something to push", async () => {
  const { repo, remote } = await pair();
  const { daemon, named, seen } = start(repo, { remote });
  const other = await commit(repo, undefined, { branch: "other" });
  const hash = foreignCommit(repo.gitDir);
  for (const hint of [other, "", `+${other}`, hash]) daemon.notifyCommit(hint);
  await seen("push");
  await commit(repo, undefined, { branch: "other" });
  await daemon.stop();
  expect([named("push").map((event) => event.commit), refs(remote)]).toEqual([[hash], ["refs/heads/main"]]);
});

it.each([[[]], [["--bare"]], [["--mirror"]]])(
  "pushes the backlog of a clone %j at start-up",
  async (options) => {
    const remote = bare();
    foreignCommit(remote);
    git(at(), "clone", ...options, remote, "clone");
    foreignCommit(at("clone"));
    const hash = foreignCommit(at("clone"));
    const hold = gate(remote);
    const { daemon, seen } = start(await open(at("clone")), { remote: "origin" });
    await hold.entered();
    expect(daemon.status().pendingCommits).toBe(2);
    hold.open();
    await seen("push");
    expect([tip(remote), tip(at("clone"))]).toEqual([hash, hash]);
  },
);

it("pushes nothing when the remote has it all", async () => {
  const { repo, remote } = await pair();
  await commit(repo);
  git(repo.gitDir, "push", remote, "main");
  const { daemon, events } = start(repo, { remote });
  await daemon.flush();
  expect([events, daemon.status()]).toEqual([[], IDLE]);
});

it("reports a failed start-up check, and pushes the backlog all the same", async () => {
  const { repo, remote } = await pair();
  const hash = await commit(repo);
  renameSync(remote, at("away"));
  const { daemon, events, seen } = start(repo, { remote });
  daemon.once("error", () => renameSync(at("away"), remote));
  await seen("push");
  expect(events).toMatchObject([
    { name: "error", commit: null, attempt: 0, reason: "unknown" },
    { name: "push", commit: hash },
  ]);
});

it("retries when the remote's ref is locked", async () => {
  const { repo, remote } = await pair();
  const lock = put(`${remote}/refs/heads/main.lock`, "");
  const hash = await commit(repo);
  const { daemon, clock, seen } = start(repo, { remote });
  await seen("retry");
  await pending(daemon, 1);
  rmSync(lock);
  await clock.wake();
  expect((await seen("push")).commit).toBe(hash);
});

it.each(["", "file://"])("removes the lock that a killed push left in a local remote %s", async (scheme) => {
  const { repo, remote } = await pair();
  for (const name of ["refs/heads/main.lock", "HEAD.lock"]) utimesSync(put(`${remote}/${name}`, ""), 1, 1);
  const hash = await commit(repo);
  await repo.startPushDaemon({ remote: scheme + remote, maxRetries: 0 }).flush();
  expect(tip(remote)).toBe(hash);
});

it("survives listeners that throw or reject, and counts no failure", async () => {
  const { repo, remote } = await pair();
  const { daemon, events } = start(repo, { remote });
  const thrown = [];
  daemon.prependListener("push", () => Promise.reject(new Error("later")));
  daemon.prependListener("push", () => {
    throw new Error("now");
  });
  daemon.on("listenerError", (error) => thrown.push(error.message));
  await commit(repo);
  await daemon.flush();
  await setTimeout();
  expect([events.map((event) => event.name), thrown, daemon.status().lastError]).toEqual([
    ["push"],
    ["now", "later"],
    null,
  ]);
});

it("allows one daemon to a handle, and two handles for two remotes", async () => {
  const { repo, remote } = await pair();
  const backup = bare("backup.git");
  const first = repo.startPushDaemon({ remote });
  expect(() => repo.startPushDaemon({ remote: backup })).toThrow(
    expect.objectContaining({ name: "TransactionError", code: "push_daemon_running" }),
  );
  const second = (await open(repo.gitDir)).startPushDaemon({ remote: "~/backup.git" });
  const hash = await commit(repo);
  await Promise.all([first.stop(), second.flush()]);
  expect([tip(remote), tip(backup)]).toEqual([hash, hash]);
  expect(repo.startPushDaemon({ remote }).status().running).toBe(true);
});

it.each([
  [{ remote: "" }, "remote"],
  [{ remote: "--force" }, "remote"],
  [{ branch: "" }, "branch"],
  [{ maxRetries: -1 }, "maxRetries"],
  [{ debounceMs: NaN }, "debounceMs"],
  [{ pushTimeoutMs: 0 }, "pushTimeoutMs"],
  [{ backoff: { base: NaN } }, "base"],
  [{ maxRetry: 1 }, "maxRetry"],
])("refuses %j by name", async (options, name) => {
  const { repo, remote } = await pair();
  expect(() => repo.startPushDaemon({ remote, ...options })).toThrow(`"${name}"`);
});
