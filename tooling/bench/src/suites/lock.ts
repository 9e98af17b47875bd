import { mkdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { acquire, inspect } from "@x/dirlock";
import lockfile from "proper-lockfile";
import { contenders, type ContenderName } from "../lock/contenders.js";
import { withCrew, type Crew } from "../lock/crew.js";
import { interleave, timeMs, times, withScratch } from "../measure.js";
import type { Result } from "../result.js";

const RACE_ROUNDS = 2000;

export async function* run(): AsyncIterable<Result> {
  yield await withScratch(alone);
  yield await withScratch(looking);
  yield await withScratch((dir) => withCrew(8, (crew) => contended(dir, crew)));
  yield await withScratch((dir) => withCrew(16, (crew) => race(dir, crew)));
}

async function perSecond(count: number, action: () => Promise<unknown>): Promise<number> {
  const ms = await timeMs(async () => {
    for (let i = 0; i < count; i++) await action();
  });
  return (1000 * count) / ms;
}

function compare(name: string, { ours, peer }: Record<ContenderName, number>, goal?: number): Result {
  return {
    case: name,
    ours: `${ours.toFixed(0)}/s`,
    baseline: `${peer.toFixed(0)}/s (proper-lockfile)`,
    figure: times(ours / peer),
    ...(goal && { target: `${goal}×`, met: ours / peer >= goal }),
  };
}

async function alone(dir: string): Promise<Result> {
  const rate = (name: ContenderName) => (): Promise<number> =>
    perSecond(2000, async () => (await contenders[name].attempt(join(dir, name)))?.());
  return compare(
    "Acquire and release, alone",
    await interleave(7, { ours: rate("ours"), peer: rate("peer") }),
    5,
  );
}

async function looking(dir: string): Promise<Result> {
  const lock = await acquire(join(dir, "ours"));
  const release = await lockfile.lock(join(dir, "peer"), { realpath: false });
  const rates = await interleave(5, {
    ours: () => perSecond(2000, () => inspect(join(dir, "ours"))),
    peer: () => perSecond(2000, () => lockfile.check(join(dir, "peer"), { realpath: false })),
  });
  await Promise.all([lock.release(), release()]);
  return compare("Inspect a held lock", rates);
}

async function contended(dir: string, crew: Crew): Promise<Result> {
  const contend = (name: ContenderName) => async (): Promise<number> => {
    const start = performance.now();
    const count = await crew({ do: "contend", name, path: join(dir, name), forMs: 1000 });
    return (1000 * count) / (performance.now() - start);
  };
  const rates = await interleave(7, { ours: contend("ours"), peer: contend("peer") });
  return compare("8 processes contending (hold 0.1 ms, rest 1 ms)", rates, 2);
}

async function race(dir: string, crew: Crew): Promise<Result> {
  const doubles = { ours: 0, peer: 0 };
  for (let round = 0; round < RACE_ROUNDS; round++) {
    for (const name of ["ours", "peer"] as const) {
      const path = join(dir, name);
      const stalled = name === "ours" ? await acquire(path, { deposeLive: true }) : undefined;
      mkdirSync(path, { recursive: true });
      utimesSync(path, 1, 1);
      const holders = await crew({ do: "race", name, path, at: Date.now() + 3 });
      if (name === "ours" && holders === 0) throw new Error("Nobody took the stale lock over.");
      if (holders > 1) doubles[name]++;
      await crew({ do: "release" });
      await stalled?.release();
    }
  }
  return {
    case: `16 processes race for a stale lock, ${RACE_ROUNDS} rounds`,
    ours: `${doubles.ours} with two holders`,
    baseline: `${doubles.peer} (proper-lockfile)`,
    figure: `${doubles.ours} rounds`,
    target: "never",
    met: doubles.ours === 0,
  };
}
