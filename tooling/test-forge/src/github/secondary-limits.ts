import { MINUTE } from "../clock.js";

export interface SecondaryLimitOptions {
  /** Default: 100. */
  concurrent?: number;
  /** Default: 900. */
  requestsPerMinute?: number;
  /** Summed latency. Default: 90,000. */
  responseMsPerMinute?: number;
  /** The `retry-after` header, or null for none. Default: 60. */
  retryAfterSeconds?: number | null;
  /** Default: 403. */
  status?: 403 | 429;
  /** GraphQL may also refuse inside a 200. Default: false. */
  queriesGet200?: boolean;
}

/** One caller's last minute of requests, 304s included. */
export class SecondaryMeter {
  readonly #recent: { at: number; costMs: number }[] = [];
  #costMs = 0;
  #blockedUntil = 0;

  /** Counts a request, or gives the seconds for which the caller is shut out. */
  admit(limits: SecondaryLimitOptions, now: number, inFlight: number, costMs: number): number | undefined {
    const { concurrent = 100, requestsPerMinute = 900, responseMsPerMinute = 90_000 } = limits;
    while (this.#recent[0] && this.#recent[0].at <= now - MINUTE)
      this.#costMs -= this.#recent.shift()?.costMs ?? 0;
    const over =
      inFlight > concurrent ||
      this.#recent.length >= requestsPerMinute ||
      this.#costMs >= responseMsPerMinute;
    if (over && now >= this.#blockedUntil) this.#blockedUntil = now + (limits.retryAfterSeconds ?? 60) * 1000;
    if (over || now < this.#blockedUntil) return Math.ceil((this.#blockedUntil - now) / 1000);
    this.#recent.push({ at: now, costMs });
    this.#costMs += costMs;
    return undefined;
  }
}
