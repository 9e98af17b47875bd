import { refuseUnknownOptions } from "./invalid-option.js";

interface SleepOptions {
  /** Lets the process exit during the wait. */
  unref?: boolean;
}

/** The source of time, so that tests can replace it. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Resolves after `ms`, or rejects with the signal's reason as soon as it aborts. */
  sleep(ms: number, signal?: AbortSignal, options?: SleepOptions): Promise<void>;
}

/** A timer set for longer than this fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Calls `callback` after `ms`, and gives a function that cancels that. */
function startTimer(callback: () => void, ms: number, unref: boolean): () => void {
  // A timer takes a millisecond at least, so a wait of zero uses `setImmediate`, which browsers lack.
  if (ms === 0 && !unref && typeof setImmediate === "function") {
    const immediate = setImmediate(callback);
    return () => clearImmediate(immediate);
  }
  const timer = setTimeout(callback, ms);
  // In a browser, a timer is a number.
  if (unref && typeof timer === "object") timer.unref();
  return () => clearTimeout(timer);
}

function wait(ms: number, signal: AbortSignal | undefined, unref: boolean): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      cancel();
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const cancel = startTimer(finish, ms, unref);
    signal?.addEventListener("abort", finish);
  });
}

export const systemClock: Clock = {
  now: () => Date.now(),
  async sleep(ms, signal, { unref = false, ...others } = {}) {
    refuseUnknownOptions(others);
    signal?.throwIfAborted();
    let remainingMs = Math.max(ms, 0);
    // Even a wait of zero lets the event loop turn, so that a tight retry loop cannot starve it.
    do {
      await wait(Math.min(remainingMs, LONGEST_TIMER_MS), signal, unref);
      signal?.throwIfAborted();
      remainingMs -= LONGEST_TIMER_MS;
    } while (remainingMs > 0);
  },
};
