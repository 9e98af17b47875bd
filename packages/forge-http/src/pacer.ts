/** The most that may be asked of a server in any minute. Bursts within that are fine. */
export interface Pacing {
  requests: number;
  /** Summed response times. */
  responseMs: number;
  /** How much of that time may go to GraphQL queries. Default: all of it. */
  queryResponseMs?: number;
}

const WINDOW_MS = 60_000;

/** A sliding window over finished requests. The server saw each before it ended, so ends are the safe times. */
export class Pacer {
  readonly #pacing: Pacing;
  readonly #finished: { at: number; ms: number }[] = [];
  #sumMs = 0;

  constructor(pacing: Pacing) {
    this.#pacing = pacing;
  }

  record(at: number, ms: number): void {
    this.#finished.push({ at, ms });
    this.#sumMs += ms;
  }

  /** How long until it is worth asking again whether one more request may start: 0 if it may now. */
  waitMs(now: number, runningSince: readonly number[]): number {
    while (this.#finished[0] && now - this.#finished[0].at > WINDOW_MS)
      this.#sumMs -= this.#finished.shift()?.ms ?? 0;
    const oldest = this.#finished[0];
    if (!oldest) return runningSince.length < this.#pacing.requests ? 0 : WINDOW_MS;
    // A request's time is known only afterwards, so each open one is booked at twice the usual.
    const bookedMs = (2 * this.#sumMs) / this.#finished.length;
    const openMs = runningSince.reduce((sum, since) => sum + Math.max(bookedMs, now - since), bookedMs);
    const fits =
      this.#finished.length + runningSince.length < this.#pacing.requests &&
      this.#sumMs + openMs <= this.#pacing.responseMs;
    return fits ? 0 : oldest.at + WINDOW_MS + 1 - now;
  }
}
