/** How a lock is taken. The caller does the waiting, so `acquire` and `acquireSync` share all of this. */
import { existsSync, rmSync } from "node:fs";
import { heldNamePrefix, type Baton } from "./baton.js";
import { createLockDirectory, listBatons, MAX_LISTINGS, moveBaton, notALock } from "./directory.js";
import { LockError } from "./errors.js";
import { HeldLock, lastRelease, type Lock } from "./held-lock.js";
import { describeHolder, hintFor, type LockHolder } from "./holder.js";
import type { Settings } from "./options.js";

/** Most locks are held briefly, and a timer cannot sleep for less than a millisecond. */
const SPIN_MS = 0.25;
const MAX_POLL_MS = 100;

/** Yields the milliseconds to wait before each further try, and returns the lock. */
export function* tryUntilTaken(settings: Settings): Generator<number, Lock> {
  const { dir, mode, timeoutMs, waitForStale, signal } = settings;
  signal?.throwIfAborted();
  const retaken = retake(settings);
  if (retaken) return retaken;

  const start = performance.now();
  let watched = { name: "", since: start };
  let firstHeldName: string | undefined;
  for (;;) {
    signal?.throwIfAborted();
    const baton = findBaton(dir, mode);
    const now = performance.now();
    if (baton.name !== watched.name) watched = { name: baton.name, since: now };
    const waitedMs = now - start;
    if (baton.owner && waitedMs < Math.min(SPIN_MS, timeoutMs)) {
      yield 0;
      continue;
    }
    const holder = baton.owner && describeHolder(dir, baton, now - watched.since);
    if (!holder || holder.stale) {
      const lock = take(baton, settings);
      if (lock) return lock;
      continue;
    }
    // Every heartbeat renames the baton, so a new name is a sign of life.
    const showsLife = holder.alive ?? baton.name !== (firstHeldName ??= baton.name);
    const remainingMs = waitForStale && !showsLife ? Infinity : timeoutMs - waitedMs;
    if (remainingMs <= 0) throw heldError(dir, holder);
    yield Math.min(1 + Math.floor(waitedMs / 20), MAX_POLL_MS, Math.ceil(remainingMs));
  }
}

function findBaton(dir: string, mode: number): Baton {
  for (let listing = 0; listing <= MAX_LISTINGS; listing++) {
    const [baton, ...leftovers] = listBatons(dir);
    // Older batons are removed first, or a listing that misses the newest in mid-rename could take one.
    for (const { name } of leftovers) rmSync(`${dir}/${name}`, { force: true });
    if (baton) return baton;
    createLockDirectory(dir, mode);
  }
  throw notALock(dir);
}

function retake(settings: Settings): Lock | undefined {
  const { dir, baton } = lastRelease;
  // Looking first is far cheaper than the exception of a rename that fails.
  return baton && dir === settings.dir && existsSync(`${dir}/${baton.name}`)
    ? take(baton, settings)
    : undefined;
}

function take(baton: Baton, { dir, staleMs, deposeLive }: Settings): Lock | undefined {
  const token = baton.generation + 1;
  const namePrefix = heldNamePrefix(token, staleMs, deposeLive);
  return moveBaton(dir, baton.name, `${namePrefix}0`)
    ? new HeldLock(dir, token, namePrefix, staleMs)
    : undefined;
}

function heldError(dir: string, holder: LockHolder): LockError {
  const message = `The lock ${dir} is held by process ${holder.pid} on ${holder.host}.`;
  return new LockError("ERR_LOCK_HELD", message, { hint: hintFor(holder), holder });
}
