import { readFileSync, rmSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, it, vi } from "vitest";
import { gate, pair, start } from "./support/daemon.js";
import { at, commit, eventually, hook, isolate, script, tip } from "./support/git.js";
import { serve } from "./support/http.js";
import { descendants, host, survivors } from "./support/processes.js";

isolate();

it("tries at once instead of sleeping out a backoff, and goes on retrying", async () => {
  const { repo, remote } = await pair();
  const refusal = hook(remote, "pre-receive", "exit 1");
  const hash = await commit(repo);
  const { daemon, clock, named, seen } = start(repo, { remote, backoff: { base: 3_600_000 } });
  await seen("retry");
  const stopped = daemon.stop({ timeoutMs: 20_000 });
  await seen("retry", 2);
  await clock.wake();
  await seen("retry", 3);
  rmSync(refusal);
  await clock.wake();
  await stopped;
  expect(named("retry").map((event) => event.nextDelayMs)).toEqual([3_600_000, 2000, 2000]);
  expect([tip(remote), daemon.status().pendingCommits]).toEqual([hash, 0]);
});

it("gives up at its timeout, and tells a waiting flush", async () => {
  const { repo, remote } = await pair();
  hook(remote, "pre-receive", "exit 1");
  await commit(repo);
  const { daemon, seen } = start(repo, { remote });
  await seen("retry");
  const flushed = expect(daemon.flush()).rejects.toMatchObject({ code: "daemon_stopped" });
  await daemon.stop({ timeoutMs: 200 });
  await flushed;
  expect(daemon.status()).toMatchObject({ running: false, pendingCommits: 1, currentBackoffMs: null });
});

it("does not wait for an absent remote that had everything", async () => {
  const { repo, remote } = await pair();
  await commit(repo);
  await repo.startPushDaemon({ remote }).stop();
  rmSync(remote, { recursive: true });
  const { daemon } = start(repo, { remote });
  await daemon.stop({ timeoutMs: Infinity });
  expect(daemon.status()).toMatchObject({ running: false, pendingCommits: 0 });
});

it("delivers the commits queued behind a running push", async () => {
  const { repo, remote } = await pair();
  const hold = gate(remote);
  const { daemon, named } = start(repo, { remote });
  await commit(repo);
  await hold.entered();
  const hash = await commit(repo);
  const stopped = Promise.all([daemon.stop(), daemon.stop()]);
  hold.open();
  await stopped;
  expect([tip(remote), named("stopped").length]).toEqual([hash, 1]);
});

it("ends a hung push with all its processes, even those deaf to SIGTERM, and says nothing afterwards", async () => {
  const { repo, remote } = await pair();
  hook(remote, "pre-receive", `trap "" TERM; echo in > "${at("entered")}"; sleep 100`);
  const { daemon, events } = start(repo, { remote });
  await commit(repo);
  await eventually(() => readFileSync(at("entered")));
  const family = descendants();
  await daemon.stop({ timeoutMs: 50 });
  expect(descendants()).toEqual([]);
  await eventually(() => expect(survivors(family)).toEqual([]));
  expect(daemon.status()).toMatchObject({ running: false, pendingCommits: 1 });
  await commit(repo);
  daemon.notifyCommit();
  await setTimeout(300);
  expect(events).toMatchObject([{ name: "error", kind: "timeout" }, { name: "stopped" }]);
  await expect(daemon.flush()).rejects.toMatchObject({ code: "daemon_stopped" });
});

it("never tells a flush that all is delivered when it stops before it has looked", async () => {
  const { repo, remote } = await pair();
  gate(remote);
  await commit(repo);
  const { daemon } = start(repo, { remote });
  const flushed = expect(daemon.flush()).rejects.toMatchObject({ code: "daemon_stopped" });
  await daemon.stop({ timeoutMs: 0 });
  await flushed;
  expect(descendants()).toEqual([]);
});

it("bounds the start-up check and the push on a silent server, hangs up, and carries on", async () => {
  const { repo, remote } = await pair();
  const server = await serve(remote);
  server.intercept = () => true;
  await commit(repo);
  const { clock, named, seen } = start(repo, { remote: server.url, pushTimeoutMs: 150 });
  await clock.wake();
  await seen("retry", 2);
  expect(named("error")).toMatchObject(
    [0, 1, 2].map((attempt) => ({ attempt, kind: "timeout", reason: "unknown" })),
  );
  await eventually(() => expect(server.sockets.size).toBe(0));
});

it("leaves no ssh behind after a timeout", async () => {
  const { repo } = await pair();
  vi.stubEnv("GIT_SSH_COMMAND", script(at("ssh"), `echo $$ >> "${at("pids")}"; exec sleep 100`));
  await commit(repo);
  const { clock, seen } = start(repo, { remote: "ssh://127.0.0.1/a.git", pushTimeoutMs: 200 });
  await seen("retry");
  // On a busy machine the time may be up before git has started ssh.
  const pids = await eventually(async () => {
    await clock.wake();
    await clock.asleep();
    return readFileSync(at("pids"), "utf8").match(/\d+/g);
  });
  await eventually(() => expect(survivors(pids.map((pid) => ({ pid: Number(pid) })))).toEqual([]));
});

it("needs no error listener, resolves stop with nothing else alive, and lets the host exit", async () => {
  const { repo } = await pair();
  await commit(repo);
  const { ended } = host(
    `const repo = await lib.openRepo({ gitDir: args[0] });
    const daemon = repo.startPushDaemon({ remote: args[1], maxRetries: 2, backoff: { base: 3_600_000 } });
    await new Promise((resolve) => daemon.on("retry", resolve));
    await daemon.stop({ timeoutMs: 10_000 });
    console.log(daemon.status().lastError.attempt);`,
    [repo.gitDir, at("absent.git")],
  );
  expect(await ended).toEqual({ code: 0, stdout: "3\n", stderr: "" });
});
