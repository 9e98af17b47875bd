import { loose } from "../model.js";
import { endsRun, isTransient } from "../parts.js";
import type { Cache } from "../store/store.js";
import { WEEK_MS } from "../time.js";

const CACHE_NAME = "attachment-retries";
const FIRST_PAUSE_MS = 15 * 60_000;
const MOST_WEEKS = 13;

interface Failure {
  tries: number;
  retryAt: number;
  hadToken: boolean;
}

export function isThrottle(error: unknown): boolean {
  return (error as { status?: number }).status === 429;
}

/** Whether a failure says nothing about the file itself, as a timeout, a spent quota or a full disk. */
export function mayPass(error: unknown): boolean {
  return isTransient(error) || isThrottle(error) || endsRun(error);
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

  triesOf(stem: string): number {
    return this.#failures[stem]?.tries ?? 0;
  }

  isDue(stem: string, now: number): boolean {
    const failure = this.#failures[stem];
    return !failure || failure.retryAt <= now || (this.#hasToken && !failure.hadToken);
  }

  /** What may pass is tried again in the next run, and a refusal after a week. Both pauses then double. */
  failed(stem: string, error: unknown, now: number): void {
    const tries = this.triesOf(stem) + 1;
    const pauseMs = mayPass(error)
      ? Math.min(FIRST_PAUSE_MS * (2 ** (tries - 1) - 1), WEEK_MS)
      : WEEK_MS * Math.min(2 ** (tries - 1), MOST_WEEKS);
    this.#failures[stem] = { tries, retryAt: now + pauseMs, hadToken: this.#hasToken };
  }

  succeeded(stem: string): void {
    this.#failures[stem] = undefined;
  }

  save(): void {
    this.#cache.set(CACHE_NAME, this.#failures);
  }
}
