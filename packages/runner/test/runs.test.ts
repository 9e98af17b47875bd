import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { systemClock } from "@x/backoff";
import { Ledger } from "@x/ledger";
import { lockMirror } from "@x/mirror";
import { scratch } from "@x/test-kit";
import { expect, test } from "vitest";
import { listRuns, publishMirror, repairRuns } from "../src/index.js";
import { forges, setUp } from "./setup.js";

const DAY_MS = 86_400_000;
const ledgerOf = (dir) => join(dir, ".forge-sync/ledger");
const after = (days) => ({ ...systemClock, now: () => Date.now() + days * DAY_MS });
const states = async (dir, options) =>
  (await listRuns(dir, options)).map(({ id, state }) => `${id} ${state}`);

test("lists syncs and publishes newest first, with what each spent and changed", async () => {
  const { forge, project, dir, sync } = await setUp();
  await sync();
  const spent = forge.log.total;
  const { commit } = await publishMirror(dir, { forges });
  project.revokeAccess();
  await expect(sync()).rejects.toMatchObject({ code: "ERR_NO_ACCESS" });

  const runs = await listRuns(dir);
  expect(runs).toMatchObject([
    { kind: "sync", state: "FAILED", outcome: "failed", requests: forge.log.total - spent, items_changed: 0 },
    { kind: "publish", state: "SUCCEEDED", outcome: "complete", requests: 0, items_changed: 5, commit },
    { kind: "sync", state: "SUCCEEDED", requests: spent, items_changed: 5, failure: null },
  ]);
  expect(runs[0].failure).toContain("Cannot read acme/widgets");
  expect(runs[2].finished_at > runs[2].started_at).toBe(true);
});

test("a run that is out of quota is no success", async () => {
  const { dir, sync } = await setUp({ forgeOptions: { quota: { anonymous: 8, token: 8 } } });
  expect((await sync()).state).toBe("partial");
  expect(await listRuns(dir)).toMatchObject([{ state: "FAILED", outcome: "partial", requests: 6 }]);
});

test("shows a sync while it runs", async () => {
  const { forge, dir, sync } = await setUp();
  let seen;
  forge.beforeRequest = async () => void (seen ??= await listRuns(dir));
  await sync();
  expect(seen).toMatchObject([{ state: "RUNNING", outcome: null, finished_at: null }]);
});

test("a completed id is answered from the record, with no request, even while the mirror is locked", async () => {
  const { forge, dir, sync } = await setUp();
  const first = await sync({ requestId: "nightly 7" });
  forge.log.clear();
  const store = await lockMirror(dir);
  expect(await sync({ requestId: "nightly 7" }).finally(() => store.close())).toEqual({
    ...first,
    replayed: true,
  });
  expect(forge.log.total).toBe(0);
  expect(await states(dir)).toEqual(["nightly 7 SUCCEEDED"]);
});

test("an id that failed or fell short gets a new attempt, with its own record", async () => {
  const { project, dir, sync } = await setUp();
  project.revokeAccess();
  await expect(sync({ requestId: "a" })).rejects.toThrow();
  project.restoreAccess();
  const stop = new AbortController();
  await sync({ requestId: "a", signal: stop.signal, onEvent: () => stop.abort() });
  expect(await sync({ requestId: "a" })).toMatchObject({ state: "complete", replayed: false });
  expect(await sync({ requestId: "a" })).toMatchObject({ state: "complete", replayed: true });
  expect(await states(dir)).toEqual(["a (attempt 3) SUCCEEDED", "a (attempt 2) FAILED", "a FAILED"]);
});

test("a completed id does not vouch for another project", async () => {
  const { forge, sync } = await setUp();
  forge.addProject("acme/other");
  await sync({ requestId: "a" });
  await expect(sync({ requestId: "a", name: "acme/other" })).rejects.toMatchObject({
    code: "ERR_OTHER_PROJECT",
  });
});

test.each([
  "",
  " a",
  "a\nb",
  "\u001b[2J",
  "x".repeat(201),
  "a (attempt 2)",
  "publish-20270101T000000Z-00000000",
])("refuses the id %j before any work", async (requestId) => {
  const { root, sync } = await setUp({ seed: {} });
  await expect(sync({ requestId })).rejects.toMatchObject({ code: "ERR_BAD_ARGUMENT" });
  expect(readdirSync(root)).toEqual([]);
});

test("old runs expire, and a killed one is settled only when it is as old", async () => {
  const { dir, sync } = await setUp();
  await sync({ requestId: "old" });
  const ledger = await Ledger.open(ledgerOf(dir));
  await ledger.accept("killed", "sync");
  await ledger.markRunning("killed");
  await ledger.close();

  await sync({ requestId: "b", clock: after(29) });
  expect(await states(dir, { clock: after(29) })).toEqual(["b SUCCEEDED", "killed UNKNOWN", "old SUCCEEDED"]);
  await sync({ requestId: "c", clock: after(31) });
  expect((await listRuns(dir, { clock: after(31) })).slice(2)).toMatchObject([
    {
      id: "killed",
      state: "FAILED",
      outcome: null,
      finished_at: null,
      failure: expect.stringMatching(/^Interrupted/),
    },
  ]);
  await sync({ requestId: "d", clock: after(62) });
  expect(await states(dir, { clock: after(62) })).toEqual(["d SUCCEEDED"]);
});

test("a damaged ledger costs neither the sync nor the publish, and can be repaired", async () => {
  const { project, dir, sync } = await setUp();
  for (const requestId of ["first", "second", "third"]) await sync({ requestId });
  const file = join(
    ledgerOf(dir),
    readdirSync(ledgerOf(dir)).find((name) => name.endsWith(".jsonl")),
  );
  writeFileSync(file, readFileSync(file, "utf8").replace('"first"', '"fir5t"'));

  const warnings = [];
  const onWarning = (warning) => void warnings.push(warning);
  project.openIssue({ title: "New" });
  expect(await sync({ requestId: "fourth", onWarning })).toMatchObject({
    state: "complete",
    itemsChanged: 1,
  });
  expect((await publishMirror(dir, { forges, onWarning })).itemsChanged).toBe(6);
  const trouble = {
    code: "ERR_RUN_LEDGER",
    message: expect.stringContaining("is damaged at line"),
    hint: `Run: forge-sync runs ${dir} --repair`,
  };
  expect(warnings).toEqual([trouble, trouble]);
  await expect(listRuns(dir)).rejects.toMatchObject(trouble);

  expect((await repairRuns(dir)).damagedLines).toHaveLength(1);
  expect(await states(dir)).toContain("third SUCCEEDED");
  expect(await repairRuns(dir)).toBeUndefined();
});

test("a ledger that cannot be opened at all does not stop the sync", async () => {
  const { dir, sync } = await setUp();
  mkdirSync(join(dir, ".forge-sync"), { recursive: true });
  chmodSync(dir, 0o700);
  writeFileSync(ledgerOf(dir), "");
  const warnings = [];
  expect((await sync({ onWarning: (warning) => warnings.push(warning.code) })).state).toBe("complete");
  expect(warnings).toEqual(["ERR_RUN_LEDGER"]);
});

test("a mirror without a record has no runs, and another directory is no mirror", async () => {
  const { dir, sync } = await setUp();
  await sync();
  rmSync(ledgerOf(dir), { recursive: true });
  expect(await listRuns(dir)).toEqual([]);
  await expect(listRuns(scratch())).rejects.toMatchObject({ code: "ERR_NOT_A_MIRROR" });
});
