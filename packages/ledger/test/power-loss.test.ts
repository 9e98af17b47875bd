import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "@x/test-kit";
import { describe, expect, it } from "vitest";
import { Ledger } from "../src/index.js";
import { Disk, restore } from "./support/disk.js";
import { History, workload } from "./support/history.js";
import { logOf, readLog, seeded } from "./support/scratch.js";

const ledgerIn = (root) => join(root, "state", "requests");

/** The lock as it is once its holder's death has been noticed. */
function freedLock(dir) {
  const path = join(dir, "ledger.lock");
  const [baton] = existsSync(path) ? readdirSync(path) : [];
  return baton ? { [`free.${baton.split(".")[1]}.x`]: Buffer.alloc(0) } : {};
}

/** Runs `action`, and gives what a power cut would leave before each of its calls, and after the last. */
async function crashesOf(root, history, action, { mixes = 0, interfere = () => undefined } = {}) {
  const random = seeded(1);
  const fates = [() => false, ...Array(mixes).fill(() => random(2) === 0), ...(mixes ? [() => true] : [])];
  const crashes = new Map();
  const crash = (at) => {
    for (const survives of fates) {
      const image = disk.after(survives);
      const files = image.state?.requests;
      const key = Object.entries(files ?? {}).map(([name, bytes]) => name + bytes.toString("latin1"));
      if (files) files["ledger.lock"] = freedLock(ledgerIn(root));
      // Of two crashes that leave the same files, the later has more to answer for.
      crashes.set(key.join(), { at, image, history: history.copy() });
    }
  };
  let count = 0;
  const disk = new Disk(root, (call) => {
    crash(`call ${count}, ${call.name} ${call.path}`);
    return interfere(call, count++);
  });
  await disk.during(() => action(ledgerIn(root), history));
  crash("the end");
  return [...crashes.values()];
}

async function breachesOf(crashes, prepare = () => undefined) {
  const root = scratch();
  const found = [];
  for (const { at, image, history } of crashes) {
    restore(root, image);
    await prepare(ledgerIn(root));
    const breaches = await history.breaches(ledgerIn(root)).catch((error) => [error.message]);
    found.push(...breaches.map((breach) => `${at}: ${breach}`));
  }
  return found;
}

async function resume(dir, history) {
  const ledger = await Ledger.open(dir);
  // What recovery reports counts as acknowledged too.
  for (const { id, state, result } of ledger.list({ state: "SUCCEEDED" }))
    history.told.set(id, { state, result });
  await history.run(ledger, "resumed", () => 3);
  await ledger.close();
}

describe("a power cut", () => {
  it("at any call loses nothing acknowledged, and runs no handler twice", async () => {
    const crashes = await crashesOf(scratch(), new History(), workload, { mixes: 24 });
    expect(crashes.length).toBeGreaterThan(100);
    expect(crashes.at(-1).history.told.size).toBe(11);
    expect(await breachesOf(crashes)).toEqual([]);
  });

  it("at any call of the recovery from another does neither", async () => {
    const root = scratch();
    const first = await crashesOf(root, new History(), workload, { mixes: 2 });
    for (const { at, image, history } of first.filter((_, index) => index % 2)) {
      restore(root, image);
      expect(await breachesOf(await crashesOf(root, history, resume, { mixes: 1 })), at).toEqual([]);
    }
  });

  it("at any call of a repair leaves the original, and a ledger that can still be repaired", async () => {
    const root = scratch();
    const history = new History();
    await workload(ledgerIn(root), history);
    const damaged = readLog(ledgerIn(root)).fill("#", 10, 11);
    writeFileSync(logOf(ledgerIn(root)), damaged);
    const crashes = await crashesOf(root, history, (dir) => Ledger.repair(dir), { mixes: 16 });
    for (const { image } of crashes) expect(Object.values(image.state.requests)).toContainEqual(damaged);
    expect(await breachesOf(crashes, (dir) => Ledger.repair(dir, { fsync: false }))).toEqual([]);
  });

  it("spares a ledger that was made without syncs, once it has been opened with them", async () => {
    const crashes = await crashesOf(scratch(), new History(), async (dir, history) => {
      await (await Ledger.open(dir, { fsync: false })).close();
      await resume(dir, history);
    });
    expect(await breachesOf(crashes)).toEqual([]);
  });

  it("cannot take back what a snapshot showed", async () => {
    const skipOnce = { left: 0 };
    const interfere = ({ name }) => (name === "fdatasync" && skipOnce.left-- > 0 ? "skip" : undefined);
    const action = async (dir, history) => {
      const ledger = await Ledger.open(dir);
      skipOnce.left = 1;
      await ledger.accept("seen");
      expect((await Ledger.read(dir)).get("seen").state).toBe("ACCEPTED");
      history.told.set("seen", undefined);
      await ledger.close();
    };
    expect(await breachesOf(await crashesOf(scratch(), new History(), action, { interfere }))).toEqual([]);
  });
});

it("an I/O error at any call, then reopening, then a power cut, loses nothing either", async () => {
  let reported = 0;
  for (let failing = 0, reached = true; reached; failing++) {
    reached = false;
    let armed = true;
    const interfere = (_, count) => {
      if (!armed || count !== failing) return;
      reached = true;
      throw Object.assign(new Error("EIO: i/o error"), { code: "EIO" });
    };
    const action = async (dir, history) => {
      await workload(dir, history).catch((error) => {
        expect(error).toMatchObject({ code: "ERR_LEDGER_WRITE", cause: { code: "EIO" } });
        reported++;
      });
      armed = false;
      await resume(dir, history);
    };
    const crashes = await crashesOf(scratch(), new History(), action, { interfere });
    expect(await breachesOf(crashes.slice(-4)), `call ${failing}`).toEqual([]);
  }
  expect(reported).toBeGreaterThan(50);
});

it.each([
  ["a batch, off the main thread", ({ name }) => name === "fdatasync"],
  ["a batch, on the main thread", ({ name }) => name === "fdatasyncSync"],
  ["a new log", ({ name, path }) => name === "fsync" && path.endsWith(".tmp")],
  ["the directory", ({ name, path }) => name === "fsync" && path === "state/requests"],
  ["its parent", ({ name, path }) => name === "fsync" && path === "state"],
  ["its parent's parent", ({ name, path }) => name === "fsync" && path === "."],
])("these checks notice if the sync of %s is taken out", async (_, matches) => {
  const interfere = (call) => (matches(call) ? "skip" : undefined);
  expect(await breachesOf(await crashesOf(scratch(), new History(), workload, { interfere }))).not.toEqual(
    [],
  );
});
