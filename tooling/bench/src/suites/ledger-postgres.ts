import { randomUUID } from "node:crypto";
import { loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { PostgresLedger } from "@x/ledger-postgres";
import { hasPostgres, Postgres, startProxy } from "@x/test-postgres";
import pg from "pg";
import { drive, RESULT, runnerOn, type Load, type Runner } from "../ledger/load.js";
import { launchDbos, tableRunner } from "../ledger/postgres-peers.js";
import { interleave, times } from "../measure.js";
import type { Result } from "../result.js";

/** How many requests each side makes in a round. Where the two are close, many short rounds even out the noise. */
const CASES = [
  { width: 1, rounds: 61, ours: 100, table: 100, goal: 0.8 },
  { width: 16, rounds: 11, ours: 3000, table: 1500, goal: 1.5 },
  { width: 256, rounds: 11, ours: 10_000, table: 1500, goal: 5 },
];

export async function* run(): AsyncIterable<Result> {
  if (!hasPostgres("this suite")) return;
  const server = await Postgres.start();
  const pool = new pg.Pool({ connectionString: server.url, max: 10 });
  try {
    const ours = async (): Promise<Runner> => runnerOn(await PostgresLedger.open(pool));
    const table = await tableRunner(pool, "by_hand");
    yield* againstTable(ours, table);
    yield* roundTrips(server.url);
    yield* againstDbos(ours, server.url);
    console.error(`Load average over the last minute: ${(loadavg()[0] ?? 0).toFixed(1)}`);
  } finally {
    await pool.end();
    await server.close();
  }
}

function row(name: string, rates: { ours: number; peer: number }, peer: string, goal?: number): Result {
  const ratio = rates.ours / rates.peer;
  return {
    case: name,
    ours: `${rates.ours.toFixed(0)}/s`,
    baseline: `${rates.peer.toFixed(0)}/s (${peer})`,
    figure: times(ratio),
    ...(goal && { target: `${goal}×`, met: ratio >= goal }),
  };
}

async function* againstTable(ours: () => Promise<Runner>, table: Runner): AsyncIterable<Result> {
  const prefix = randomUUID();
  const replays: Load = { idOf: (n) => `${prefix}-${n}` };
  // The delays go round all of 0 to 10 ms, out of order, so that neither side draws luckier ones.
  let step = 0;
  const slow: Load = { execute: () => sleep((7 * step++) % 11, RESULT) };
  // Both sides warm up, with many requests at once and with one. The first leaves the records to replay.
  for (const open of [ours, () => Promise.resolve(table)]) {
    await drive(await open(), 10_000, 256, replays);
    await drive(await open(), 3000, 1);
  }

  for (const [name, load] of [
    ["instant handlers", {}],
    ["handlers of 0 to 10 ms", slow],
    ["replays", replays],
  ] as const) {
    for (const { width, rounds, goal, ...counts } of CASES) {
      const most = load === slow ? 44 * width : Infinity;
      const rates = await interleave(load === slow ? 7 : rounds, {
        ours: async () => drive(await ours(), Math.min(counts.ours, most), width, load),
        peer: () => drive(table, Math.min(counts.table, most), width, load),
      });
      yield row(`${width} at once, ${name}`, rates, "table", name === "instant handlers" ? goal : undefined);
    }
  }
}

/** Counted on the wire, with the connections already open. */
async function* roundTrips(url: string): AsyncIterable<Result> {
  const proxy = await startProxy(url);
  const pool = new pg.Pool({ connectionString: proxy.url, max: 10 });
  await Promise.all(Array.from({ length: 10 }, () => pool.query("select")));
  for (const { width, ours: count } of CASES) {
    const each = async (runner: Runner): Promise<number> => {
      proxy.messages = 0;
      await drive(runner, count, width);
      return proxy.messages / count;
    };
    const ours = await each(runnerOn(await PostgresLedger.open(pool)));
    const peer = await each(await tableRunner(pool, "by_hand"));
    const [target, met] = width === 256 ? ["under 0.05", ours < 0.05] : ["2 at most", ours <= 2];
    const figure = ours.toFixed(3);
    yield {
      case: `${width} at once, round trips a request`,
      ours: figure,
      baseline: `${peer.toFixed(3)} (table)`,
      figure,
      target,
      met,
    };
  }
  await pool.end();
  proxy.close();
}

async function* againstDbos(ours: () => Promise<Runner>, url: string): AsyncIterable<Result> {
  const dbos = await launchDbos(url, RESULT);
  try {
    for (const { width, ours: count } of CASES) {
      const rates = await interleave(5, {
        ours: async () => drive(await ours(), count, width),
        peer: () => drive(dbos, width === 1 ? count : 512, width),
      });
      yield row(`${width} at once, instant handlers`, rates, "DBOS");
    }
  } finally {
    await dbos.shutdown();
  }
}
