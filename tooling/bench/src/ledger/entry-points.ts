import { appendFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { Ledger } from "@x/ledger";
import { duration, timeMs } from "../measure.js";

const LOOKUPS = 1000;

/** Times each entry point once, on a cleanly closed ledger, and leaves it repaired. */
export async function timeEntryPoints(dir: string): Promise<Map<string, string>> {
  const timings = new Map<string, string>();
  const time = async <T>(name: string, action: () => T | Promise<T>): Promise<T> => {
    const start = performance.now();
    const value = await action();
    timings.set(name, duration(performance.now() - start));
    return value;
  };

  await time("`Ledger.read`", () => Ledger.read(dir));
  const ledger = await time("`Ledger.open`", () => Ledger.open(dir));
  const ids = await time("`list()`", () => ledger.list().map(({ id }) => id));
  await time("`list({ state })`, none matching", () => ledger.list({ state: "UNKNOWN" }));
  const lookupMs = await timeMs(() => {
    for (let i = 0; i < LOOKUPS; i++) ledger.get(ids[(i * 7919) % ids.length] ?? "");
  });
  timings.set("`get`", `${((1000 * lookupMs) / LOOKUPS).toFixed(1)} µs`);
  await time("`compact`", () => ledger.compact());
  await time("`close`", () => ledger.close());

  appendFileSync(join(dir, "ledger.jsonl"), '{"crc":"00');
  await (await time("`Ledger.open` after a crash", () => Ledger.open(dir))).close();

  const file = await open(join(dir, "ledger.jsonl"), "r+");
  await file.write("#", 200);
  await file.close();
  await time("`Ledger.repair`", () => Ledger.repair(dir));
  return timings;
}
