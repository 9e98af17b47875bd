import { appendFileSync, chownSync, cpSync, readdirSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "@x/test-kit";
import { expect, it } from "vitest";
import { Ledger } from "../src/index.js";
import { logOf, open, readLog, stall } from "./support/scratch.js";

const never = () => expect.unreachable("The handler ran.");

function copyFixture(name) {
  const dir = scratch();
  cpSync(new URL(`fixtures/${name}`, import.meta.url), dir, { recursive: true });
  return dir;
}

function renameBaton(dir, change) {
  const lock = join(dir, "ledger.lock");
  const [name] = readdirSync(lock);
  renameSync(join(lock, name), join(lock, change(name)));
}

it.each([
  ["closed", []],
  ["killed", ["running"]],
])("opens a ledger of the first release that was %s", async (name, interrupted) => {
  const dir = copyFixture(name);
  stall(dir);
  const { ledger, coordinator } = await open(dir);
  expect(ledger.recovery).toEqual({ truncatedBytes: 0, tornPath: undefined, interrupted });
  expect(ledger.get("paid").result).toEqual({ receipt: "r-1" });
  await expect(coordinator.run("declined", {}, never)).rejects.toMatchObject({ code: "DECLINED" });
  await expect(coordinator.run("unknown", {}, never)).rejects.toMatchObject({ code: "ERR_OUTCOME_UNKNOWN" });
  expect(await coordinator.run("waiting", {}, () => 1)).toBe(1);
});

it("takes over from a writer in another container once that is stale", async () => {
  const dir = copyFixture("killed");
  renameBaton(dir, (name) => name.replace(".15000.", ".50."));
  expect((await open(dir)).ledger.recovery.interrupted).toEqual(["running"]);
});

it("refuses as soon as that writer shows life, and at once with lockTimeoutMs: 0", async () => {
  const dir = copyFixture("killed");
  const LOCKED = { code: "ERR_LEDGER_LOCKED", holder: { host: "sample-host" } };
  await expect(Ledger.open(dir, { lockTimeoutMs: 0 })).rejects.toMatchObject(LOCKED);
  const opening = Ledger.open(dir);
  expect(await Promise.race([opening, new Promise((resolve) => setTimeout(resolve, 20, "watching"))])).toBe(
    "watching",
  );
  renameBaton(dir, (name) => name.replace(/0$/, "1"));
  await expect(opening).rejects.toMatchObject(LOCKED);
});

it.runIf(process.geteuid?.() === 0)("gives all that root makes to the directory's owner", async () => {
  const parent = scratch();
  chownSync(parent, 1234, 2345);
  const dir = join(parent, "a", "b");
  await (await Ledger.open(dir)).close();
  appendFileSync(logOf(dir), '{"crc":"torn');
  await (await Ledger.open(dir)).close();
  writeFileSync(logOf(dir), `\uFEFF${readLog(dir)}`);
  await Ledger.repair(dir);
  const names = readdirSync(parent, { recursive: true });
  expect(names.join()).toMatch(/\.torn/);
  for (const name of names)
    expect(statSync(join(parent, name)), name).toMatchObject({ uid: 1234, gid: 2345 });
});
