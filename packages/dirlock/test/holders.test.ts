import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, cpSync, readdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Worker } from "node:worker_threads";
import { describe, expect, it, vi } from "vitest";
import { acquire, acquireSync, inspect, withLockSync } from "../src/index.js";
import { age, lockPath, plant, startWorker } from "./support.js";

const HELD = { code: "ERR_LOCK_HELD" };
const DIST = new URL("../dist/index.js", import.meta.url).href;
const onLinux = it.runIf(process.platform === "linux");

function renameBaton(path, change) {
  const [name] = readdirSync(path);
  renameSync(join(path, name), join(path, change(name)));
}

describe("a holder that misses its heartbeats", () => {
  it.each([process.platform, "darwin"])(
    "keeps the lock on %s while it runs, but not once stopped",
    async (platform) => {
      const path = lockPath();
      const [holder, rival] = await Promise.all([startWorker(), startWorker()]);
      for (const { ask } of [holder, rival]) await ask("pretendPlatform", platform);
      const { token } = await holder.ask("acquire", path, { staleMs: 10 });
      const blocked = holder.ask("block", `${path}.done`);
      expect(await rival.ask("acquire", path, { timeoutMs: 400 })).toEqual(HELD);
      writeFileSync(`${path}.done`, "");
      await blocked;
      expect(await holder.ask("check")).toEqual({});
      holder.child.kill("SIGSTOP");
      expect(await rival.ask("acquire", path, { timeoutMs: 30_000 })).toEqual({ token: token + 1 });
    },
  );

  onLinux("is not deposed because the waiter says deposeLive", async () => {
    const path = lockPath();
    await acquire(path);
    age(path, 45_000);
    await expect(acquire(path, { deposeLive: true })).rejects.toMatchObject(HELD);
  });

  onLinux("is dead if another process has its pid now", async () => {
    const path = lockPath();
    await acquire(path);
    renameBaton(path, (name) => name.replace(/_\d+\.0$/, "_1.0"));
    age(path, 6000);
    expect(await inspect(path)).toMatchObject({ pid: process.pid, alive: false, stale: true });
  });

  it("is deposed without /proc if the process with its pid is younger than the heartbeat", async () => {
    const path = lockPath();
    const worker = await startWorker();
    await worker.ask("pretendPlatform", "darwin");
    const { token } = await worker.ask("acquire", path, { staleMs: 100_000 });
    age(path, 3_600_000);
    expect(await worker.ask("acquire", path)).toEqual({ token: token + 1 });
  });

  onLinux("is dead if it was a worker thread that has been terminated", async () => {
    const path = lockPath();
    const source = `import(${JSON.stringify(DIST)}).then(({ acquireSync }) => {
      acquireSync(${JSON.stringify(path)});
      require("node:worker_threads").parentPort.postMessage("held");
      for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    })`;
    const worker = new Worker(source, { eval: true });
    await once(worker, "message");
    age(path, 50_000);
    expect(await inspect(path)).toMatchObject({ alive: true, stale: false });
    await worker.terminate();
    await vi.waitFor(async () => expect(await inspect(path)).toMatchObject({ alive: false, stale: true }));
  });
});

describe("waitForStale", () => {
  it("takes over from a holder in another container that stays silent", async () => {
    const path = lockPath();
    plant(path, "held.5.1@far.boot.20.n.0");
    expect((await acquire(path, { waitForStale: true })).token).toBe(6);
  });

  it("refuses at that holder's next heartbeat, and at once if it is known to live", async () => {
    const path = lockPath();
    plant(path, "held.5.1@far.boot.1000000.n.0");
    const waiting = acquire(path, { waitForStale: true });
    renameBaton(path, (name) => name.replace(/0$/, "1"));
    await expect(waiting).rejects.toMatchObject(HELD);
    const other = lockPath();
    await acquire(other, { staleMs: 1_000_000 });
    await expect(acquire(other, { waitForStale: true })).rejects.toMatchObject(HELD);
  });
});

it.each([
  ["a normal exit", "", 0],
  ["process.exit()", "process.exit(3)", 3],
  ["an uncaught exception", "setTimeout(() => { throw new Error() })", 1],
  ["an unhandled rejection", "Promise.reject(new Error())", 1],
])("releases every lock on %s, with no signal handler", async (_, ending, status) => {
  const paths = Array.from({ length: 12 }, lockPath);
  const input = `import { acquire } from ${JSON.stringify(DIST)};
    for (const path of ${JSON.stringify(paths)}) await acquire(path);
    console.log(process.eventNames().filter((name) => String(name).startsWith("SIG") && name !== "SIGWINCH"));
    ${ending}`;
  const child = spawnSync(process.execPath, ["--input-type=module"], { input, encoding: "utf8" });
  expect(child).toMatchObject({ status, stdout: "[]\n" });
  expect(child.stderr).not.toContain("MaxListeners");
  expect(paths.map((path) => readdirSync(path)[0].slice(0, 4))).toEqual(Array(12).fill("free"));
});

describe("the synchronous calls", () => {
  it("hold the lock while the function runs, and release it after a result or an error", () => {
    const path = lockPath();
    const inside = () => expect(() => acquireSync(path, { timeoutMs: Infinity })).toThrow("is held");
    expect(withLockSync(path, () => (inside(), 7), { durable: true })).toBe(7);
    expect(() => withLockSync(path, () => JSON.parse("{"))).toThrow(SyntaxError);
    acquireSync(path).releaseSync();
    expect(readdirSync(path)[0]).toMatch(/^free/);
  });

  it("wait for a busy lock", () => {
    const path = lockPath();
    plant(path, "held.5.1@far.boot.20.n.0");
    expect(acquireSync(path, { timeoutMs: Infinity }).token).toBe(6);
  });

  it("refuse a function whose work would outlast the lock", async () => {
    const path = lockPath();
    const work = vi.fn();
    expect(() => withLockSync(path, async () => work())).toThrow("Use withLock");
    expect(() => withLockSync(path, () => Promise.resolve())).toThrow("Use withLock");
    expect(work).not.toHaveBeenCalled();
    expect(await inspect(path)).toBeUndefined();
  });

  it("refuse an unknown option by name, as inspect does", async () => {
    expect(() => acquireSync(lockPath(), { stale: 5 })).toThrow('"stale"');
    expect(() => withLockSync(lockPath(), () => 1, { stale: 5 })).toThrow('"stale"');
    await expect(inspect(lockPath(), { stale: 5 })).rejects.toThrow('"stale"');
  });
});

it("is released at the end of a block by `await using` and `using`", async () => {
  const path = lockPath();
  {
    await using lock = await acquire(path);
    expect((await inspect(path)).token).toBe(lock.token);
  }
  {
    using lock = acquireSync(path);
    expect((await inspect(path)).token).toBe(lock.token);
  }
  expect(await inspect(path)).toBeUndefined();
});

it.runIf(process.geteuid?.() === 0)("made by root, belongs to the owner of its parent", async () => {
  const path = lockPath();
  chownSync(dirname(path), 1234, 2345);
  await acquire(path);
  for (const made of [path, join(path, readdirSync(path)[0])]) {
    expect(statSync(made)).toMatchObject({ uid: 1234, gid: 2345 });
  }
});

it.each(["free", "held"])(
  "takes a lock that the first release left %s, with the next token",
  async (state) => {
    const path = lockPath();
    cpSync(new URL(`fixtures/${state}.lock`, import.meta.url), path, { recursive: true });
    const token = Number(readdirSync(path)[0].split(".")[1]);
    age(path, 41_000);
    expect((await acquire(path)).token).toBe(token + 1);
  },
);
