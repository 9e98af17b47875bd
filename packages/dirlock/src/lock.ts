import { existsSync, rmSync } from "node:fs";
import { setImmediate, setTimeout } from "node:timers/promises";
import { heldNamePrefix, type Baton } from "./baton.js";
import { createLockDirectory, listBatons, moveBaton, notALock, syncLockDirectory } from "./directory.js";
import { LockError } from "./errors.js";
import { hintFor, describeHolder, type LockHolder } from "./holder.js";
import { readOptions, readPath, type LockOptions } from "./options.js";
import { HeldLock, lastRelease, type Lock } from "./held-lock.js";

/** A listing that overlaps a rename can miss the baton, so one empty listing proves nothing. */
const MAX_LISTINGS = 3;
const SPIN_MS = 0.25;
const MAX_POLL_MS = 100;

/** Takes the lock, or throws `ERR_LOCK_HELD` once `timeoutMs` has passed. */
export async function acquire(lockPath: string, options: LockOptions = {}): Promise<Lock> {
  const dir = readPath(lockPath);
  const { staleMs, timeoutMs, mode, durable } = readOptions(options);
  const { signal } = options;
  signal?.throwIfAborted();

  let lock = retake(dir, staleMs);
  const start = performance.now();
  let watched = { name: "", since: start };
  while (!lock) {
    const baton = findBaton(dir, mode);
    const now = performance.now();
    if (baton.name !== watched.name) watched = { name: baton.name, since: now };
    const waitedMs = now - start;
    // Most locks are held briefly, and a timer cannot sleep for less than a millisecond.
    if (baton.owner && waitedMs < Math.min(SPIN_MS, timeoutMs)) {
      await setImmediate();
      signal?.throwIfAborted();
      continue;
    }
    const holder = baton.owner && describeHolder(dir, baton, now - watched.since);
    if (!holder || holder.stale) {
      lock = take(dir, baton, staleMs);
      continue;
    }
    if (waitedMs >= timeoutMs) throw heldError(dir, holder);
    const pollMs = Math.min(1 + Math.floor(waitedMs / 20), MAX_POLL_MS, Math.ceil(timeoutMs - waitedMs));
    await setTimeout(pollMs, undefined, { signal }).catch(() => signal?.throwIfAborted());
  }

  if (durable) {
    await syncLockDirectory(dir).catch(async (error: unknown) => {
      await lock.release();
      throw error;
    });
  }
  return lock;
}

/** Holds the lock while `fn` runs. Throws `ERR_LOCK_LOST` if it was lost before `fn` finished. */
export async function withLock<T>(
  lockPath: string,
  fn: (lock: Omit<Lock, "release">) => T | Promise<T>,
  options: LockOptions = {},
): Promise<T> {
  const lock = await acquire(lockPath, options);
  try {
    const result = await fn(lock);
    lock.assertHeld();
    return result;
  } finally {
    await lock.release();
  }
}

/** Who holds the lock, or undefined if nobody does. Writes nothing. */
export function inspect(lockPath: string): Promise<LockHolder | undefined> {
  return new Promise((resolve) => {
    const dir = readPath(lockPath);
    let baton: Baton | undefined;
    for (let listing = 0; !baton && listing < MAX_LISTINGS; listing++) [baton] = listBatons(dir);
    resolve(baton?.owner && describeHolder(dir, baton));
  });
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

function retake(dir: string, staleMs: number): Lock | undefined {
  const { baton } = lastRelease;
  if (!baton || lastRelease.dir !== dir) return undefined;
  // Looking first is far cheaper than the exception of a rename that fails.
  return existsSync(`${dir}/${baton.name}`) ? take(dir, baton, staleMs) : undefined;
}

function take(dir: string, baton: Baton, staleMs: number): Lock | undefined {
  const token = baton.generation + 1;
  const namePrefix = heldNamePrefix(token, staleMs);
  if (!moveBaton(dir, baton.name, `${namePrefix}0`)) return undefined;
  return new HeldLock(dir, token, namePrefix, staleMs);
}

function heldError(dir: string, holder: LockHolder): LockError {
  const message = `The lock ${dir} is held by process ${holder.pid} on ${holder.host}.`;
  return new LockError("ERR_LOCK_HELD", message, { hint: hintFor(holder), holder });
}
