import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { scratch } from "@x/test-kit";
import { describe, expect, it } from "vitest";
import { Ledger } from "../src/index.js";
import { decline } from "./suite/handlers.js";
import { History } from "./support/history.js";
import { lineOf, logOf, open, readLog } from "./support/scratch.js";

const QUICK = { fsync: false };
const ACCEPT = { acceptLoss: true };
const lineAt = (bytes, offset) => bytes.toString("latin1", 0, offset).split("\n").length;

/** A small log with a base and later batches, as it is while open and once closed. */
async function sample() {
  const { dir, ledger } = await open(scratch(), QUICK);
  const history = new History();
  const stages = [];
  const unpadded = () => Buffer.from(readLog(dir).toString().replace(/\n+$/, "\n"));
  const note = () => stages.push({ length: unpadded().length, history: history.copy() });
  await history.run(ledger, "old", () => 1);
  await ledger.compact();
  note();
  await history.run(ledger, "no", () => (note(), decline()));
  note();
  await history.run(ledger, "yes", () => (note(), "é"));
  note();
  const crashed = Buffer.concat([unpadded(), Buffer.from("\n\n\n")]);
  await ledger.close();
  return { dir, history, stages, crashed, closed: readLog(dir) };
}

function plant(dir, bytes) {
  for (const name of readdirSync(dir)) if (name !== "ledger.lock") rmSync(`${dir}/${name}`);
  writeFileSync(logOf(dir), bytes);
}

it("cut at any byte, keeps all that was acknowledged by that length, or refuses to open", async () => {
  const { dir, stages, closed } = await sample();
  for (let length = 0; length <= closed.length; length++) {
    plant(dir, closed.subarray(0, length));
    const stage = stages.findLast((stage) => stage.length <= length);
    if (stage) expect(await stage.history.breaches(dir), `at ${length}`).toEqual([]);
    else await expect(Ledger.open(dir, QUICK)).rejects.toMatchObject({ code: "ERR_LEDGER_CORRUPT" });
  }
});

it.each([
  ["closed", (offset) => 1 << (offset % 8)],
  ["crashed", (offset, byte) => (offset % 2 && byte !== 0x0a ? byte ^ 0x0a : 0xff)],
])("with any byte of a %s log changed, loses nothing silently, and is repaired", async (kind, maskFor) => {
  const { dir, history, [kind]: bytes } = await sample();
  const lastCommit = bytes.lastIndexOf('{"crc"');
  for (let offset = 0; offset < bytes.length; offset++) {
    const damaged = Buffer.from(bytes);
    damaged[offset] ^= maskFor(offset, bytes[offset]);
    plant(dir, damaged);
    const outcome = await history.breaches(dir).catch((error) => error);
    if (Array.isArray(outcome)) {
      expect(outcome, `at ${offset}`).toEqual([]);
      expect(offset).toBeGreaterThanOrEqual(lastCommit);
      continue;
    }
    expect(outcome, `at ${offset}`).toMatchObject({
      code: "ERR_LEDGER_CORRUPT",
      line: lineAt(bytes, offset),
    });
    const report = await Ledger.repair(dir, QUICK);
    expect(readFileSync(report.originalPath).equals(damaged)).toBe(true);
    const admitted = report.unknown.map((id) => `${id} was lost`);
    const breaches = await history.breaches(dir);
    expect(admitted, `at ${offset}`).toEqual(expect.arrayContaining(breaches));
    expect(report.unknown.length, `at ${offset}`).toBeLessThanOrEqual(1);
  }
});

describe("a torn tail", () => {
  it("is set aside and reported, once", async () => {
    const { dir, closed, history } = await sample();
    const torn = '{"crc":"12345678","id":"half';
    plant(dir, `${closed}${torn}`);
    expect((await Ledger.read(dir)).list()).toHaveLength(3);
    const { ledger } = await open(dir);
    expect(ledger.recovery.truncatedBytes).toBe(torn.length);
    expect(readFileSync(ledger.recovery.tornPath, "utf8")).toBe(torn);
    await ledger.close();
    expect(await history.breaches(dir)).toEqual([]);
    expect((await open(dir)).ledger.recovery).toEqual({
      truncatedBytes: 0,
      tornPath: undefined,
      interrupted: [],
    });
  });

  it("is not what padding is", async () => {
    const { dir, crashed } = await sample();
    plant(dir, crashed);
    expect((await open(dir)).ledger.recovery.truncatedBytes).toBe(0);
  });

  it("is never longer than one write could be", async () => {
    const { dir, closed } = await sample();
    plant(dir, Buffer.concat([closed, Buffer.alloc(3 << 20, "x")]));
    await expect(Ledger.open(dir)).rejects.toMatchObject({ code: "ERR_LEDGER_CORRUPT" });
    expect(await Ledger.repair(dir, ACCEPT)).toMatchObject({ records: 3, unknown: [] });
  });
});

it("refuses to open with any line before the last removed or doubled", async () => {
  const { dir, closed } = await sample();
  const lines = closed.toString().split(/(?<=\n)/);
  for (let index = 0; index < lines.length - 1; index++) {
    for (const edited of [lines.toSpliced(index, 1), lines.toSpliced(index, 0, lines[index])]) {
      plant(dir, edited.join(""));
      await expect(Ledger.open(dir, QUICK), `line ${index + 1}`).rejects.toThrow(/damaged at line \d+/);
    }
  }
});

