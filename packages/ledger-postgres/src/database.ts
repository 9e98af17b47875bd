import { setTimeout as sleep } from "node:timers/promises";
import { LedgerStateError, type LedgerWriteError } from "@x/ledger";
import { MAX_TIMER_MS, type Wait } from "@x/ledger/store";
import type { Pool } from "pg";
import { Connection, type Statement } from "./connection.js";
import { Deadlines } from "./deadlines.js";
import { CONTENTION, Setback, sqlState, writeError } from "./errors.js";
import type { Settings } from "./options.js";
import { namesIn, type Names } from "./schema.js";
import { Trial, type Persistence } from "./trial.js";

export interface TryOptions<T> {
  wait?: Wait | undefined;
  outlivesCaller?: Persistence;
  /** Gets a value that came too late for the caller. */
  onLate?: (value: T) => Promise<unknown>;
  /** Called when the last try has ended. */
  onEnd?: () => void;
}

const MAX_PAUSE_MS = 500;
const ignore = (): void => undefined;

const users = new WeakMap<Pool, number>();

/**
 * A pool reports an idle client's broken connection as an event, which ends the process if nobody listens.
 * The ledgers on one pool share a listener, since Node warns of a leak when there are more than ten.
 */
function countUser(pool: Pool, change: 1 | -1): void {
  const count = (users.get(pool) ?? 0) + change;
  users.set(pool, count);
  pool.off("error", ignore);
  if (count > 0) pool.on("error", ignore);
}

/** The user's pool, and the patience with which it is used. */
export class Database {
  readonly pool: Pool;
  readonly settings: Settings;
  readonly names: Names;
  #state: "open" | "closing" | "closed" = "open";
  readonly #deadlines = new Deadlines();
  #trials = 0;
  #onIdle = ignore;

  constructor(pool: Pool, settings: Settings) {
    this.pool = pool;
    countUser(pool, 1);
    this.settings = settings;
    this.names = namesIn(settings.schema);
  }

  get isAccepting(): boolean {
    return this.#state === "open";
  }

  /** How long one try waits. It grows, so that a server which is only slow is not left ever more connections. */
  answerMs(silences: number): number {
    return Math.max(this.settings.leaseMs / 3, 1000) * 2 ** Math.min(silences, 6);
  }

  async borrow(timeoutMs: number, pool = this.pool): Promise<Connection> {
    this.assertWritable();
    try {
      return await Connection.borrow(pool, timeoutMs, this.#deadlines);
    } catch (error) {
      throw this.explain(error);
    }
  }

  /** Tries once. */
  async query(
    text: Statement,
    values: unknown[],
    timeoutMs: number,
    pool = this.pool,
  ): Promise<(string | null)[]> {
    const connection = await this.borrow(timeoutMs, pool);
    try {
      return await connection.query(text, values, timeoutMs);
    } catch (error) {
      throw this.explain(error);
    } finally {
      connection.release();
    }
  }

  /** Tries `work` again after each `Setback`. The caller waits for `retryMs` at most, or as `wait` says. */
  persist<T>(work: (trial: Trial) => Promise<T>, options: TryOptions<T> = {}): Promise<T> {
    const { wait, onLate, outlivesCaller = "never" } = options;
    const trial = new Trial(outlivesCaller);
    return new Promise((resolve, reject) => {
      const giveUp = (reason: unknown): void => {
        trial.hasCaller = false;
        reject(this.error(trial.lastFailure ?? reason));
      };
      const deadline = this.#deadlines.set(this.settings.retryMs, () => {
        const isClosed = this.#state === "closed";
        giveUp(
          new Error(
            isClosed ? "It has been closed." : `It did not answer within ${this.settings.retryMs} ms.`,
          ),
        );
      });
      const stopWatching = wait?.afterMargin(giveUp);
      const end = (): void => {
        this.#deadlines.clear(deadline);
        stopWatching?.();
        options.onEnd?.();
        if (--this.#trials === 0) this.#onIdle();
      };
      this.#trials++;
      this.#retry(work, trial).then(
        (value) => {
          if (trial.hasCaller) resolve(value);
          else onLate?.(value).catch(ignore);
          end();
        },
        (error: unknown) => {
          reject(error);
          end();
        },
      );
    });
  }

  async #retry<T>(work: (trial: Trial) => Promise<T>, trial: Trial): Promise<T> {
    for (let pauseMs = 10; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
      try {
        return await work(trial);
      } catch (error) {
        if (!(error instanceof Setback)) throw error;
        trial.inDoubt ||= error.kind === "in doubt";
        trial.silences += Number(error.silent);
        trial.lastFailure = error.cause;
      }
      await sleep(pauseMs * (0.5 + Math.random()));
      if (!trial.isWanted) throw this.error(trial.lastFailure);
    }
  }

  error(cause: unknown): LedgerWriteError {
    return writeError(this.settings.schema, cause);
  }

  /** Turns a connection's error into a caller's, or reports it if it is one to try again after. */
  explain(error: unknown): Error {
    if (!(error instanceof Setback)) return this.error(error);
    if (!CONTENTION.test(sqlState(error.cause) ?? "")) this.report(this.error(error.cause));
    return error;
  }

  report(error: Error): void {
    // If the listener throws, it must not do so in the middle of a write.
    if (this.#state !== "closed") queueMicrotask(() => this.settings.onError?.(error));
  }

  assertReadable(): void {
    if (this.#state === "closed")
      throw new LedgerStateError(`The ledger in the schema ${this.settings.schema} has been closed.`);
  }

  assertWritable(): void {
    if (this.#state === "closed") throw this.error(new Error("It has been closed."));
  }

  assertAccepting(): void {
    this.assertWritable();
    if (!this.isAccepting) throw this.error(new Error("It has been closed to new requests."));
  }

  stopAccepting(): void {
    if (this.isAccepting) this.#state = "closing";
  }

  /** Gives the work under way `timeoutMs` to end, and then cuts it off. */
  async close(timeoutMs: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#onIdle = resolve;
      if (this.#trials === 0) resolve();
      else timer = setTimeout(resolve, Math.min(timeoutMs, MAX_TIMER_MS));
    });
    clearTimeout(timer);
    this.#state = "closed";
    this.#deadlines.expireAll();
    countUser(this.pool, -1);
  }
}
