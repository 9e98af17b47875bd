import { resolve } from "node:path";

export interface LockOptions {
  /**
   * The heartbeat comes every half of this. Others may take over after one missed heartbeat if this
   * process is dead, and after four times this if they cannot see that it runs. Default: 10,000.
   */
  staleMs?: number;
  /** Lets others take over after four times `staleMs` even while this process runs. Default: false. */
  deposeLive?: boolean;
  /** How long to wait for a busy lock; may be `Infinity`. Default: 0. */
  timeoutMs?: number;
  /** Waits past `timeoutMs` for a holder that may be dead, until it shows life or is stale. Default: false. */
  waitForStale?: boolean;
  /** Cancels the wait. */
  signal?: AbortSignal;
  /** The mode that the lock directory is created with, whatever the umask. Default: 0o700. */
  mode?: number;
  /** Syncs the directory, so that `token` also rises across power loss. Default: false. */
  durable?: boolean;
}

export type Settings = Required<Omit<LockOptions, "signal">> & {
  dir: string;
  signal: AbortSignal | undefined;
};

const NAMES = ["staleMs", "deposeLive", "timeoutMs", "waitForStale", "signal", "mode", "durable"];
const MAX_TIMER_MS = 2 ** 31 - 1;

export function readSettings(lockPath: string, options: LockOptions): Settings {
  refuseUnknownOptions(options, NAMES);
  const { staleMs = 10_000, timeoutMs = 0, mode = 0o700, signal } = options;
  const { deposeLive = false, waitForStale = false, durable = false } = options;
  if (!(typeof staleMs === "number" && staleMs >= 1 && staleMs <= MAX_TIMER_MS)) {
    throw invalidOption(`staleMs must be a number from 1 to ${MAX_TIMER_MS}, not ${String(staleMs)}.`);
  }
  if (!(typeof timeoutMs === "number" && timeoutMs >= 0)) {
    throw invalidOption(`timeoutMs must be a number, 0 or more, not ${String(timeoutMs)}.`);
  }
  if (!(Number.isInteger(mode) && mode > 0 && mode <= 0o7777 && (mode & 0o700) === 0o700)) {
    throw invalidOption("mode must be a directory's mode with full access for its owner, such as 0o750.");
  }
  for (const name of ["deposeLive", "waitForStale", "durable"] as const) {
    if (typeof (options[name] ?? false) !== "boolean") throw invalidOption(`${name} must be true or false.`);
  }
  const dir = readPath(lockPath);
  return { dir, staleMs: Math.ceil(staleMs), deposeLive, timeoutMs, waitForStale, signal, mode, durable };
}

export function refuseUnknownOptions(options: unknown, known: string[]): void {
  if (typeof options !== "object" || options === null) throw invalidOption("options must be an object.");
  for (const name in options) {
    if (!known.includes(name) && (options as Record<string, unknown>)[name] !== undefined) {
      throw invalidOption(`There is no option ${JSON.stringify(name)}.`);
    }
  }
}

function invalidOption(message: string): RangeError {
  const hint = "The README of @x/dirlock lists the options, and their names in proper-lockfile.";
  return Object.assign(new RangeError(message), { code: "ERR_INVALID_OPTION", hint });
}

/** Absolute, so that a later `chdir` cannot move the lock. */
export function readPath(lockPath: string): string {
  if (lockPath === "") throw new TypeError("lockPath must not be empty.");
  return resolve(lockPath);
}
