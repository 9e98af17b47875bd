import { fileURLToPath } from "node:url";
import { timeEntryPoints } from "../ledger/entry-points.js";
import { drive, ledgerRunner } from "../ledger/load.js";
import { slowDisk } from "../ledger/slow-disk.js";
import { installSqlite, sqliteRunner } from "../ledger/sqlite.js";
import { duration, interleave, times, withScratch } from "../measure.js";
import type { Result } from "../result.js";
import { measureNode } from "../sync/command.js";

const LARGE = 1_000_000;
const SMALL = 100;

export async function* run(): AsyncIterable<Result> {
  yield* throughput(1, 3000, 0.8);
  yield* throughput(16, 20_000, 4);
  yield* throughput(256, 30_000, 4);
  yield await slowDisk();
  yield* await withScratch(large);
}

/** `goal` is for the peer with a transaction for each transition. The batched one is only reported. */
async function* throughput(width: number, count: number, goal: number): AsyncIterable<Result> {
  const Sqlite = installSqlite();
  const rates = await interleave(7, {
    ours: () => withScratch(async (dir) => drive(await ledgerRunner(dir), count, width)),
    // Fewer requests keep this slow peer's turn short, and a smaller table only helps it.
    each: () => withScratch((dir) => drive(sqliteRunner(Sqlite, dir, false), 3000, width)),
    batched: () => withScratch((dir) => drive(sqliteRunner(Sqlite, dir, true), count, width)),
  });
  for (const peer of ["each", "batched"] as const) {
    const ratio = rates.ours / rates[peer];
    yield {
      case: `${width} at once, against a transaction per ${peer === "each" ? "transition" : "turn"}`,
      ours: `${rates.ours.toFixed(0)}/s`,
      baseline: `${rates[peer].toFixed(0)}/s (better-sqlite3)`,
      figure: times(ratio),
      ...(peer === "each" && { target: `${goal}×`, met: ratio >= goal }),
    };
  }
}

async function large(dir: string): Promise<Result[]> {
  await drive(await ledgerRunner(dir), LARGE, 256);
  const reopened = await reopen(dir);
  const small = await withScratch(async (smallDir) => {
    await drive(await ledgerRunner(smallDir), SMALL, 1);
    return timeEntryPoints(smallDir);
  });
  const rows = [...(await timeEntryPoints(dir))].map(([name, ours]) => ({
    case: `${name}, ${LARGE} requests`,
    ours,
    baseline: `${small.get(name) ?? ""} (${SMALL} requests)`,
    figure: ours,
  }));
  return [reopened, ...rows];
}

async function reopen(dir: string): Promise<Result> {
  const script = fileURLToPath(new URL("../ledger/reopen.js", import.meta.url));
  const peak = { ledger: 0, parse: 0 };
  const measure = (method: keyof typeof peak) => async (): Promise<number> => {
    const { stderr, peakMb } = await measureNode([script, method, dir]);
    peak[method] = Math.max(peak[method], peakMb);
    return Number(stderr);
  };
  const ms = await interleave(3, { ledger: measure("ledger"), parse: measure("parse") });
  return {
    case: `Reopen ${LARGE} requests, every CRC checked`,
    ours: `${duration(ms.ledger)}, ${peak.ledger.toFixed(0)} MB`,
    baseline: `${duration(ms.parse)}, ${peak.parse.toFixed(0)} MB (parse into a Map)`,
    figure: times(ms.parse / ms.ledger),
    target: "4×, in 150 MB",
    met: ms.parse / ms.ledger >= 4 && peak.ledger <= 150,
  };
}
