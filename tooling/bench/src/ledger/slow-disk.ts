import fs from "node:fs";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { withScratch } from "../measure.js";
import type { Result } from "../result.js";
import { drive, ledgerRunner } from "./load.js";

const SYNC_MS = 10;

/** Each sync takes 10 ms longer, and holds up whichever thread asked for it. */
async function withSlowSyncs<T>(use: () => Promise<T>): Promise<T> {
  const { fdatasync, fdatasyncSync } = fs;
  Object.assign(fs, {
    fdatasync: (fd: number, done: fs.NoParamCallback) => setTimeout(() => fdatasync(fd, done), SYNC_MS),
    fdatasyncSync(fd: number) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, SYNC_MS);
      fdatasyncSync(fd);
    },
  });
  return use().finally(() => Object.assign(fs, { fdatasync, fdatasyncSync }));
}

async function p99DelayMs(during: () => Promise<unknown>): Promise<number> {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await during();
  delay.disable();
  return delay.percentile(99) / 1e6;
}

export async function slowDisk(): Promise<Result> {
  const idle = await p99DelayMs(() => new Promise((resolve) => setTimeout(resolve, 2000)));
  const busy = await withScratch(async (dir) => {
    const runner = await ledgerRunner(dir);
    return withSlowSyncs(() => p99DelayMs(() => drive(runner, 1600, 16)));
  });
  return {
    case: `Simulated ${SYNC_MS} ms syncs, 16 at once: a 1 ms timer's 99th percentile`,
    ours: `${busy.toFixed(1)} ms`,
    baseline: `${idle.toFixed(1)} ms (idle)`,
    figure: `${busy.toFixed(1)} ms`,
    target: "under half a sync",
    met: busy < SYNC_MS / 2,
  };
}
