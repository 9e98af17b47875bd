// Git leaves its lock files behind when it is killed, and then refuses to go on until someone removes them.
import { lstatSync, rmSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

/** Git holds a ref's lock for milliseconds, so one this old was left by a crash. */
const STALE_MS = 5000;

export const modifiedAt = (path: string): number | undefined => {
  try {
    return lstatSync(path).mtimeMs;
  } catch {
    return undefined;
  }
};

/** Says whether the lock was stale. */
export function removeIfStale(path: string, since = modifiedAt(path)): boolean {
  if (since === undefined || Date.now() - since <= STALE_MS) return false;
  rmSync(path, { force: true });
  return true;
}

/** Resolves, once the lock is gone, to whether it had to be removed. `lastActive` is its holder's last sign of life. */
export async function outwaitLock(
  path: string,
  signal: AbortSignal | undefined,
  lastActive: (touchedAt: number) => number = (touchedAt) => touchedAt,
): Promise<boolean> {
  let seen: number | undefined;
  let since = 0;
  for (let touchedAt; (touchedAt = modifiedAt(path)) !== undefined;) {
    const activeAt = lastActive(touchedAt);
    // After the clock was set back, a lock's age is the time for which we have watched it.
    if (activeAt !== seen) [seen, since] = [activeAt, Math.min(activeAt, Date.now())];
    if (removeIfStale(path, since)) return true;
    await setTimeout(25);
    signal?.throwIfAborted();
  }
  return false;
}
