import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { scratch } from "@x/test-kit";
import { onTestFinished } from "vitest";
import { Ledger, RequestCoordinator } from "../../src/index.js";

/** A ledger that is closed when the test ends, and a coordinator on it. */
export async function open(dir = scratch(), options = {}) {
  const ledger = await Ledger.open(dir, options);
  onTestFinished(() => ledger.close());
  return { dir, ledger, coordinator: new RequestCoordinator({ ledger }) };
}

export const logOf = (dir) => join(dir, "ledger.jsonl");
export const readLog = (dir) => readFileSync(logOf(dir));

/** Makes the writer look as if it had been stalled since 1970. */
export const stall = (dir) => utimesSync(join(dir, "ledger.lock"), 1, 1);

/** A line as the format's specification gives it. */
export function lineOf(members) {
  const body = JSON.stringify(members).slice(1);
  return `{"crc":"${crc32(body).toString(16).padStart(8, "0")}",${body}\n`;
}

/** A log of these batches of lines, each with its commit. */
export function logText(...batches) {
  let text = "";
  for (const batch of batches) {
    const from = Buffer.byteLength(text);
    text += batch.map(lineOf).join("");
    text += lineOf({ from, to: Buffer.byteLength(text) });
  }
  return text;
}

/** Seeded whole numbers below `limit`. */
export function seeded(seed) {
  let count = 0;
  return (limit) => Math.floor((crc32(String(crc32(`${seed}:${count++}`))) / 2 ** 32) * limit);
}
