/** The source of time, so that tests can replace it. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Resolves after `ms`, or rejects with the signal's reason as soon as it aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

/** A timer set for longer than this fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function timer(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      cancel();
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    // A timer takes a millisecond at least.
    const cancel =
      ms === 0
        ? clearImmediate.bind(undefined, setImmediate(finish))
        : clearTimeout.bind(undefined, setTimeout(finish, ms));
    signal?.addEventListener("abort", finish);
  });
}

export const systemClock: Clock = {
  now: () => Date.now(),
  async sleep(ms, signal) {
    signal?.throwIfAborted();
    let remainingMs = Math.max(ms, 0);
    // Even a wait of zero lets the event loop turn, so that a tight retry loop cannot starve it.
    do {
      await timer(Math.min(remainingMs, LONGEST_TIMER_MS), signal);
      signal?.throwIfAborted();
      remainingMs -= LONGEST_TIMER_MS;
    } while (remainingMs > 0);
  },
};
