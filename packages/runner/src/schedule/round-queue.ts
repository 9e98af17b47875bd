import type { Account } from "@x/mirror";
import pLimit, { type LimitFunction } from "p-limit";

/** Enough mirrors to keep an account's connections busy while others are at the disk. */
const MIRRORS_PER_CONNECTION = 3;
const PUBLISHES_AT_ONCE = 4;

/** How one mirror waits for each of its steps in a round. */
export interface QueueEntry {
  /** Resolves when its update may begin. */
  waitForUpdate(): Promise<void>;
  /** Lets the next mirror begin. Calling it again does nothing. */
  endUpdate: () => void;
  /** Runs `work` once every mirror has had its update. */
  backfill<T>(work: () => Promise<T>): Promise<T>;
  publish<T>(work: () => Promise<T>): Promise<T>;
}

interface AccountQueue {
  limit: LimitFunction;
  /** The updates that are not first syncs. */
  cheapUpdates: Promise<void>[];
}

/**
 * The order of a round, cheapest first, so that a quota which runs out has gone to the most mirrors:
 * ordinary updates, then first syncs on the same account, then all reconciliations and backfills.
 * Every mirror must be added before any begins.
 */
export class RoundQueue {
  readonly #queues = new Map<Account, AccountQueue>();
  readonly #updates: Promise<void>[] = [];
  readonly #publishes = pLimit(PUBLISHES_AT_ONCE);
  #allUpdated: Promise<unknown> | undefined;

  add(account: Account, isFirstSync: boolean): QueueEntry {
    const queue = this.#queues.get(account) ?? {
      limit: pLimit(account.limiter.concurrency * MIRRORS_PER_CONNECTION),
      cheapUpdates: [],
    };
    this.#queues.set(account, queue);
    let endUpdate!: () => void;
    const ended = new Promise<void>((resolve) => (endUpdate = resolve));
    this.#updates.push(ended);
    if (!isFirstSync) queue.cheapUpdates.push(ended);
    return {
      async waitForUpdate() {
        if (isFirstSync) await Promise.all(queue.cheapUpdates);
        await new Promise<void>((begin) => {
          void queue.limit(() => {
            begin();
            return ended;
          });
        });
      },
      endUpdate,
      backfill: async (work) => {
        await (this.#allUpdated ??= Promise.all(this.#updates));
        return queue.limit(work);
      },
      publish: (work) => this.#publishes(work),
    };
  }
}
