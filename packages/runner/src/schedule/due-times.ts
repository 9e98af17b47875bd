import { delayFor } from "@x/backoff";
import { isCaughtUpDespite } from "@x/format";
import type { MirrorResult } from "./events.js";

const LONGEST_BACKOFF_MS = 3_600_000;
/** Mirrors that share a quota are told slightly different times. This lets one round take them all. */
const QUOTA_MARGIN_MS = 2000;

export function quotaBackAt({ quota_back_at: time }: MirrorResult): number | undefined {
  return time === null ? undefined : Date.parse(time) + QUOTA_MARGIN_MS;
}

interface Delay {
  failures: number;
  until: number;
  forQuota: boolean;
}

/** Which mirrors are left out of rounds, after a failure or for their quota, and until when. */
export class DueTimes {
  readonly #intervalMs: number;
  readonly #delays = new Map<string, Delay>();

  constructor(intervalMs: number) {
    this.#intervalMs = intervalMs;
  }

  isDue(dir: string, now: number): boolean {
    const delay = this.#delays.get(dir);
    return !delay || delay.until - (delay.forQuota ? QUOTA_MARGIN_MS / 2 : 0) <= now;
  }

  /** Takes in a round's results, and gives the mirrors that are now backed off from. */
  record(results: readonly MirrorResult[], startedAt: number): (Delay & { result: MirrorResult })[] {
    const earlier = new Map(this.#delays);
    for (const dir of earlier.keys()) if (this.isDue(dir, startedAt)) this.#delays.delete(dir);
    return results.flatMap((result) => {
      const backAt = quotaBackAt(result);
      if (result.sync === "partial" && backAt !== undefined)
        this.#delays.set(result.dir, { failures: 0, until: backAt, forQuota: true });
      if (result.sync !== "failed" && result.sync !== "refused") return [];
      // Only some items failed, and the rest of that mirror must stay as fresh as any other.
      if (isCaughtUpDespite(result.failure?.code)) return [];
      const failures = (earlier.get(result.dir)?.failures ?? 0) + 1;
      const schedule = { base: this.#intervalMs, cap: Math.max(this.#intervalMs, LONGEST_BACKOFF_MS) };
      const delay = { failures, until: startedAt + delayFor(failures, schedule), forQuota: false };
      this.#delays.set(result.dir, delay);
      return { ...delay, result };
    });
  }

  /** When the next round begins: after the interval, or sooner if a quota is back by then. */
  next(startedAt: number, entries: readonly string[]): { at: number; reason: "interval" | "quota" } {
    const tick = startedAt + this.#intervalMs;
    const quotaAt = Math.min(
      ...[...this.#delays.values()].flatMap(({ until, forQuota }) => (forQuota ? until : [])),
    );
    const allWait = entries.every((dir) => this.#delays.get(dir)?.forQuota);
    return quotaAt < tick || allWait ? { at: quotaAt, reason: "quota" } : { at: tick, reason: "interval" };
  }
}
