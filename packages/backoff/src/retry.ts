import pRetry from "p-retry";
import { systemClock, type Clock } from "./clock.js";
import { invalidOption } from "./invalid-option.js";
import { isOptions, schedule, type BackoffOptions } from "./schedule.js";

export interface RetryNotice {
  error: unknown;
  /** The attempt that has just failed. The first is 1. */
  attempt: number;
  /** The wait that is about to begin. */
  delayMs: number;
}

export interface RetryOptions extends BackoffOptions {
  /** Attempts after the first: 0 means one attempt, and Infinity no limit. Default: 10. */
  maxRetries?: number;
  /** Ends a wait at once, and prevents further attempts. */
  signal?: AbortSignal;
  /** Return false to give up with this error. Asked only while retries are left. */
  shouldRetry?: (error: unknown, attempt: number) => boolean | Promise<boolean>;
  /** Called, and awaited, before each wait. */
  onRetry?: (notice: RetryNotice) => unknown;
  /** A delay that the error dictates. It replaces the schedule's, and the cap does not apply to it. */
  retryAfterMs?: (error: unknown) => number | undefined;
  clock?: Clock;
}

const ATTEMPT_FAILED = new Error("The attempt failed.");

/** p-retry only loops. Every option is spelt out, since filling one in costs it more than all else. */
const WITHOUT_POLICY = {
  retries: Infinity,
  factor: 1,
  minTimeout: 0,
  maxTimeout: 0,
  maxRetryTime: Infinity,
  randomize: false,
  shouldRetry: () => true,
  shouldConsumeRetry: () => true,
  onFailedAttempt: () => undefined,
};

/** Calls `fn` until it succeeds. On giving up, rejects with whatever the last attempt threw. */
export async function retry<T>(
  fn: (attempt: number) => T | Promise<T>,
  options: RetryOptions | "exponential" = {},
): Promise<T> {
  const given = options === "exponential" ? {} : options;
  if (!isOptions(given)) throw invalidOption("options", 'an object or "exponential"', given);
  const { maxRetries = 10, signal, shouldRetry, onRetry, retryAfterMs, clock = systemClock, ...rest } = given;
  const scheduledMs = schedule(rest);
  if (!(maxRetries === Infinity || (Number.isInteger(maxRetries) && maxRetries >= 0))) {
    throw invalidOption("maxRetries", "a whole number from 0, or Infinity", maxRetries);
  }
  if (typeof fn !== "function") throw invalidOption("fn", "a function", fn);
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw invalidOption("signal", "an AbortSignal", signal);
  }
  if (typeof (clock as Partial<Clock> | null)?.sleep !== "function")
    throw invalidOption("clock", "a Clock", clock);
  for (const [name, hook] of Object.entries({ shouldRetry, onRetry, retryAfterMs })) {
    if (hook !== undefined && typeof hook !== "function") throw invalidOption(name, "a function", hook);
  }

  async function waitOrGiveUp(error: unknown, attempt: number): Promise<void> {
    if (attempt > maxRetries || (shouldRetry && !(await shouldRetry(error, attempt)))) throw error;
    signal?.throwIfAborted();
    const dictatedMs = retryAfterMs?.(error) ?? NaN;
    const delayMs = Number.isFinite(dictatedMs) && dictatedMs >= 0 ? dictatedMs : scheduledMs(attempt);
    await onRetry?.({ error, attempt, delayMs });
    await clock.sleep(delayMs, signal);
    signal?.throwIfAborted();
  }

  signal?.throwIfAborted();
  let failure: unknown;
  // p-retry sees only a stand-in, since it would not retry a TypeError and would replace a thrown
  // non-error. Nor does it get the signal, with which it would discard a success that raced the abort.
  return pRetry(
    async (attempt) => {
      try {
        return await fn(attempt);
      } catch (error) {
        failure = error;
        throw ATTEMPT_FAILED;
      }
    },
    { ...WITHOUT_POLICY, onFailedAttempt: ({ attemptNumber }) => waitOrGiveUp(failure, attemptNumber) },
  );
}
