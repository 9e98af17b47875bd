import { bundlePath, codeOf, messageOf, type ItemKey } from "@x/format";
import { endsRun } from "../parts.js";
import { reasonOf } from "../plan/gaps.js";
import { vanishedTogether, type Job, type Plan } from "../plan/job.js";
import type { Recheck } from "../plan/rechecks.js";
import { forEachWithPauses } from "./bundle-states.js";
import { openBundle } from "./bundles.js";
import type { Context } from "./context.js";
import type { ItemFetcher } from "./item-fetcher.js";
import type { Phase } from "./report.js";

/** After this many failures in a row, the fault may be the forge's rather than the items'. */
const SUSPICIOUS_STREAK = 5;
/** Some items wait for the disk at any moment, so a few more keep every request slot busy. */
const SPARE_WORKERS = 4;
/** About what a review costs. The last of a quota goes to finishing a few items rather than to starting many. */
const REQUESTS_PER_ITEM = 10;
/** A pulse should be fresh when its item is fetched, and its answers are held in memory until then. */
const PULSE_BATCH = 480;

/** Carries out the plans of one phase. An item that fails is recorded, and the others go on. */
export class Executor {
  readonly fetcher: ItemFetcher;
  readonly #context: Context;
  readonly #progress: { phase: Phase; done: number; total: number };

  constructor(context: Context, fetcher: ItemFetcher, phase: Phase) {
    this.fetcher = fetcher;
    this.#context = context;
    this.#progress = { phase, done: 0, total: 0 };
  }

  /** Makes a plan's changes to the index, in memory. */
  async updateIndex({ index, vanished }: Plan): Promise<void> {
    const { open, manifest, connection, signal, emit } = this.#context;
    if (vanishedTogether(vanished, open.all())) {
      await manifest.save({ vanishedAt: connection.usage().now });
      emit({
        type: "warning",
        message: `${vanished.length} of ${open.all().length} open items vanished at once. Check what the login may see. Their files are kept, and the next runs will look for them again.`,
      });
    }
    await forEachWithPauses(index, signal, (change) => open.apply(change));
  }

  async fetch(
    planned: readonly Job[],
    onPulseFailure: (error: Error) => void = () => undefined,
  ): Promise<void> {
    const { connection, store, signal } = this.#context;
    const jobs = this.#accept(planned);
    const size = connection.pulse ? PULSE_BATCH : jobs.length;
    for (let from = 0; from < jobs.length; from += size) {
      signal.throwIfAborted();
      const batch = jobs.slice(from, from + size);
      const verdicts = await connection.pulse?.(
        batch.flatMap(({ listed, checked }) =>
          listed ? { item: listed, stored: openBundle(store.dir, listed, checked) } : [],
        ),
        this.#progress.phase === "reconciliation",
        onPulseFailure,
      );
      const verdictOf = (job: Job): string => verdicts?.get(bundlePath(job)) ?? "unknown";
      const skipped = new Set(
        batch.filter((job) => job.skipIfPulse?.some((each) => each === verdictOf(job))),
      );
      await this.fetcher.noteUnchanged([...skipped].filter((job) => verdictOf(job) === "same"));
      for (const job of skipped) this.#report(job);
      await this.workOn(
        batch.filter((job) => !skipped.has(job)),
        async (job) => {
          await this.fetcher.fetch(job);
          this.#report(job);
        },
      );
    }
  }

  recheck(rechecks: readonly Recheck[]): Promise<void> {
    return this.workOn(this.#accept(rechecks), async (recheck) => {
      await this.fetcher.recheck(recheck);
      this.#report(recheck);
    });
  }

  /** Works on items side by side, in order. */
  async workOn<T extends ItemKey>(items: readonly T[], action: (item: T) => Promise<void>): Promise<void> {
    const { forge, connection, identity, signal, emit } = this.#context;
    const running = new Set<Promise<unknown>>();
    const endings: unknown[] = [];
    let streak = 0;

    const attempt = async (item: T): Promise<void> => {
      try {
        signal.throwIfAborted();
        await action(item);
        streak = 0;
      } catch (error) {
        if (signal.aborted || endsRun(error)) throw error;
        this.fetcher.failures.set(bundlePath(item), reasonOf(error));
        emit({ type: "item-failed", path: bundlePath(item), message: messageOf(error) });
        if (++streak % SUSPICIOUS_STREAK === 0) await identity.verifyAgain();
        this.#report(item);
      }
    };
    function width(): number {
      const affordable = Math.floor((connection.usage().quota?.remaining ?? Infinity) / REQUESTS_PER_ITEM);
      return Math.max(1, Math.min(forge.concurrency + SPARE_WORKERS, affordable));
    }

    for (const item of items) {
      while (running.size >= width()) await Promise.race(running);
      if (endings.length > 0) break;
      const work: Promise<unknown> = attempt(item)
        .catch((error: unknown) => endings.push(error))
        .finally(() => running.delete(work));
      running.add(work);
    }
    await Promise.all(running);
    // A real failure matters more than a spent quota.
    if (endings.length > 0) throw endings.find((error) => codeOf(error) !== "ERR_RATE_LIMITED") ?? endings[0];
  }

  /** Leaves out what has already failed in this attempt, and counts the rest as work to do. */
  #accept<T extends ItemKey>(items: readonly T[]): T[] {
    const untried = items.filter((item) => !this.fetcher.failures.has(bundlePath(item)));
    this.#progress.total += untried.length;
    return untried;
  }

  #report(key: ItemKey): void {
    this.#progress.done++;
    const quotaLeft = this.#context.connection.usage().quota?.remaining ?? null;
    this.#context.emit({ type: "item", ...this.#progress, path: bundlePath(key), quotaLeft });
  }
}
