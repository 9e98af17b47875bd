import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { inspect } from "@x/dirlock";
import { scratch } from "@x/test-kit";
import { describe, expect, it, vi } from "vitest";
import { Ledger } from "../src/index.js";
import { Disk } from "./support/disk.js";
import { History } from "./support/history.js";
import { logOf, open, seeded, stall } from "./support/scratch.js";
import { historyOf, runWriter, Writers } from "./support/writers.js";

const works = (command, ...args) => spawnSync(command, args).status === 0;
const errorsOf = (events) =>
  events.filter(([kind]) => kind === "error").map(([, ...codes]) => codes.join(" "));

it("survives kill -9 again and again, and restarts with no help", async () => {
  const [dir, writers, random] = [scratch(), new Writers(), seeded(6)];
  for (let round = 0; round < 20; round++) {
    // Every round asks for the same ids from the start, as a retrying client would.
    const { kill } = writers.start({ dir, options: { staleMs: 40 }, width: 1 + random(8), compactEvery: 25 });
    await writers.progress();
    await setTimeout(random(15));
    await kill();
  }
  expect(errorsOf(writers.events())).toEqual([]);
  expect(await historyOf(writers.events()).breaches(dir, {})).toEqual([]);
  expect(readdirSync(dir).filter((name) => name.endsWith(".tmp"))).toEqual([]);
});

it("loses nothing to writers that are stopped, deposed and continued", async () => {
  const [dir, writers, random] = [scratch(), new Writers(), seeded(7)];
  const job = { dir, options: { staleMs: 600_000, lockTimeoutMs: 600_000 }, width: 3, compactEvery: 10 };
  const crew = [writers.start(job), writers.start(job), writers.start(job)];
  const holder = async () => (await inspect(join(dir, "ledger.lock")))?.pid;
  for (let round = 0; round < 25; round++) {
    await writers.progress();
    await setTimeout(random(5));
    const pid = await holder();
    const { child } = crew.find(({ child }) => child.pid === pid);
    child.kill("SIGSTOP");
    const deposed = async () => (await holder()) !== pid || (stall(dir), false);
    await vi.waitUntil(deposed, { timeout: 30_000, interval: 1 });
    // It wakes either during its successor's recovery, or after it.
    if (random(2)) await writers.progress();
    child.kill("SIGCONT");
  }
  await Promise.all(crew.map(({ kill }) => kill()));
  stall(dir);
  expect(errorsOf(writers.events())).toContain("ERR_LEDGER_WRITE ERR_LOCK_LOST");
  expect(errorsOf(writers.events()).filter((codes) => !codes.startsWith("ERR_LEDGER_WRITE"))).toEqual([]);
  expect(await historyOf(writers.events()).breaches(dir)).toEqual([]);
});

it("loses nothing to a writer that is deposed at any one of its calls", async () => {
  let deposed = 0;
  for (let stalling = 0, reached = true; reached; stalling++) {
    const [dir, history] = [scratch(), new History()];
    await (await Ledger.open(dir, { fsync: false })).close();
    let count = 0;
    const disk = new Disk(dir, () => {
      if (count++ !== stalling) return;
      stall(dir);
      historyOf(runWriter({ dir, count: 3, options: { fsync: false }, leaveOpen: stalling % 2 }), history);
    });
    const session = async () => {
      const { ledger } = await open(dir);
      const repeats = (id) => history.started.has(id) && expect.unreachable(`${id} ran twice`);
      await history.run(ledger, "own", () => 1);
      await ledger.compact();
      await ledger.accept("r0", { id: "r0" }).then(({ state }) => state === "ACCEPTED" && repeats("r0"));
      await ledger.close();
    };
    await disk.during(session).catch((error) => {
      expect(error.code, error.message).toBe("ERR_LEDGER_WRITE");
      deposed++;
    });
    reached = count > stalling;
    stall(dir);
    expect(await history.breaches(dir), `call ${stalling}`).toEqual([]);
  }
  expect(deposed).toBeGreaterThan(10);
});

it("gives snapshots that have all that was acknowledged, while another process writes and compacts", async () => {
  const [dir, writers] = [scratch(), new Writers()];
  writers.start({ dir, width: 2, compactEvery: 200, count: 3000 });
  await writers.progress();
  for (let round = 0; round < 40; round++) {
    const told = writers.events("told").slice(-20);
    const snapshot = await Ledger.read(dir);
    expect(told.map(([kind, id]) => [kind, id, snapshot.get(id)?.result])).toEqual(told);
  }
});

describe("a full disk", () => {
  it.runIf(works("prlimit", "--version")).each([30, 700, 5000, 40_000])(
    "at %i bytes of a file loses nothing",
    async (limit) => {
      const dir = scratch();
      const job = { dir, width: 3, count: 1000 };
      const events = runWriter(job, ["prlimit", `--fsize=${limit}`]);
      expect(errorsOf(events)).toEqual(["ERR_LEDGER_WRITE EFBIG"]);
      const history = historyOf(events);
      expect(history.told.size).toBeGreaterThanOrEqual(Math.floor(limit / 2000));
      expect(await historyOf(runWriter({ ...job, count: 100 }), history).breaches(dir)).toEqual([]);
    },
  );

  it.runIf(works("unshare", "--mount", "mount", "-t", "tmpfs", "none", import.meta.dirname))(
    "loses nothing when the recovery finds no room either",
    async () => {
      const [small, dir] = [scratch(), scratch()];
      const script =
        'mount -t tmpfs -o size=64k none "$0" && to=$1 && shift && "$@" && "$@" && cp -r "$0/." "$to"';
      const events = runWriter({ dir: small, width: 3 }, [
        "unshare",
        "--mount",
        "sh",
        "-c",
        script,
        small,
        dir,
      ]);
      expect(errorsOf(events)).toEqual(Array(2).fill("ERR_LEDGER_WRITE ENOSPC"));
      const history = historyOf(events);
      expect(history.told.size).toBeGreaterThan(20);
      expect(await history.breaches(dir)).toEqual([]);
    },
  );
});

it.runIf(works("jq", "--version"))("can be read by jq while it is open", async () => {
  const { dir, coordinator } = await open();
  await coordinator.run("a", {}, () => ({ text: "é\n" }));
  const filter = "[inputs | select(.id)] | INDEX(.id) | .a.result";
  expect(JSON.parse(execFileSync("jq", ["-n", filter, logOf(dir)]))).toEqual({ text: "é\n" });
});
