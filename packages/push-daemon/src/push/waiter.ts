import type { Clock } from "@x/backoff";

/** Lets one loop sleep until a condition holds. Whoever changes what the condition reads calls `wake`. */
export class Waiter {
  readonly #clock: Clock;
  readonly #isCancelled: () => boolean;
  #check: (() => void) | undefined;

  /** Once `isCancelled`, every wait is over. */
  constructor(clock: Clock, isCancelled: () => boolean) {
    this.#clock = clock;
    this.#isCancelled = isCancelled;
  }

  wake(): void {
    this.#check?.();
  }

  /** Resolves to false if `limitMs` pass first. */
  async until(isReady: () => boolean, limitMs?: number): Promise<boolean> {
    const isOver = (): boolean => isReady() || this.#isCancelled();
    if (isOver()) return true;
    const timer = new AbortController();
    const wasWoken = await new Promise<boolean>((resolve, reject) => {
      this.#check = () => {
        if (isOver()) resolve(true);
      };
      if (limitMs !== undefined) this.#clock.sleep(limitMs, timer.signal).then(() => resolve(false), reject);
    });
    this.#check = undefined;
    timer.abort();
    return wasWoken;
  }
}
