import { resolve } from "node:path";

export interface LockOptions {
  /**
   * The heartbeat comes every half of this. Others may take over after one missed heartbeat if this
   * process is dead, and after four times this if not. Default: 10,000.
   */
  staleMs?: number;
  /** How long to wait for a busy lock; may be `Infinity`. Default: 0. */
  timeoutMs?: number;
  /** Cancels the wait. */
  signal?: AbortSignal;
  /** The mode that the lock directory is created with, whatever the umask. Default: 0o700. */
  mode?: number;
  /** Syncs the directory, so that `token` also rises across power loss. Default: false. */
  durable?: boolean;
}

const MAX_TIMER_MS = 2 ** 31 - 1;

export function readOptions(options: LockOptions): Required<Omit<LockOptions, "signal">> {
  const { staleMs = 10_000, timeoutMs = 0, mode = 0o700, durable = false } = options;
  if (!(typeof staleMs === "number" && staleMs >= 1 && staleMs <= MAX_TIMER_MS)) {
    throw new RangeError(`staleMs must be a number from 1 to ${MAX_TIMER_MS}, not ${String(staleMs)}.`);
  }
  if (!(typeof timeoutMs === "number" && timeoutMs >= 0)) {
    throw new RangeError(`timeoutMs must be a number, 0 or more, not ${String(timeoutMs)}.`);
  }
  if (!(Number.isInteger(mode) && mode > 0 && mode <= 0o7777 && (mode & 0o700) === 0o700)) {
    throw new RangeError("mode must be a directory's mode with full access for its owner, such as 0o750.");
  }
  return { staleMs: Math.ceil(staleMs), timeoutMs, mode, durable };
}

/** Absolute, so that a later `chdir` cannot move the lock. */
export function readPath(lockPath: string): string {
  if (lockPath === "") throw new TypeError("lockPath must not be empty.");
  return resolve(lockPath);
}
