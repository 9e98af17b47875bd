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
  /** Gives up rather than begin a wait that would end later than this after the call. Default: no limit. */
  maxElapsedMs?: number;
  /** Lets the process exit during a wait. Default: false. */
  unref?: boolean;
  /** Ends a wait at once, and prevents further attempts. */
  signal?: AbortSignal;
  /** Return false to give up. Default: retry all but a `TypeError` that is no network failure. */
  shouldRetry?: (error: unknown, attempt: number) => boolean | Promise<boolean>;
  /** Called, and awaited, before each wait. */
  onRetry?: (notice: RetryNotice) => unknown;
  /** A delay that the error dictates. It replaces the schedule's, and the cap does not apply to it. */
  retryAfterMs?: (error: unknown) => number | undefined;
  clock?: Clock;
}

/** Carries a thrown value past p-retry, which would replace a non-error and never retries a TypeError. */
class WrappedFailure extends Error {}

const unwrap = (error: unknown): unknown => (error instanceof WrappedFailure ? error.cause : error);

/** Calls `fn` until it succeeds. On giving up, rejects with whatever the last attempt threw. */
export async function retry<T>(
  fn: (attempt: number) => T | Promise<T>,
  options: RetryOptions | "exponential" = {},
): Promise<T> {
  const given = options === "exponential" ? {} : options;
  if (!isOptions(given)) throw invalidOption("options", 'an object or "exponential"', given);
  const {
    maxRetries = 10,
    maxElapsedMs = Infinity,
    unref = false,
    clock = systemClock,
    signal,
    shouldRetry,
    onRetry,
    retryAfterMs,
    ...rest
  } = given;
  const scheduledMs = schedule(rest);
  if (!(maxRetries === Infinity || (Number.isInteger(maxRetries) && maxRetries >= 0))) {
    throw invalidOption("maxRetries", "a whole number from 0, or Infinity", maxRetries);
  }
  if (!(typeof maxElapsedMs === "number" && maxElapsedMs >= 0)) {
    throw invalidOption("maxElapsedMs", "a number from 0", maxElapsedMs);
  }
  if (typeof unref !== "boolean") throw invalidOption("unref", "true or false", unref);
  if (typeof fn !== "function") throw invalidOption("fn", "a function", fn);
  if (signal !== undefined && !(signal instanceof AbortSignal)) {
    throw invalidOption("signal", "an AbortSignal", signal);
  }
  if (typeof (clock as Partial<Clock> | null)?.sleep !== "function")
    throw invalidOption("clock", "a Clock", clock);
  for (const [name, hook] of Object.entries({ shouldRetry, onRetry, retryAfterMs })) {
    if (hook !== undefined && typeof hook !== "function") throw invalidOption(name, "a function", hook);
  }

  const deadline = maxElapsedMs === Infinity ? undefined : clock.now() + maxElapsedMs;

  async function waitForRetry(error: unknown, attempt: number): Promise<boolean> {
    if (shouldRetry && !(await shouldRetry(error, attempt))) return false;
    signal?.throwIfAborted();
    const dictatedMs = retryAfterMs?.(error) ?? NaN;
    const delayMs = Number.isFinite(dictatedMs) && dictatedMs >= 0 ? dictatedMs : scheduledMs(attempt);
    const remainingMs = deadline === undefined ? Infinity : deadline - clock.now();
    if (remainingMs <= 0 || delayMs > remainingMs) return false;
    await onRetry?.({ error, attempt, delayMs });
    await clock.sleep(delayMs, signal, { unref });
    signal?.throwIfAborted();
    return true;
  }

  async function attemptOnce(attempt: number): Promise<T> {
    try {
      return await fn(attempt);
    } catch (cause) {
      throw cause instanceof Error && !shouldRetry ? cause : new WrappedFailure("", { cause });
    }
  }

  signal?.throwIfAborted();
  // p-retry counts the attempts and stops at programming errors. The waiting is ours, because its own has no
  // clock to replace and loses jitter at the cap. Given the signal, it would discard a success after an abort.
  return pRetry(attemptOnce, {
    retries: maxRetries,
    // The defaults are spelt out, because p-retry takes eight times as long when it must fill them in.
    minTimeout: 0,
    maxTimeout: 0,
    factor: 1,
    randomize: false,
    maxRetryTime: Infinity,
    onFailedAttempt: () => undefined,
    shouldConsumeRetry: () => true,
    shouldRetry: ({ error, attemptNumber }) => waitForRetry(unwrap(error), attemptNumber),
  }).catch((error: unknown) => Promise.reject(unwrap(error)));
}
