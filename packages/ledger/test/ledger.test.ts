import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { scratch } from "@x/test-kit";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { Ledger } from "../src/index.js";
import { timeOut } from "./suite/handlers.js";
import { logOf, logText, open, readLog, stall } from "./support/scratch.js";

const STATE = { code: "ERR_LEDGER_STATE" };
const WRITE = { code: "ERR_LEDGER_WRITE" };
const HEADER = { format: "request-ledger", version: 1 };
const idsOf = (records) => records.map(({ id }) => id);
const modeOf = (...path) => fs.statSync(join(...path)).mode & 0o777;

afterEach(() => vi.restoreAllMocks());

describe("states", () => {
  it("shows one only when its sync has returned", async () => {
    const { ledger } = await open();
    const syncing = new Promise((resolve) =>
      vi.spyOn(fs, "fdatasync").mockImplementationOnce((_, done) => resolve(done)),
    );
    const accepted = vi.fn();
    const accepting = ledger.accept("a").then(accepted);
    const finishSync = await syncing;
    await new Promise(setImmediate);
    expect([ledger.get("a"), ledger.list(), accepted.mock.calls]).toEqual([undefined, [], []]);
    finishSync(null);
    await accepting;
    expect(ledger.get("a").state).toBe("ACCEPTED");
  });

  it("lets one of two callers start a request", async () => {
    const { ledger } = await open();
    const calls = [ledger.accept("a"), ledger.markRunning("a"), ledger.markRunning("a")];
    expect(await Promise.allSettled(calls)).toMatchObject([
      {},
      { value: { state: "RUNNING" } },
      { reason: STATE },
    ]);
  });

  it("keeps a success without a result through compaction, reopening and repair", async () => {
    const { dir, ledger } = await open();
    await ledger.accept("a");
    await ledger.markRunning("a");
    await ledger.succeed("a");
    await ledger.compact();
    await ledger.close();
    fs.writeFileSync(logOf(dir), `\uFEFF${readLog(dir)}`);
    await Ledger.repair(dir);
    expect(await (await open(dir)).coordinator.run("a", undefined, () => "again")).toBeUndefined();
  });

  it("reopens RUNNING as UNKNOWN, and keeps ACCEPTED", async () => {
    const { dir, ledger } = await open();
    await Promise.all([ledger.accept("waiting"), ledger.accept("begun"), ledger.markRunning("begun")]);
    await ledger.close();
    const { ledger: reopened, coordinator } = await open(dir);
    expect(reopened.recovery.interrupted).toEqual(["begun"]);
    await expect(coordinator.run("begun", undefined, () => 1)).rejects.toMatchObject({
      code: "ERR_OUTCOME_UNKNOWN",
    });
    expect(await coordinator.run("waiting", undefined, () => 1)).toBe(1);
  });

  it("finishes the writes under way on closing, and refuses later calls", async () => {
    const { dir, ledger } = await open();
    await Promise.all([ledger.accept("a"), ledger.close(), ledger.close()]);
    await expect(ledger.compact()).rejects.toMatchObject(WRITE);
    await expect(ledger.accept("b")).rejects.toThrow("has been closed");
    expect(() => ledger.list()).toThrow("has been closed");
    expect(idsOf((await open(dir)).ledger.list())).toEqual(["a"]);
  });
});

describe("syncs", () => {
  it("shares one among all that arrive together", async () => {
    const { coordinator } = await open();
    const sync = vi.spyOn(fs, "fdatasync");
    await Promise.all(Array.from({ length: 100 }, (_, n) => coordinator.run(`r${n}`, {}, () => n)));
    expect(sync).toHaveBeenCalledTimes(2);
  });

  it("leaves the main thread as soon as one is slow", async () => {
    const { ledger } = await open();
    const disk = { now: 0, syncMs: 0 };
    vi.spyOn(performance, "now").mockImplementation(() => disk.now);
    vi.spyOn(fs, "fdatasync").mockImplementation((_, done) => ((disk.now += disk.syncMs), done(null)));
    const blocking = vi.spyOn(fs, "fdatasyncSync").mockImplementation(() => void (disk.now += disk.syncMs));
    for (let n = 0; n < 20; n++) await ledger.accept(`quick${n}`);
    blocking.mockClear();
    disk.syncMs = 10;
    for (let n = 0; n < 20; n++) await ledger.accept(`slow${n}`);
    expect(blocking).toHaveBeenCalledOnce();
  });

  it("reports no success after one fails, and refuses writes until reopened", async () => {
    const { dir, ledger, coordinator } = await open();
    const failNextSync = () =>
      vi.spyOn(fs, "fdatasync").mockImplementationOnce((_, done) => done(new Error("EIO")));
    await expect(coordinator.run("a", {}, () => (failNextSync(), 1))).rejects.toMatchObject(WRITE);
    expect(ledger.get("a").state).toBe("RUNNING");
    const execute = vi.fn(() => 2);
    await expect(coordinator.run("b", {}, execute)).rejects.toMatchObject(WRITE);
    expect(execute).not.toHaveBeenCalled();
    await ledger.close();
    expect(await (await open(dir)).coordinator.run("b", {}, execute)).toBe(2);
  });
});

