import { setImmediate } from "node:timers/promises";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** A forge's time, in epoch milliseconds. It follows real time until frozen. */
export class ForgeClock {
  #offsetMs = 0;
  #frozenAt: number | undefined;

  now(): number {
    return this.#frozenAt ?? Date.now() + this.#offsetMs;
  }

  freeze(at: number | string = this.now()): this {
    this.#frozenAt = new Date(at).getTime();
    return this;
  }

  /** Ticks again, from where it stands. */
  resume(): void {
    this.#offsetMs = this.now() - Date.now();
    this.#frozenAt = undefined;
  }

  advance(ms: number): void {
    if (this.#frozenAt === undefined) this.#offsetMs += ms;
    else this.#frozenAt += ms;
  }

  /** Jumps to the end of the wait, so that a client given this clock waits in no time. */
  async sleep(ms: number, signal?: AbortSignal): Promise<void> {
    const end = this.now() + ms;
    await setImmediate(undefined, { signal });
    this.advance(Math.max(0, end - this.now()));
  }
}
