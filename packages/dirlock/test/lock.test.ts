import { getEventListeners, once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { acquire, inspect, LockError, withLock } from "../src/index.js";
import { age, lockPath, plant } from "./support.js";

const LOST = expect.objectContaining({ code: "ERR_LOCK_LOST" });
const HELD = { code: "ERR_LOCK_HELD" };

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

describe("acquire", () => {
  it("refuses a busy lock at once, naming its holder", async () => {
    const path = lockPath();
    const { token } = await acquire(path);
    const error = await acquire(path).catch((error) => error);
    expect(error).toBeInstanceOf(LockError);
    expect(error).toMatchObject({
      ...HELD,
      holder: { pid: process.pid, token, alive: true, staleMs: 10_000 },
    });
    expect(error.message).toBe(`The lock ${path} is held by process ${process.pid} on ${hostname()}.`);
  });

  it("gives a higher token each time, and keeps one entry", async () => {
    const path = lockPath();
    let previous = 0;
    for (let i = 0; i < 20; i++) {
      const { token, release } = await acquire(path);
      expect(token).toBeGreaterThan(previous);
      expect(Number.isSafeInteger(token)).toBe(true);
      previous = token;
      await release();
      expect(readdirSync(path)).toHaveLength(1);
    }
    expect(readdirSync(dirname(path))).toEqual(["work.lock"]);
  });

  it("gives a higher token after the directory was deleted", async () => {
    const path = lockPath();
    const first = await withLock(path, ({ token }) => token);
    rmSync(path, { recursive: true });
    await setTimeout(2);
    expect((await acquire(path)).token).toBeGreaterThan(first);
  });

  it("admits one of many callers in the same process", async () => {
    const path = lockPath();
    const outcomes = await Promise.allSettled(Array.from({ length: 20 }, () => acquire(path)));
    expect(outcomes.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  });

  it("waits for a release, and leaves no listener on the signal", async () => {
    const path = lockPath();
    const { signal } = new AbortController();
    const first = await acquire(path);
    const waiting = acquire(path, { timeoutMs: Infinity, signal });
    await setTimeout(20);
    await first.release();
    expect((await waiting).token).toBe(first.token + 1);
    expect(getEventListeners(signal, "abort")).toEqual([]);
  });

  it("gives up after timeoutMs", async () => {
    const path = lockPath();
    await acquire(path);
    await expect(acquire(path, { timeoutMs: 20 })).rejects.toMatchObject(HELD);
  });

  it("stops waiting with the signal's reason", async () => {
    const path = lockPath();
    const reason = new Error("enough");
    await expect(acquire(path, { signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
    expect(existsSync(path)).toBe(false);
    await acquire(path);
    const controller = new AbortController();
    void setTimeout(10).then(() => controller.abort(reason));
    await expect(acquire(path, { timeoutMs: Infinity, signal: controller.signal })).rejects.toBe(reason);
  });

  it.each([
    [undefined, 0o700],
    [0o770, 0o770],
  ])("with mode %s makes a directory of exactly that mode", async (mode, expected) => {
    const umask = process.umask(0o027);
    onTestFinished(() => void process.umask(umask));
    const path = lockPath();
    await acquire(path, { mode });
    expect(statSync(path).mode & 0o777).toBe(expected);
  });

  it.each([
    ["staleMs", [0, -1, NaN, Infinity, "10"]],
    ["timeoutMs", [-1, NaN, "10"]],
    ["deposeLive", ["false"]],
    ["retries", [3]],
    ["mode", [0o600, 750, "700", 0o10700]],
  ])("refuses a bad %s by name, before touching the disk", async (name, values) => {
    const path = lockPath();
    for (const value of values) await expect(acquire(path, { [name]: value })).rejects.toThrow(name);
    expect(existsSync(path)).toBe(false);
  });

  it("refuses an empty path", async () => {
    await expect(acquire("")).rejects.toThrow("lockPath");
  });

  it.each([
    ["a file", (path) => writeFileSync(path, "data")],
    ["a directory of other files", (path) => plant(path, "notes.txt")],
    ["a dangling link", (path) => symlinkSync("nowhere", path)],
  ])("leaves %s in its way alone", async (_, make) => {
    const path = lockPath();
    make(path);
    const before = readdirSync(dirname(path), { recursive: true });
    await expect(acquire(path)).rejects.toMatchObject({ code: "ERR_LOCK_PATH" });
    expect(readdirSync(dirname(path), { recursive: true })).toEqual(before);
  });

  it("names a missing parent", async () => {
    const parent = lockPath();
    const expected = { code: "ERR_LOCK_PATH", hint: `Create ${parent} first.` };
    await expect(acquire(join(parent, "a.lock"))).rejects.toMatchObject(expected);
  });
});

describe("after power loss", () => {
  it("adopts an empty directory", async () => {
    const path = lockPath();
    mkdirSync(path);
    expect((await acquire(path)).assertHeld).not.toThrow();
  });

  it("goes on from the newest of several batons, and ignores strays", async () => {
    const path = lockPath();
    plant(path, "free.9.a", "held.10.1@far.boot.10000.b.3", "free.10.c", ".DS_Store");
    expect((await acquire(path)).token).toBe(11);
    expect(readdirSync(path).sort()).toEqual([".DS_Store", expect.stringMatching(/^held\.11\./)]);
  });

  async function spyOnSync() {
    const handle = await open(import.meta.filename);
    await handle.close();
    return vi.spyOn(Object.getPrototypeOf(handle), "sync");
  }

  it("has synced the baton and the directory's own name, if durable", async () => {
    const path = lockPath();
    const synced = [];
    (await spyOnSync()).mockImplementation(async function () {
      synced.push([(await this.stat()).ino, readdirSync(path)[0].slice(0, 4)]);
    });
    await withLock(path, () => expect(synced).toEqual([]));
    await acquire(path, { durable: true });
    expect(synced).toEqual([path, dirname(path)].map((each) => [statSync(each).ino, "held"]));
  });

  it("gives no token, and frees the lock, if that sync fails", async () => {
    const path = lockPath();
    (await spyOnSync()).mockRejectedValue(new Error("EIO"));
    await expect(acquire(path, { durable: true })).rejects.toThrow("EIO");
    expect(await inspect(path)).toBeUndefined();
  });
});

describe("takeover", () => {
  it("deposes a live holder that allows it only after four times its own staleMs", async () => {
    const path = lockPath();
    const first = await acquire(path, { staleMs: 1_000_000, deposeLive: true });
    age(path, 3_900_000);
    await expect(acquire(path, { staleMs: 1 })).rejects.toMatchObject(HELD);
    age(path, 4_100_000);
    expect(await inspect(path)).toMatchObject({ alive: true, stale: true });
    expect((await acquire(path)).token).toBe(first.token + 1);
  });

  it("does not take a pid of another host for dead", async () => {
    const path = lockPath();
    plant(path, "held.5.4194999@far.boot.100000.n.0");
    age(path, 300_000);
    await expect(acquire(path)).rejects.toMatchObject({
      holder: { host: "far", alive: undefined },
      hint: expect.stringMatching(/another host.*try again in \d+ s/),
    });
    age(path, 410_000);
    expect((await acquire(path)).token).toBe(6);
  });

  it("waits out a heartbeat dated in the future by its own clock", async () => {
    const path = lockPath();
    plant(path, "held.5.1@far.boot.10.n.0");
    age(path, -3_600_000);
    expect((await acquire(path, { timeoutMs: Infinity })).token).toBe(6);
  });

  it("tells the deposed holder, whose release leaves the successor alone", async () => {
    const path = lockPath();
    const first = await acquire(path, { deposeLive: true });
    age(path, 50_000);
    const second = await acquire(path);
    expect(first.assertHeld).toThrow(LOST);
    expect(first.signal.reason).toEqual(LOST);
    await first.release();
    expect(second.assertHeld).not.toThrow();
  });
});

describe("a held lock", () => {
  it("beats every half of staleMs, until it is released", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const path = lockPath();
    const lock = await acquire(path, { deposeLive: true });
    age(path, 50_000);
    vi.advanceTimersByTime(4999);
    expect((await inspect(path)).stale).toBe(true);
    vi.advanceTimersByTime(1);
    expect((await inspect(path)).stale).toBe(false);
    await lock.release();
    expect(vi.getTimerCount()).toBe(0);
    expect(await inspect(path)).toBeUndefined();
  });

  it("beats from assertHeld when timers cannot run", async () => {
    const path = lockPath();
    const lock = await acquire(path, { staleMs: 10 });
    const before = readdirSync(path);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    lock.assertHeld();
    expect(readdirSync(path)).not.toEqual(before);
  });

  it("aborts its signal, unasked, when the directory is removed", async () => {
    const path = lockPath();
    const { signal } = await acquire(path, { staleMs: 10 });
    rmSync(path, { recursive: true });
    await once(signal, "abort");
    expect(signal.reason).toEqual(LOST);
  });

  it("can be released twice, and is not held afterwards", async () => {
    const path = lockPath();
    const first = await acquire(path);
    await first.release();
    const second = await acquire(path);
    await first.release();
    expect(first.assertHeld).toThrow(LOST);
    expect(second.assertHeld).not.toThrow();
  });
});

describe("withLock and inspect", () => {
  it("releases after a result and after an error", async () => {
    const path = lockPath();
    expect(await withLock(path, () => inspect(path))).toMatchObject({ pid: process.pid, stale: false });
    await expect(withLock(path, () => Promise.reject(new Error("no")))).rejects.toThrow("no");
    expect(await inspect(path)).toBeUndefined();
  });

  it("gives no result for work during which the lock was lost", async () => {
    const path = lockPath();
    await expect(withLock(path, () => rmSync(path, { recursive: true }))).rejects.toEqual(LOST);
  });

  it("inspects without creating anything", async () => {
    const path = lockPath();
    expect(await inspect(path)).toBeUndefined();
    expect(readdirSync(dirname(path))).toEqual([]);
  });
});