describe("opening", () => {
  it("refuses a second writer, or waits for it", async () => {
    const { dir, ledger } = await open();
    await expect(Ledger.open(dir)).rejects.toMatchObject({
      code: "ERR_LEDGER_LOCKED",
      holder: { pid: process.pid },
    });
    const signal = AbortSignal.timeout(10);
    await expect(Ledger.open(dir, { lockTimeoutMs: Infinity, signal })).rejects.toMatchObject({
      name: "TimeoutError",
    });
    const waiting = open(dir, { lockTimeoutMs: Infinity });
    await ledger.accept("a");
    await ledger.close();
    expect(idsOf((await waiting).ledger.list())).toEqual(["a"]);
  });

  it("goes on in the same file only after a clean close", async () => {
    const { dir, ledger } = await open();
    const { ino } = fs.statSync(logOf(dir));
    await ledger.close();
    await open(dir);
    expect(fs.statSync(logOf(dir)).ino).toBe(ino);
    stall(dir);
    await open(dir);
    expect(fs.statSync(logOf(dir)).ino).not.toBe(ino);
  });

  it.each([
    [undefined, 0o700, 0o600],
    [0o770, 0o770, 0o660],
  ])("with mode %s gives exact permissions, whatever the umask", async (mode, directory, file) => {
    const umask = process.umask(0o022);
    onTestFinished(() => void process.umask(umask));
    const { dir, ledger } = await open(join(scratch(), "a", "b"), { mode });
    await ledger.compact();
    expect([modeOf(dir, ".."), modeOf(dir), modeOf(dir, "ledger.lock")]).toEqual(Array(3).fill(directory));
    await ledger.close();
    fs.writeFileSync(logOf(dir), `\uFEFF${readLog(dir)}`);
    await Ledger.repair(dir);
    expect(modeOf(logOf(dir))).toBe(file);
  });

  it.each([
    ["ttlMs", 0],
    ["ttlMs", "1h"],
    ["fsync", "no"],
    ["mode", 0o600],
    ["lockTimeoutMs", -1],
    ["staleMs", 0],
  ])("refuses %s: %j by name", async (name, value) => {
    await expect(Ledger.open(scratch(), { [name]: value })).rejects.toThrow(name);
  });

  it.each(["open", "read", "repair"])(
    "says so when %s is given the file instead of its directory",
    async (method) => {
      const { dir } = await open();
      await expect(Ledger[method](logOf(dir))).rejects.toThrow("ledger.jsonl is not a directory");
    },
  );
});

