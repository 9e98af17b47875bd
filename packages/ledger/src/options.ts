import { resolve } from "node:path";

export interface ReadOptions {
  /** Forget SUCCEEDED and FAILED requests this long after they finished. Default: never. */
  ttlMs?: number | undefined;
  /** The clock, in milliseconds since 1970. Default: `Date.now`. */
  now?: (() => number) | undefined;
}

export interface LedgerOptions extends ReadOptions {
  /** False survives a killed process, but not power loss. Default: true. */
  fsync?: boolean | undefined;
  /** How long to wait for another writer. Default: only for a dead one's heartbeat to run out. */
  lockTimeoutMs?: number | undefined;
  /** The lock's `staleMs`. Default: 15,000. */
  staleMs?: number | undefined;
  /** The mode of new directories, whatever the umask. Files get it without execute bits. Default: 0o700. */
  mode?: number | undefined;
  /** Cancels the wait for the lock. */
  signal?: AbortSignal | undefined;
}

export interface Settings {
  dir: string;
  fsync: boolean;
  lockTimeoutMs: number | undefined;
  staleMs: number;
  mode: number;
  signal: AbortSignal | undefined;
  now: () => number;
  /** Finished records last updated at or before this time have expired. */
  cutoff: () => number;
}

export function readSettings(dir: string, options: LedgerOptions): Settings {
  const { fsync = true, lockTimeoutMs, staleMs = 15_000, mode = 0o700, ttlMs = Infinity, signal } = options;
  if (dir === "") throw new TypeError("The ledger's directory must not be an empty string.");
  if (typeof fsync !== "boolean") throw new TypeError("fsync must be true or false.");
  if (!(typeof ttlMs === "number" && ttlMs > 0)) throw new RangeError("ttlMs must be a number above 0.");
  if (lockTimeoutMs !== undefined && !(typeof lockTimeoutMs === "number" && lockTimeoutMs >= 0)) {
    throw new RangeError("lockTimeoutMs must be a number, 0 or more.");
  }
  if (!Number.isInteger(mode) || (mode & ~0o7077) !== 0o700) {
    throw new RangeError("mode must be a directory's mode with full access for its owner, such as 0o750.");
  }
  const now = (): number => {
    const time = Math.floor(options.now ? options.now() : Date.now());
    if (Number.isSafeInteger(time) && time >= 0) return time;
    throw new RangeError("now() must give milliseconds since 1970.");
  };
  const cutoff = ttlMs === Infinity ? (): number => -Infinity : (): number => now() - ttlMs;
  return { dir: resolve(dir), fsync, lockTimeoutMs, staleMs, mode, signal, now, cutoff };
}
