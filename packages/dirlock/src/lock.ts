import { setImmediate, setTimeout } from "node:timers/promises";
import type { Baton } from "./baton.js";
import { listBatons, MAX_LISTINGS, syncLockDirectory, syncLockDirectoryNow } from "./directory.js";
import { isHeldByThisThread, type Lock } from "./held-lock.js";
import { describeHolder, type LockHolder } from "./holder.js";
import { readPath, readSettings, refuseUnknownOptions, type LockOptions } from "./options.js";
import { tryUntilTaken } from "./take.js";

/** What the function given to `withLock` may use of the lock. */
type BorrowedLock = Pick<Lock, "token" | "signal" | "assertHeld">;

/** Takes the lock, or throws `ERR_LOCK_HELD` once `timeoutMs` has passed. */
export async function acquire(lockPath: string, options: LockOptions = {}): Promise<Lock> {
  const settings = readSettings(lockPath, options);
  const { signal } = settings;
  const tries = tryUntilTaken(settings);
  let next = tries.next();
  for (; !next.done; next = tries.next()) {
    if (next.value === 0) await setImmediate();
    else await setTimeout(next.value, undefined, { signal }).catch(() => signal?.throwIfAborted());
  }
  const lock = next.value;
  try {
    if (settings.durable) await syncLockDirectory(settings.dir);
    return lock;
  } catch (error) {
    lock.releaseSync();
    throw error;
  }
}

/** As `acquire`, but blocks the thread while it waits. */
export function acquireSync(lockPath: string, options: LockOptions = {}): Lock {
  const settings = readSettings(lockPath, options);
  // A blocked thread cannot release its own lock, so that wait would never end.
  if (settings.timeoutMs === Infinity && isHeldByThisThread(settings.dir)) settings.timeoutMs = 0;
  const tries = tryUntilTaken(settings);
  let next = tries.next();
  for (; !next.done; next = tries.next()) {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, next.value);
  }
  const lock = next.value;
  try {
    if (settings.durable) syncLockDirectoryNow(settings.dir);
    return lock;
  } catch (error) {
    lock.releaseSync();
    throw error;
  }
}

/** Holds the lock while `fn` runs. Throws `ERR_LOCK_LOST` if it was lost before `fn` finished. */
export async function withLock<T>(
  lockPath: string,
  fn: (lock: BorrowedLock) => T | Promise<T>,
  options: LockOptions = {},
): Promise<T> {
  const lock = await acquire(lockPath, options);
  try {
    const result = await fn(lock);
    lock.assertHeld();
    return result;
  } finally {
    lock.releaseSync();
  }
}

/** As `withLock`, for a function that does all its work before it returns. */
export function withLockSync<T>(
  lockPath: string,
  fn: (lock: BorrowedLock) => T,
  options: LockOptions = {},
): T {
  if (Object.prototype.toString.call(fn) === "[object AsyncFunction]") throw notSynchronous();
  const lock = acquireSync(lockPath, options);
  try {
    const result = fn(lock);
    if (result instanceof Promise) throw notSynchronous();
    lock.assertHeld();
    return result;
  } finally {
    lock.releaseSync();
  }
}

function notSynchronous(): TypeError {
  return new TypeError("withLockSync would release the lock before an async function ends. Use withLock.");
}

/** Who holds the lock, or undefined if nobody does. Writes nothing, and has no options. */
export function inspect(lockPath: string): Promise<LockHolder | undefined>;
export function inspect(lockPath: string, options?: unknown): Promise<LockHolder | undefined> {
  return new Promise((resolve) => {
    // `paths.map(inspect)` passes a number here.
    if (typeof options === "object") refuseUnknownOptions(options, []);
    const dir = readPath(lockPath);
    let baton: Baton | undefined;
    for (let listing = 0; !baton && listing < MAX_LISTINGS; listing++) [baton] = listBatons(dir);
    resolve(baton?.owner && describeHolder(dir, baton));
  });
}
