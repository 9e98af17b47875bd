import { invalidOption, refuseUnknownOptions } from "./invalid-option.js";

export type Jitter = "none" | "full" | "equal";

export interface BackoffOptions {
  /** The first delay, in milliseconds. Default: 1000. */
  base?: number;
  /** How much each delay grows over the one before. Default: 2. */
  multiplier?: number;
  /** The longest delay, in milliseconds. Default: one hour. */
  cap?: number;
  /** `"full"` draws from zero to the delay, `"equal"` from its upper half. Default: `"none"`. */
  jitter?: Jitter;
}

/** `"exponential"` stands for the defaults. */
export type Backoff = BackoffOptions | "exponential";

/** The share of a delay that is left to chance. */
const RANDOM_SHARE: Record<Jitter, number> = { none: 0, equal: 0.5, full: 1 };

export function isOptions(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Checks the options once, and gives the delay as a function of the attempt. */
export function schedule(backoff: Backoff): (attempt: number) => number {
  const options = backoff === "exponential" ? {} : backoff;
  if (!isOptions(options)) throw invalidOption("backoff", 'an object or "exponential"', options);
  const { base = 1000, multiplier = 2, cap = 3_600_000, jitter = "none", ...others } = options;

  refuseUnknownOptions(others);
  if (!(Number.isFinite(base) && base >= 0)) throw invalidOption("base", "a finite number from 0", base);
  if (!(Number.isFinite(multiplier) && multiplier >= 1)) {
    throw invalidOption("multiplier", "a finite number from 1", multiplier);
  }
  if (!(typeof cap === "number" && cap >= 0)) throw invalidOption("cap", "a number from 0", cap);
  if (!Object.hasOwn(RANDOM_SHARE, jitter)) {
    throw invalidOption("jitter", '"none", "full" or "equal"', jitter);
  }

  return (attempt) => {
    // The power overflows to Infinity in the end, and zero times that is NaN.
    const grown = base === 0 ? 0 : base * multiplier ** (attempt - 1);
    // Jitter is applied after the cap, or every late delay would be exactly the cap.
    const capped = Math.min(grown, cap, Number.MAX_SAFE_INTEGER);
    return capped * (1 - RANDOM_SHARE[jitter] * Math.random());
  };
}

/** The milliseconds to wait after attempt number `attempt` has failed. The first attempt is 1. */
export function delayFor(attempt: number, options: Backoff = "exponential"): number {
  if (!(Number.isInteger(attempt) && attempt >= 1)) {
    throw invalidOption("attempt", "a whole number from 1", attempt);
  }
  return schedule(options)(attempt);
}
