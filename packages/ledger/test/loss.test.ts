import { readdirSync, writeFileSync } from "node:fs";
import { scratch } from "@x/test-kit";
import { expect, it } from "vitest";
import { Ledger } from "../src/index.js";
import { logOf, open, readLog, seeded } from "./support/scratch.js";

const COUNT = 300;
const START = Date.UTC(2026, 0, 1);
const timeOf = (n) => START + 60_000 * n;
const OPTIONS = { fsync: false, now: () => timeOf(COUNT) };

/** A closed ledger with a request for each minute. */
async function sample(compact) {
  let n = 0;
  const { dir, ledger, coordinator } = await open(scratch(), { fsync: false, now: () => timeOf(n) });
  for (; n < COUNT; n++) await coordinator.run(`order-${n}`, n, () => "x".repeat(n % 50));
  if (compact) await ledger.compact();
  await ledger.close();
  return { dir, bytes: readLog(dir) };
}

async function vanished(dir) {
  const snapshot = await Ledger.read(dir);
  return Array.from({ length: COUNT }, (_, n) => n).filter((n) => !snapshot.get(`order-${n}`));
}

it.each([false, true])(
  "refuses a zeroed block unless the loss is accepted, and names its span (fully compacted: %s)",
  async (compact) => {
    const { dir, bytes } = await sample(compact);
    writeFileSync(logOf(dir), bytes.fill(0, bytes.length - 12_288, bytes.length - 8192));
    const error = await Ledger.repair(dir, OPTIONS).catch((error) => error);
    expect(error.code).toBe("ERR_LEDGER_LOSS");
    expect(readLog(dir).equals(bytes)).toBe(true);
    expect(readdirSync(dir).sort()).toEqual(["ledger.jsonl", "ledger.lock"]);

    const { inDoubt } = await Ledger.repair(dir, { ...OPTIONS, acceptLoss: true });
    expect(error.inDoubt).toEqual(inDoubt);
    expect(error.message).toContain(
      `between ${new Date(inDoubt.from).toJSON()} and ${new Date(inDoubt.to).toJSON()}`,
    );
    const gone = await vanished(dir);
    expect([timeOf(gone[0] - 2), timeOf(gone[0] - 1)]).toContain(inDoubt.from);
    expect([timeOf(gone.at(-1) + 1), timeOf(gone.at(-1) + 2)]).toContain(inDoubt.to);
  },
);

const cut = (bytes, from, to) => Buffer.concat([bytes.subarray(0, from), bytes.subarray(to)]);

it.each([
  ["zeros", (bytes, from, to) => Buffer.from(bytes).fill(0, from, to)],
  ["text", (bytes, from, to) => Buffer.from(bytes).fill("x", from, to)],
  ["newlines", (bytes, from, to) => Buffer.from(bytes).fill("\n", from, to)],
  [
    "a copy of other lines",
    (bytes, from, to) => Buffer.from(bytes).fill(bytes.subarray(1000, 6000), from, to),
  ],
  ["a removed stretch", cut],
  ["removed lines", (bytes, from, to) => cut(bytes, bytes.indexOf("\n", from), bytes.indexOf("\n", to))],
])("after %s, every request that vanished lies in the span in doubt", async (_, damage) => {
  const random = seeded(8);
  let losses = 0;
  for (const { dir, bytes } of [await sample(false), await sample(true)]) {
    for (let round = 0; round < 20; round++) {
      const from = random(bytes.length - 5000);
      writeFileSync(logOf(dir), damage(bytes, from, from + 2 + random([20, 400, 4096][round % 3])));
      const { inDoubt } = await Ledger.repair(dir, { ...OPTIONS, acceptLoss: true });
      const gone = await vanished(dir);
      losses += gone.length;
      expect(
        gone.filter((n) => !(inDoubt?.from <= timeOf(n) && timeOf(n) <= inDoubt.to)),
        `round ${round}`,
      ).toEqual([]);
    }
  }
  expect(losses).toBeGreaterThan(0);
});

it("doubts all that came after the cut, in a compacted log that was cut short", async () => {
  const { dir, bytes } = await sample(true);
  writeFileSync(logOf(dir), bytes.subarray(0, bytes.indexOf("\n", bytes.indexOf('"order-99"')) + 1));
  await expect(Ledger.repair(dir, OPTIONS)).rejects.toMatchObject({
    inDoubt: { from: timeOf(99), to: timeOf(COUNT) },
  });
});

it("doubts a line whose id may be what was changed", async () => {
  const { dir, bytes } = await sample(true);
  writeFileSync(logOf(dir), bytes.toString().replace('"order-7"', '"orXXr-7"'));
  await expect(Ledger.repair(dir)).rejects.toMatchObject({ inDoubt: { from: timeOf(6), to: timeOf(8) } });
});

it("needs no acceptLoss where the damaged line's request is known", async () => {
  const { dir, bytes } = await sample(false);
  const at = bytes.indexOf('"order-297","state":"SUCCEEDED"') + 60;
  writeFileSync(logOf(dir), bytes.fill(0, at, at + 40));
  expect(await Ledger.repair(dir)).toMatchObject({ unknown: ["order-297"], inDoubt: undefined });
});