describe("the format", () => {
  it("is written as specified", async () => {
    const { dir, ledger, coordinator } = await open(scratch(), { now: () => 5 });
    await coordinator.run("a", { z: 1, b: 2 }, () => "ok");
    await ledger.close();
    const fingerprint = createHash("sha256").update('{"b":2,"z":1}').digest("base64url");
    const record = (state) => ({ id: "a", state, updatedAt: 5, createdAt: 5, fingerprint });
    const expected = logText([HEADER], [], [record("RUNNING")], [{ ...record("SUCCEEDED"), result: "ok" }]);
    const text = readLog(dir).toString();
    expect(text.slice(0, expected.length)).toBe(expected);
    expect(JSON.parse(text.slice(expected.length))).toMatchObject({
      from: expected.length,
      closed: expect.any(Number),
    });
  });

  it("of another version is left alone", async () => {
    const dir = scratch();
    const text = logText([{ ...HEADER, version: 2 }], []);
    fs.writeFileSync(logOf(dir), text);
    for (const method of ["open", "read", "repair"]) {
      await expect(Ledger[method](dir)).rejects.toMatchObject({ code: "ERR_LEDGER_VERSION" });
    }
    expect(readLog(dir).toString()).toBe(text);
  });

  it("holds the largest ids and results, several to a turn", async () => {
    const { dir, ledger, coordinator } = await open();
    const ids = ["\0", "\u0001", "\u0002"].map((character) => character.repeat(1024));
    const result = "é".repeat((1 << 19) - 1);
    await Promise.all(ids.map((id) => coordinator.run(id, {}, () => result)));
    await ledger.compact();
    await ledger.close();
    const { ledger: reopened } = await open(dir);
    expect(ids.map((id) => reopened.get(id).result === result)).toEqual([true, true, true]);
  });

  it("tells 200,000 ids apart, some of which share a hash", async () => {
    const { dir, ledger } = await open(scratch(), { fsync: false });
    const ids = Array.from({ length: 200_000 }, (_, n) => createHash("md5").update(`${n}`).digest("base64"));
    for (let n = 0; n < ids.length; n += 1000)
      await Promise.all(ids.slice(n, n + 1000).map((id) => ledger.accept(id)));
    await ledger.close();
    expect(idsOf((await open(dir)).ledger.list()).join()).toBe(ids.join());
  });
});

describe("compaction and expiry", () => {
  it("keeps the file small by itself, and never expires an unfinished request", async () => {
    let time = 0;
    const { dir, ledger, coordinator } = await open(scratch(), { ttlMs: 10, now: () => time, fsync: false });
    await ledger.accept("waiting");
    await expect(coordinator.run("unknown", {}, timeOut)).rejects.toThrow();
    for (; time < 2000; time++) await coordinator.run(`r${time}`, {}, () => "x".repeat(200));
    await ledger.close();
    expect(readLog(dir).length).toBeLessThan(100_000);
    const snapshot = await Ledger.read(dir, { ttlMs: 3, now: () => time });
    expect(idsOf(snapshot.list())).toEqual(["waiting", "unknown", "r1998", "r1999"]);
  });

  it("leaks no descriptor", async () => {
    const dir = scratch();
    const opened = vi.spyOn(fs, "openSync");
    const closers = [vi.spyOn(fs, "close"), vi.spyOn(fs, "closeSync")];
    for (let round = 0; round < 3; round++) {
      const ledger = await Ledger.open(dir);
      await ledger.compact();
      if (round === 1) await Promise.all([ledger.accept("a"), ledger.markRunning("a")]);
      await Ledger.read(dir);
      await ledger.close();
    }
    const descriptors = opened.mock.results.filter(({ type }) => type === "return").map(({ value }) => value);
    expect(
      closers
        .flatMap(({ mock }) => mock.calls)
        .map(([fd]) => fd)
        .sort(),
    ).toEqual(descriptors.sort());
  });
});

describe("Ledger.read", () => {
  it("gives a snapshot that later writes do not change", async () => {
    const { dir, ledger } = await open();
    await Promise.all([ledger.accept("a"), ledger.markRunning("a")]);
    const snapshot = await Ledger.read(dir);
    await Promise.all([ledger.succeed("a", 1), ledger.accept("b"), ledger.compact()]);
    expect(snapshot.list()).toMatchObject([{ id: "a", state: "RUNNING" }]);
    expect(snapshot.get("b")).toBeUndefined();
    expect(() => snapshot.list({ state: "DONE" })).toThrow("state must be one of");
  });

  it("shows RUNNING as UNKNOWN when no writer is left, and changes nothing", async () => {
    const { dir, ledger } = await open();
    await Promise.all([ledger.accept("a"), ledger.markRunning("a")]);
    await ledger.close();
    const before = [readLog(dir), fs.readdirSync(dir, { recursive: true })];
    const snapshot = await Ledger.read(dir);
    expect(snapshot.list({ state: "UNKNOWN" })).toEqual([snapshot.get("a")]);
    expect(snapshot.list({ state: "RUNNING" })).toEqual([]);
    expect([readLog(dir), fs.readdirSync(dir, { recursive: true })]).toEqual(before);
  });

  it("takes an empty directory for an empty ledger, but not a missing one", async () => {
    expect((await Ledger.read(scratch())).list()).toEqual([]);
    await expect(Ledger.read(join(scratch(), "typo"))).rejects.toMatchObject({ code: "ENOENT" });
  });
});
