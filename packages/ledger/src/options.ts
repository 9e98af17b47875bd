import { resolve } from "node:path";
import { quote } from "./errors.js";
import type { Settlement } from "./record.js";

export interface ReadOptions {
  /** Forget SUCCEEDED and FAILED requests this long after they finished. Default: never. */
  ttlMs?: number | undefined;
  /** The clock, in milliseconds since 1970. Default: `Date.now`. */
  now?: (() => number) | undefined;
}

export interface LedgerOptions extends ReadOptions {
  /** False survives a killed process, but not power loss. Default: true. */
  fsync?: boolean | undefined;
  /** How long to wait for another writer. Default: until it shows life, or can be deposed. */
  lockTimeoutMs?: number | undefined;
  /** The lock's `staleMs`. Default: 15,000. */
  staleMs?: number | undefined;
  /** The mode of new directories, whatever the umask. Files get it without execute bits. Default: 0o700. */
  mode?: number | undefined;
  /** Cancels the wait for the lock. */
  signal?: AbortSignal | undefined;
}

export interface RepairOptions extends LedgerOptions {
  /** Repairs even if requests may have vanished without trace, and so could run again. Default: false. */
  acceptLoss?: boolean | undefined;
}

export interface CloseOptions {
  /** How long running handlers may take to finish. Default: 10,000. */
  timeoutMs?: number | undefined;
}

export interface HandlerContext {
  /** The request's id, to pass on as the other side's idempotency key. */
  readonly id: string;
  /** Aborts when the caller's timeout or signal ends the wait, or `close` stops waiting. */
  readonly signal: AbortSignal;
}

export interface ResolveContext extends HandlerContext {
  /** The `note` that the request was started with. */
  readonly note?: unknown;
}

export interface WaitOptions {
  /** Stops waiting after this long, and leaves the request UNKNOWN. Default: no limit. */
  timeoutMs?: number | undefined;
  /** Stops waiting, as `timeoutMs` does. */
  signal?: AbortSignal | undefined;
}

export interface RunOptions<Payload = unknown> extends WaitOptions {
  /** Asks the other side about a request that is UNKNOWN. Return undefined to leave it so. */
  resolve?:
    | ((
        payload: Payload,
        context: ResolveContext,
      ) => Settlement | undefined | PromiseLike<Settlement | undefined>)
    | undefined;
  /** For whoever must settle the request if it becomes UNKNOWN: a JSON value of at most 1,024 bytes. */
  note?: unknown;
  /** Called just before `run` gives a result or a failure that this call's handler did not produce. */
  onReplay?: (() => void) | undefined;
  /** False throws `ERR_IN_PROGRESS` at once where a duplicate would wait. Default: true. */
  wait?: boolean | undefined;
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

const LEDGER_OPTIONS = ["ttlMs", "now", "fsync", "lockTimeoutMs", "staleMs", "mode", "signal"];
const RUN_OPTIONS = ["timeoutMs", "signal", "resolve", "note", "onReplay", "wait"];

export function refuseUnknownOptions(options: unknown, known: string[]): void {
  if (typeof options !== "object" || options === null)
    throw new TypeError(`The options must be an object, with any of: ${known.join(", ")}.`);
  for (const name in options) {
    if (known.includes(name) || (options as Record<string, unknown>)[name] === undefined) continue;
    const error = new TypeError(`There is no option ${quote(name)}.`);
    throw Object.assign(error, { code: "ERR_INVALID_OPTION", hint: `Choose from: ${known.join(", ")}.` });
  }
}

export function checkDuration(name: string, ms: unknown): void {
  if (ms !== undefined && !(typeof ms === "number" && ms >= 0))
    throw new RangeError(`${name} must be a number, 0 or more.`);
}

function checkSignal(signal: unknown): void {
  if (signal !== undefined && !(signal instanceof AbortSignal))
    throw new TypeError("signal must be an AbortSignal.");
}

export function checkType(name: string, value: unknown, type: "boolean" | "function"): void {
  if (value !== undefined && typeof value !== type) throw new TypeError(`${name} must be a ${type}.`);
}

export function checkRunOptions(options: RunOptions): void {
  refuseUnknownOptions(options, RUN_OPTIONS);
  checkDuration("timeoutMs", options.timeoutMs);
  checkSignal(options.signal);
  checkType("resolve", options.resolve, "function");
  checkType("onReplay", options.onReplay, "function");
  checkType("wait", options.wait, "boolean");
}

export function readTtl({ ttlMs = Infinity }: Pick<ReadOptions, "ttlMs">): number {
  if (!(typeof ttlMs === "number" && ttlMs > 0)) throw new RangeError("ttlMs must be a number above 0.");
  return ttlMs;
}

export function readCloseTimeout(options: CloseOptions): number {
  refuseUnknownOptions(options, ["timeoutMs"]);
  checkDuration("timeoutMs", options.timeoutMs);
  return options.timeoutMs ?? 10_000;
}

export function readRepairSettings(dir: string, options: RepairOptions): Settings {
  const settings = readSettings(dir, options, [...LEDGER_OPTIONS, "acceptLoss"]);
  checkType("acceptLoss", options.acceptLoss, "boolean");
  return settings;
}

export function readSettings(dir: string, options: LedgerOptions, known = LEDGER_OPTIONS): Settings {
  refuseUnknownOptions(options, known);
  const { fsync = true, lockTimeoutMs, staleMs = 15_000, mode = 0o700, signal } = options;
  if (dir === "") throw new TypeError("The ledger's directory must not be an empty string.");
  checkType("fsync", fsync, "boolean");
  checkType("now", options.now, "function");
  checkSignal(signal);
  const ttlMs = readTtl(options);
  checkDuration("lockTimeoutMs", lockTimeoutMs);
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
