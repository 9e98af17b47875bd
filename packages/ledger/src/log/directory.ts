import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { acquire, LockError, type Lock } from "@x/dirlock";
import { hasCode, LedgerError, LedgerLockedError, LedgerWriteError } from "../errors.js";
import type { Settings } from "../options.js";
import { inheritOwner, LogFile } from "./file.js";

const SETGID = 0o2000;
const TEMPORARY = /^ledger\.\d+\.tmp$/;

export const logPath = (dir: string): string => join(dir, "ledger.jsonl");
export const lockPath = (dir: string): string => join(dir, "ledger.lock");
export const temporaryPath = (dir: string, lock: Lock): string => join(dir, `ledger.${lock.token}.tmp`);

/** A new name for bytes that are taken out of the log, but kept. */
export function asidePath(dir: string, kind: "torn" | "damaged"): string {
  return join(dir, `ledger.${Date.now()}-${randomUUID().slice(0, 8)}.${kind}`);
}

/** Undefined if there is no log yet. */
export function openLogFile(dir: string, flags: "r" | "r+"): LogFile | undefined {
  try {
    return new LogFile(logPath(dir), fs.openSync(logPath(dir), flags));
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

/** Makes `dir` and its missing parents, with `mode` whatever the umask, and keeps an inherited setgid bit. */
export function makeDirectory(dir: string, mode: number): void {
  if (fs.existsSync(dir)) return;
  makeDirectory(dirname(dir), mode);
  if (fs.mkdirSync(dir, { mode, recursive: true }) === undefined) return;
  const made = fs.statSync(dir).mode;
  if ((made & 0o777) !== (mode & 0o777)) fs.chmodSync(dir, mode | (made & SETGID));
  inheritOwner(dir, (uid, gid) => fs.lchownSync(dir, uid, gid));
}

/** Throws `ENOENT` if there is nothing at `dir`. */
export function assertDirectory(dir: string): void {
  if (fs.statSync(dir).isDirectory()) return;
  throw new TypeError(`${dir} is not a directory. A ledger is named by the directory that has ledger.jsonl.`);
}

/** A power cut would lose the log with any parent directory that was never synced. */
export async function syncAncestors(settings: Settings): Promise<void> {
  const ancestors = [];
  for (let dir = fs.realpathSync(settings.dir); dir !== dirname(dir); dir = dirname(dir)) {
    ancestors.push(dirname(dir));
  }
  const outcomes = await Promise.allSettled(ancestors.map((dir) => syncDirectory(dir, settings)));
  for (const outcome of outcomes) {
    // We cannot have created a directory that we may not read, or that is on a read-only file system.
    if (outcome.status === "rejected" && !hasCode(outcome.reason, "EACCES", "EPERM", "EROFS", "EINVAL")) {
      throw outcome.reason;
    }
  }
}

export async function syncDirectory(dir: string, { fsync }: Settings): Promise<void> {
  if (!fsync) return;
  const directory = new LogFile(dir, fs.openSync(dir, "r"));
  await directory.syncAll().finally(() => directory.close());
}

export async function lockDirectory(settings: Settings): Promise<Lock> {
  const { dir, lockTimeoutMs, staleMs, mode, signal } = settings;
  try {
    return await acquire(lockPath(dir), {
      staleMs,
      mode,
      signal,
      timeoutMs: lockTimeoutMs,
      // A restart after a crash should need no retry loop of its own.
      waitForStale: lockTimeoutMs === undefined,
      // Every write is checked against the lock, so a writer that is deposed can do no harm.
      deposeLive: true,
    });
  } catch (error) {
    if (error instanceof Error && "syscall" in error) throw new LedgerWriteError(dir, error);
    throw error instanceof LockError && error.holder
      ? new LedgerLockedError(dir, error.holder, error)
      : error;
  }
}

/** Must come before the log is read: it makes a deposed writer's late rename fail. */
export function removeTemporaries(dir: string, lock: Lock): void {
  const names = fs.readdirSync(dir).filter((name) => TEMPORARY.test(name));
  // Checking after the listing proves that none of them is a successor's.
  lock.assertHeld();
  for (const name of names) fs.rmSync(join(dir, name), { force: true });
}

export function asWriteError(dir: string, error: unknown): LedgerError {
  return error instanceof LedgerError ? error : new LedgerWriteError(dir, error);
}
