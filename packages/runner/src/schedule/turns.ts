import type { Account } from "@x/mirror";
import pLimit, { type LimitFunction } from "p-limit";

/** Enough mirrors to keep an account's connections busy while others are at the disk. */
const MIRRORS_PER_CONNECTION = 3;
const PUBLISHES_AT_ONCE = 4;

/** One mirror's places in a round's queues. */
export interface Turn {
  /** Resolves when its update may begin. */
  update(): Promise<void>;
  /** Gives up the update's place. It may be called again. */
  updated: () => void;
  /** Waits until every mirror has had its update. */
  backfill<T>(work: () => Promise<T>): Promise<T>;
  publish<T>(work: () => Promise<T>): Promise<T>;
}

interface Queue {
  limit: LimitFunction;
  cheapUpdates: Promise<void>[];
}

/**
 * The order of a round: the updates of mirrors that have been complete before, which are cheap; then
 * first syncs on the same account; then, after all of those, reconciliations and backfills.
 * Every mirror must `enter` before any takes its turn.
 */
export class Turns {
  readonly #queues = new Map<Account, Queue>();
  readonly #updates: Promise<void>[] = [];
  readonly #publishes = pLimit(PUBLISHES_AT_ONCE);
  #allUpdated: Promise<unknown> | undefined;

  enter(account: Account, isCheap: boolean): Turn {
    const queue = this.#queues.get(account) ?? {
      limit: pLimit(account.limiter.concurrency * MIRRORS_PER_CONNECTION),
      cheapUpdates: [],
    };
    this.#queues.set(account, queue);
    let updated!: () => void;
    const done = new Promise<void>((resolve) => (updated = resolve));
    this.#updates.push(done);
    if (isCheap) queue.cheapUpdates.push(done);
    return {
      async update() {
        if (!isCheap) await Promise.all(queue.cheapUpdates);
        await new Promise<void>((begin) => {
          void queue.limit(() => {
            begin();
            return done;
          });
        });
      },
      updated,
      backfill: async (work) => {
        await (this.#allUpdated ??= Promise.all(this.#updates));
        return queue.limit(work);
      },
      publish: (work) => this.#publishes(work),
    };
  }
}
