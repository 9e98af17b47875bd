import { writeFileSync } from "node:fs";
import { scratch } from "@x/test-kit";
import { expect, it } from "vitest";
import { Ledger } from "../src/index.js";
import { caught, decline, manual, UNKNOWN } from "./suite/handlers.js";
import { lineOf, logOf, open, readLog, stall } from "./support/scratch.js";

const idsOf = (ledger) => ledger.list().map(({ id }) => id);

it("forgets with a line of format 1, which a snapshot, a repair and compaction all honour", async () => {
  const { dir, ledger, coordinator } = await open(scratch(), { now: () => 5 });
  await caught(coordinator.run("gone", {}, decline));
  await coordinator.run("kept", {}, () => 1);
  await ledger.forget("gone");
  const line = {
    id: "gone",
    state: "ACCEPTED",
    updatedAt: 5,
    createdAt: 5,
    fingerprint: "",
    forgotten: true,
  };
  expect(readLog(dir).toString()).toContain(lineOf(line));
  expect([idsOf(ledger), idsOf(await Ledger.read(dir))]).toEqual([["kept"], ["kept"]]);

  const copy = scratch();
  writeFileSync(logOf(copy), `\uFEFF${readLog(dir)}`);
  expect(await Ledger.repair(copy)).toMatchObject({ records: 1, unknown: [] });
  await ledger.compact();
  expect(readLog(dir).toString()).not.toMatch(/gone|declined/i);
});

it("keeps the note of a request that a crash interrupts", async () => {
  const [{ dir, coordinator }, handler] = [await open(), manual()];
  const first = caught(coordinator.run("a", {}, handler.execute, { note: { order: 17 } }));
  await handler.started;
  stall(dir);
  const expected = { state: "UNKNOWN", note: { order: 17 } };
  expect((await Ledger.read(dir)).get("a")).toMatchObject(expected);
  expect((await open(dir)).ledger.get("a")).toMatchObject(expected);
  handler.finish();
  await first;
  await expect(coordinator.run("a", {}, decline)).rejects.toMatchObject(UNKNOWN);
});
