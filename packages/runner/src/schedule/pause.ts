import type { Clock } from "@x/backoff";
import type { Account, SyncEvent } from "@x/mirror";
import { RunnerError } from "../errors.js";

/** The share of a quota that backfills leave for the updates of the next rounds. */
const RESERVED_SHARE = 0.2;
/** A quota that is back this soon needs no reserve. */
const SOON_MS = 2 * 60_000;

/** Pauses one sync when its time is up, or when it would spend the quota that updates need. */
export class Pause {
  /** Whether time ran out, so that there is work for another round at once. */
  outOfTime = false;
  /** Whether the latest timed step finished an item. */
  madeProgress = false;
  /** When the quota is back, if the reserve was the reason. */
  quotaBackAt: number | undefined;
  readonly #controller = new AbortController();
  readonly #account: Account;
  readonly #clock: Clock;
  #keepsReserve = false;

  constructor(account: Account, clock: Clock) {
    this.#account = account;
    this.#clock = clock;
  }

  /** For the sync alone, so that a paused mirror can still be published. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  readonly now = (): void => {
    this.#controller.abort(new RunnerError("ERR_INTERRUPTED", "Interrupted."));
  };

  async after<T>(ms: number | undefined, step: () => Promise<T>): Promise<T> {
    if (ms === undefined) return step();
    this.madeProgress = false;
    const timer = setTimeout(() => {
      this.outOfTime = true;
      this.now();
    }, ms);
    return step().finally(() => clearTimeout(timer));
  }

  /** From here on, it pauses as soon as only the reserve is left. */
  keepReserve(): void {
    this.#keepsReserve = true;
    const { quota } = this.#account.limiter;
    if (!quota || quota.remaining > quota.limit * RESERVED_SHARE) return;
    if (quota.resetAt - this.#clock.now() < SOON_MS) return;
    this.quotaBackAt = quota.resetAt;
    this.now();
  }

  onProgress(event: SyncEvent): void {
    if (event.type === "item") this.madeProgress = true;
    if (this.#keepsReserve) this.keepReserve();
  }
}
