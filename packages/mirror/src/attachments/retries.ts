import { loose } from "../model.js";
import { isTransient } from "../parts.js";
import type { Cache } from "../store/store.js";

const CACHE_NAME = "attachment-retries";
const FIRST_PAUSE_MS = 15 * 60_000;
const WEEK_MS = 7 * 24 * 3_600_000;

interface Failure {
  tries: number;
  retryAt: number;
  hadToken: boolean;
}

/** When each upload that failed is asked for again. A 404 can be a lack of access, so none is given up. */
export class Retries {
  readonly #cache: Cache;
  readonly #hasToken: boolean;
  readonly #failures: Record<string, Failure | undefined>;

  constructor(cache: Cache, hasToken: boolean) {
    this.#cache = cache;
    this.#hasToken = hasToken;
    this.#failures = loose.record(cache.get(CACHE_NAME)) as Record<string, Failure>;
  }

  isDue(stem: string, now: number): boolean {
    const failure = this.#failures[stem];
    return !failure || failure.retryAt <= now || (this.#hasToken && !failure.hadToken);
  }

  /** A timeout or a 5xx is tried again in the next run, and a refusal after a week. Both pauses then double. */
  failed(stem: string, error: unknown, now: number): void {
    const tries = (this.#failures[stem]?.tries ?? 0) + 1;
    const pauseMs = isTransient(error)
      ? Math.min(FIRST_PAUSE_MS * (2 ** (tries - 1) - 1), WEEK_MS)
      : WEEK_MS * Math.min(2 ** (tries - 1), 13);
    this.#failures[stem] = { tries, retryAt: now + pauseMs, hadToken: this.#hasToken };
  }

  succeeded(stem: string): void {
    this.#failures[stem] = undefined;
  }

  save(): void {
    this.#cache.set(CACHE_NAME, this.#failures);
  }
}
