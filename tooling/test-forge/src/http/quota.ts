import type { ForgeClock } from "../clock.js";

export interface QuotaWindow {
  used: number;
  resetEpoch: number;
}

/** Fixed windows, one for each caller, opened by their first request. */
export class QuotaWindows {
  readonly #windows = new Map<string | undefined, QuotaWindow>();
  readonly #clock: ForgeClock;
  readonly #lengthMs: number;

  constructor(clock: ForgeClock, lengthMs: number) {
    this.#clock = clock;
    this.#lengthMs = lengthMs;
  }

  /** Anonymous callers share the window of `undefined`, as they share an address. */
  of(login: string | undefined): QuotaWindow {
    const now = this.#clock.now();
    let window = this.#windows.get(login);
    if (!window || now >= window.resetEpoch * 1000) {
      window = { used: 0, resetEpoch: Math.floor((now + this.#lengthMs) / 1000) };
      this.#windows.set(login, window);
    }
    return window;
  }
}