it("notices damage that comes after opening, and does not compact it away", async () => {
  const { dir, closed } = await sample();
  const { ledger, coordinator } = await open(dir);
  const damaged = closed.toString().replace('"old"', '"odd"');
  writeFileSync(logOf(dir), damaged);
  await expect(coordinator.run("old", { id: "old" }, () => 2)).rejects.toThrow("damaged at line 2");
  await expect(ledger.compact()).rejects.toThrow("damaged at line 2");
  expect(readLog(dir).toString()).toBe(damaged);
});

describe("a log that was saved again", () => {
  const eachLine = (change) => (text) => text.replace(/.+/g, (line) => change(line));

  it.each([
    ["CRLF line endings", eachLine((line) => `${line}\r`)],
    ["CR or CRLF", (text) => text.replaceAll("\n", "\r")],
    ["a byte order mark", (text) => `\uFEFF${text}`],
    ["text was added around it", eachLine((line) => `${line} \t `)],
    ["line 2: it is empty", eachLine((line) => `${line}\n`)],
  ])("is refused for %s, and repaired in full", async (cause, resave) => {
    const { dir, closed, history } = await sample();
    plant(dir, resave(closed.toString()));
    await expect(Ledger.open(dir)).rejects.toThrow(cause);
    await expect(Ledger.read(dir)).rejects.toThrow(cause);
    expect(await Ledger.repair(dir)).toMatchObject({ records: 3, damagedLines: [], unknown: [] });
    expect(await history.breaches(dir)).toEqual([]);
  });

  it.each([
    ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["reformatted", eachLine((line) => JSON.stringify(JSON.parse(line), null, 2))],
    ["reformatted", eachLine((line) => line.replaceAll('":', '": '))],
    ["not a ledger's header", () => '{"some":"other"}\n'.repeat(20)],
  ])("is not repaired to nothing when it is %s", async (cause, resave) => {
    const { dir, closed } = await sample();
    const resaved = Buffer.from(resave(closed.toString()));
    plant(dir, resaved);
    await expect(Ledger.open(dir)).rejects.toThrow(cause);
    await expect(Ledger.repair(dir)).rejects.toThrow(cause);
    expect(readLog(dir)).toEqual(resaved);
  });

  it("is repaired to UNKNOWN where only the spelling of a line changed", async () => {
    const { dir, closed } = await sample();
    plant(dir, closed.toString().replace("é", "\\u00e9").replace('"from":0', '"from":0.0,"x":1'));
    expect(await Ledger.repair(dir)).toMatchObject({ records: 3, unknown: ["yes"] });
  });

  it("opens without its final newline", async () => {
    const { dir, closed, history } = await sample();
    plant(dir, closed.subarray(0, -1));
    expect(await history.breaches(dir)).toEqual([]);
  });
});

describe("repair", () => {
  it("leaves a sound ledger alone", async () => {
    const { dir, closed } = await sample();
    expect(await Ledger.repair(dir)).toEqual({
      originalPath: undefined,
      records: 3,
      damagedLines: [],
      unknown: [],
    });
    expect(readLog(dir)).toEqual(closed);
  });

  it("makes an emptied ledger usable", async () => {
    const { dir } = await sample();
    plant(dir, "");
    await expect(Ledger.open(dir)).rejects.toThrow("the file is empty");
    expect((await Ledger.repair(dir, ACCEPT)).records).toBe(0);
    expect((await open(dir)).ledger.list()).toEqual([]);
  });

  it("does not trust ACCEPTED, since the line that started the request may be gone", async () => {
    const { dir, ledger } = await open();
    await ledger.accept("a");
    await ledger.markRunning("a");
    await ledger.close();
    plant(
      dir,
      readLog(dir)
        .toString()
        .replace(/.*RUNNING.*\n/, ""),
    );
    expect((await Ledger.repair(dir, ACCEPT)).unknown).toEqual(["a"]);
  });

  it("makes no record of a result that looks like one", async () => {
    const { dir, ledger, coordinator } = await open();
    const copied = { id: "b", state: "SUCCEEDED", updatedAt: 1, createdAt: 1, fingerprint: "", result: 1 };
    await coordinator.run("a", {}, () => JSON.parse(lineOf(copied)));
    await ledger.close();
    plant(dir, readLog(dir).toString().replace("SUCCEEDED", "SUCCEEDEd"));
    await Ledger.repair(dir);
    expect((await Ledger.read(dir)).list({ state: "SUCCEEDED" })).toEqual([]);
  });

  it("needs the lock, and a log", async () => {
    const { dir } = await open();
    await expect(Ledger.repair(dir)).rejects.toMatchObject({ code: "ERR_LEDGER_LOCKED" });
    mkdirSync(`${dir}/empty`);
    await expect(Ledger.repair(`${dir}/empty`)).rejects.toMatchObject({ code: "ENOENT" });
    expect(existsSync(`${dir}/empty/ledger.lock`)).toBe(false);
  });
});
