import { delayFor } from "@x/backoff";
import type { MirrorResult } from "./events.js";

const LONGEST_BACKOFF_MS = 3_600_000;
/** Mirrors that share a quota are told slightly different times. This lets one round take them all. */
const QUOTA_MARGIN_MS = 2000;

export function quotaBackAt({ quota_back_at: time }: MirrorResult): number | undefined {
  return time === null ? undefined : Date.parse(time) + QUOTA_MARGIN_MS;
}

interface Hold {
  failures: number;
  until: number;
  forQuota: boolean;
}

/** Which mirrors sit rounds out, and until when. */
export class Timetable {
  readonly #intervalMs: number;
  readonly #holds = new Map<string, Hold>();

  constructor(intervalMs: number) {
    this.#intervalMs = intervalMs;
  }

  isDue(dir: string, now: number): boolean {
    const hold = this.#holds.get(dir);
    return !hold || hold.until - (hold.forQuota ? QUOTA_MARGIN_MS / 2 : 0) <= now;
  }

  /** Takes in a round's results, and gives the mirrors that are now backed off from. */
  enter(results: readonly MirrorResult[], startedAt: number): (Hold & { result: MirrorResult })[] {
    const earlier = new Map(this.#holds);
    for (const dir of earlier.keys()) if (this.isDue(dir, startedAt)) this.#holds.delete(dir);
    return results.flatMap((result) => {
      const backAt = quotaBackAt(result);
      if (result.sync === "partial" && backAt !== undefined)
        this.#holds.set(result.dir, { failures: 0, until: backAt, forQuota: true });
      if (result.sync !== "failed" && result.sync !== "refused") return [];
      const failures = (earlier.get(result.dir)?.failures ?? 0) + 1;
      const schedule = { base: this.#intervalMs, cap: Math.max(this.#intervalMs, LONGEST_BACKOFF_MS) };
      const hold = { failures, until: startedAt + delayFor(failures, schedule), forQuota: false };
      this.#holds.set(result.dir, hold);
      return { ...hold, result };
    });
  }

  /** When the next round begins: after the interval, or sooner if a quota is back by then. */
  next(startedAt: number, entries: readonly string[]): { at: number; reason: "interval" | "quota" } {
    const tick = startedAt + this.#intervalMs;
    const quotaAt = Math.min(
      ...[...this.#holds.values()].flatMap(({ until, forQuota }) => (forQuota ? until : [])),
    );
    const allWait = entries.every((dir) => this.#holds.get(dir)?.forQuota);
    return quotaAt < tick || allWait ? { at: quotaAt, reason: "quota" } : { at: tick, reason: "interval" };
  }
}
