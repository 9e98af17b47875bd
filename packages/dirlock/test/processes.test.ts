import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, it, vi } from "vitest";
import { acquire, inspect } from "../src/index.js";
import { age, lockPath, startWorker, startWorkers } from "./support.js";

const PATIENTLY = { timeout: 30_000, interval: 5 };
const NEW_PID_NAMESPACE = ["unshare", "--pid", "--fork", "--kill-child"];
const canUnshare = spawnSync("unshare", [...NEW_PID_NAMESPACE.slice(1), "true"]).status === 0;

const tokensIn = (file) => readFileSync(file, "utf8").split("\n").slice(0, -1).map(Number);

/** All try for the lock at the same moment. Gives the winners' tokens, and has them release it. */
async function race(workers, path) {
  const at = Date.now() + 3;
  const replies = await Promise.all(workers.map(({ ask }) => ask("acquire", path, {}, at)));
  expect(replies.filter(({ code }) => code && code !== "ERR_LOCK_HELD")).toEqual([]);
  await Promise.all(workers.map(({ ask }) => ask("release")));
  return replies.flatMap(({ token }) => token ?? []);
}

it("has one winner when 16 processes race for a stale lock", async () => {
  const path = lockPath();
  const workers = await startWorkers(16);
  for (let round = 0; round < 150; round++) {
    const stalled = await acquire(path, { deposeLive: true });
    age(path, 3_600_000);
    expect(await race(workers, path)).toEqual([stalled.token + 1]);
    await stalled.release();
  }
});

it("has one winner when processes race to create the lock", async () => {
  const path = lockPath();
  const workers = await startWorkers(6);
  for (let round = 0; round < 60; round++) {
    expect(await race(workers, path)).toHaveLength(1);
    expect(readdirSync(dirname(path))).toEqual(["work.lock"]);
    rmSync(path, { recursive: true });
  }
});

it("loses no update among contending processes, whose tokens rise", async () => {
  const path = lockPath();
  const file = `${path}.tokens`;
  writeFileSync(file, "");
  await Promise.all((await startWorkers(6)).map(({ ask }) => ask("count", path, file, 40)));
  const tokens = tokensIn(file);
  expect(tokens).toEqual(Array.from({ length: 240 }, (_, index) => tokens[0] + index));
});

it("takes over from a killed holder only after a missed heartbeat", async () => {
  const path = lockPath();
  const worker = await startWorker();
  const { token } = await worker.ask("acquire", path, { staleMs: 1_000_000 });
  expect(await inspect(path)).toMatchObject({ pid: worker.child.pid, alive: true });
  await worker.kill();
  age(path, 400_000);
  await expect(acquire(path)).rejects.toMatchObject({
    holder: { alive: false },
    hint: expect.stringContaining("is dead"),
  });
  age(path, 510_000);
  expect((await acquire(path)).token).toBe(token + 1);
});

it("takes over from a killed holder after the clock was set back", async () => {
  const path = lockPath();
  const worker = await startWorker();
  const { token } = await worker.ask("acquire", path);
  await worker.kill();
  age(path, -3_600_000);
  expect((await acquire(path)).token).toBe(token + 1);
});

it.runIf(process.platform === "linux")("sees that a holder nobody has collected is dead", async () => {
  const path = lockPath();
  // The shell becomes `sleep`, which never collects its child.
  const worker = await startWorker(["sh", "-c", '"$@" & exec sleep 60', "sh"]);
  await worker.ask("acquire", path);
  const { pid } = await inspect(path);
  process.kill(pid, "SIGKILL");
  await vi.waitFor(async () => expect((await inspect(path)).alive).toBe(false), PATIENTLY);
  expect(process.kill(pid, 0)).toBe(true);
});

it.runIf(canUnshare)("does not take a holder in another pid namespace for dead", async () => {
  const path = lockPath();
  const worker = await startWorker(NEW_PID_NAMESPACE);
  await acquire(path, { staleMs: 1_000_000 });
  age(path, 2_000_000);
  expect(await worker.ask("acquire", path)).toEqual({ code: "ERR_LOCK_HELD" });
});

it("tells a stopped holder, once it runs again, that it was deposed", async () => {
  const path = lockPath();
  const { child, ask } = await startWorker();
  const { token } = await ask("acquire", path, { staleMs: 50 });
  child.kill("SIGSTOP");
  const successor = await acquire(path, { timeoutMs: Infinity });
  expect(successor.token).toBe(token + 1);
  child.kill("SIGCONT");
  expect(await ask("awaitLoss")).toEqual({ code: "ERR_LOCK_LOST" });
  expect(await ask("check")).toEqual({ code: "ERR_LOCK_LOST" });
  expect(await ask("release")).toEqual({});
  expect(successor.assertHeld).not.toThrow();
});

it("never gives a token twice while holders are stopped and killed", async () => {
  const path = lockPath();
  const file = `${path}.tokens`;
  writeFileSync(file, "");
  const churn = (worker) => (void worker.ask("churn", path, file, 2), worker);
  const workers = (await startWorkers(3)).map(churn);
  for (let round = 0; round < 40; round++) {
    const victim = workers[round % 3];
    victim.child.kill("SIGSTOP");
    const { length } = tokensIn(file);
    await vi.waitFor(() => expect(tokensIn(file).length).toBeGreaterThan(length + 10), PATIENTLY);
    if (round % 8) victim.child.kill("SIGCONT");
    else [, workers[round % 3]] = await Promise.all([victim.kill(), startWorker().then(churn)]);
  }
  await Promise.all(workers.map(({ kill }) => kill()));
  expect(new Set(tokensIn(file)).size).toBe(tokensIn(file).length);
  expect(readdirSync(path)).toHaveLength(1);
});

it("does not keep a process alive", async () => {
  const { child, ask, exited } = await startWorker();
  await ask("acquire", lockPath());
  child.disconnect();
  expect(await exited).toEqual([0, null]);
});
