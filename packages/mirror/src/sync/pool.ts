import { setImmediate } from "node:timers/promises";
import { codeOf, messageOf } from "../errors.js";
import { bundlePath, type ItemKey } from "../format/layout.js";
import { endsRun } from "../parts.js";
import type { Phase } from "./report.js";
import type { Run } from "./run.js";

/** After this many failures in a row, the fault may be the forge's rather than the items'. */
const SUSPICIOUS_STREAK = 5;
/** Some items wait for the disk at any moment, so a few more keep every request slot busy. */
const SPARE_WORKERS = 4;
const ITEMS_PER_BREATH = 200;

/** Goes through many items on disk, pausing so that the lock's heartbeat and a Ctrl-C get their turn. */
export async function visit<T>(run: Run, items: Iterable<T>, action: (item: T) => void): Promise<void> {
  let count = 0;
  for (const item of items) {
    action(item);
    if (++count % ITEMS_PER_BREATH === 0) {
      await setImmediate();
      run.signal.throwIfAborted();
    }
  }
}

export interface Progress {
  phase: Phase;
  done: number;
  total: number;
}

/** Works on items side by side, in order. One that fails is recorded and left for the next run. */
export async function workOn<T extends ItemKey>(
  run: Run,
  progress: Progress | undefined,
  items: readonly T[],
  action: (item: T) => Promise<void>,
): Promise<void> {
  const untried = items.filter((item) => !run.failures.has(bundlePath(item)));
  if (progress) progress.total += untried.length;
  const queue = untried.values();
  const endings: unknown[] = [];
  let streak = 0;

  async function attempt(item: T): Promise<void> {
    const path = bundlePath(item);
    try {
      run.signal.throwIfAborted();
      await action(item);
      streak = 0;
    } catch (error) {
      if (run.signal.aborted || endsRun(error)) throw error;
      run.failures.set(path, messageOf(error));
      run.emit({ type: "item-failed", path, message: messageOf(error) });
      if (++streak % SUSPICIOUS_STREAK === 0) await run.identity.reprove();
    }
    if (!progress) return;
    progress.done++;
    run.emit({
      type: "item",
      ...progress,
      path,
      quotaLeft: run.connection.usage().quota?.remaining ?? null,
    });
  }

  async function work(): Promise<void> {
    for (const item of queue) {
      await attempt(item).catch((error: unknown) => endings.push(error));
      if (endings.length > 0) return;
    }
  }

  await Promise.all(Array.from({ length: run.forge.concurrency + SPARE_WORKERS }, work));
  // A real failure matters more than a spent quota.
  if (endings.length > 0) throw endings.find((error) => codeOf(error) !== "ERR_RATE_LIMITED") ?? endings[0];
}
