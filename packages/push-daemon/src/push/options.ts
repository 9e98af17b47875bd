import { delayFor, systemClock, type Backoff, type Clock } from "@x/backoff";
import { invalidOption, refuseUnknownOptions } from "../errors.js";

export interface PushDaemonOptions {
  /** The name of a remote, a URL or a path. */
  remote: string;
  /** Default: the branch that HEAD names when the daemon starts. */
  branch?: string;
  /** Default: 1 s, doubling up to an hour. */
  backoff?: Backoff;
  /** Attempts after the first, for each push. Default: Infinity. */
  maxRetries?: number;
  /** How long to gather further commits, counted from the first. Default: 0. */
  debounceMs?: number;
  /** The longest that one push, or the start-up check, may take. Default: ten minutes. */
  pushTimeoutMs?: number;
  /** Times the backoff and the debounce, and dates the status. */
  clock?: Clock;
}

const OPTIONS = ["remote", "branch", "backoff", "maxRetries", "debounceMs", "pushTimeoutMs", "clock"];
const DEFAULT_TIMEOUT_MS = 30_000;

export type Policy = Required<Omit<PushDaemonOptions, "branch">>;

function checkDuration(name: string, ms: unknown): number {
  if (typeof ms !== "number" || !(ms >= 0)) throw invalidOption(name, "a number of milliseconds from 0");
  return ms;
}

/** Checks the options of `flush`, `stop` or `close`. */
export function timeoutOf(options: { timeoutMs?: number }): number {
  refuseUnknownOptions(options, ["timeoutMs"]);
  const { timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  return checkDuration("timeoutMs", timeoutMs);
}

export function resolvePolicy(options: PushDaemonOptions): Policy {
  refuseUnknownOptions(options, OPTIONS);
  const { remote, backoff = "exponential", maxRetries = Infinity, clock = systemClock } = options;
  const { debounceMs = 0, pushTimeoutMs = 600_000 } = options;
  if (typeof remote !== "string" || /^\s*$|^-|\p{Cc}/u.test(remote)) {
    throw invalidOption("remote", "the name of a remote, a URL or a path, on one line");
  }
  if (maxRetries !== Infinity && !(Number.isInteger(maxRetries) && maxRetries >= 0)) {
    throw invalidOption("maxRetries", "a whole number from 0, or Infinity");
  }
  if (checkDuration("pushTimeoutMs", pushTimeoutMs) === 0) throw invalidOption("pushTimeoutMs", "above 0");
  if (checkDuration("debounceMs", debounceMs) === Infinity) throw invalidOption("debounceMs", "finite");
  // This throws now for a bad schedule, and not at the first outage.
  delayFor(1, backoff);
  return { remote, backoff, maxRetries, debounceMs, pushTimeoutMs, clock };
}
