import { join } from "node:path";
import { systemClock, type Clock } from "@x/backoff";
import { Ledger, LedgerError, RequestCoordinator, type LedgerOptions, type ReadOptions } from "@x/ledger";
import type { Store } from "@x/mirror";
import { codeOf, messageOf, shellWord, STATE_DIRECTORY } from "@x/format";
import { RunnerError } from "../errors.js";
import { failureOf, type Failure } from "../outcome.js";
import { newId, type RunKind } from "./ids.js";

const KEEP_MS = 30 * 24 * 3_600_000;
/** The same as for the mirror's lock, so that the two locks of a killed run go stale together. */
const STALE_MS = 10_000;
export const KILLED = "ERR_KILLED";

export interface RecordOptions {
  /** Told of what went wrong without costing the mirror, such as a damaged ledger. */
  onWarning?: (warning: Failure) => void;
  signal?: AbortSignal;
  clock?: Clock;
}

/** What is recorded of every run, however it ends. */
export interface RunCounts {
  requests: number;
  itemsChanged: number;
}

export interface Job<Report extends RunCounts> {
  kind: RunKind;
  /** Default: a new one. */
  id?: string;
  work(): Promise<Report>;
  /** Asked if `work` throws. */
  countsSoFar(): RunCounts;
  /** Why a run that returned without an error must be run again, or null. */
  whyUnfinished?(report: Report): Failure | null;
}

export function ledgerPath(dir: string): string {
  return join(dir, STATE_DIRECTORY, "ledger");
}

export function readOptions(clock: Clock = systemClock): ReadOptions {
  return { ttlMs: KEEP_MS, now: () => clock.now() };
}

/** Taking a `Store` makes sure that the mirror's lock comes before the ledger's. */
export function writeOptions(store: Store, { clock, signal }: RecordOptions): LedgerOptions {
  return { ...readOptions(clock), mode: store.modes.directory, staleMs: STALE_MS, signal };
}

export function ledgerError(dir: string, cause: unknown, consequence: string): RunnerError {
  const hint =
    codeOf(cause) === "ERR_LEDGER_CORRUPT"
      ? `Run: forge-sync runs ${shellWord(dir)} --repair`
      : `Check the disk's free space and the permissions. To start a new record, move ${ledgerPath(dir)} away.`;
  return new RunnerError("ERR_RUN_LEDGER", `${consequence} ${messageOf(cause)}`, { cause, hint });
}

/** The record of a locked mirror's runs. If its ledger fails, the runs go on unrecorded. */
export class RunLog {
  readonly #store: Store;
  readonly #options: RecordOptions;
  readonly #clock: Clock;
  #ledger: Ledger | undefined;
  #warned = false;

  private constructor(store: Store, options: RecordOptions) {
    this.#store = store;
    this.#options = options;
    this.#clock = options.clock ?? systemClock;
  }

  static async use<T>(store: Store, options: RecordOptions, use: (log: RunLog) => Promise<T>): Promise<T> {
    const log = new RunLog(store, options);
    try {
      await log.#open();
      return await use(log);
    } finally {
      await log.#ledger?.close().catch((error: unknown) => log.#warn(error));
    }
  }

  get ledger(): Pick<Ledger, "get" | "list"> | undefined {
    return this.#ledger;
  }

  /** Does the job exactly once, and gives or throws what it does. */
  async record<Report extends RunCounts>(job: Job<Report>): Promise<Report> {
    let attempt: Promise<Report> | undefined;
    async function execute(): Promise<Report> {
      let failure;
      try {
        const report = await (attempt = job.work());
        failure = job.whyUnfinished?.(report);
        if (!failure) return report;
      } catch (error) {
        failure = failureOf(error);
      }
      const { requests, itemsChanged } = job.countsSoFar();
      // A run that timed out or was stopped has failed for certain.
      throw Object.assign(new Error(failure.message), failure, {
        requests,
        itemsChanged,
        outcomeUnknown: false,
      });
    }
    if (this.#ledger) {
      const id = job.id ?? newId(job.kind, this.#clock.now());
      await new RequestCoordinator({ ledger: this.#ledger })
        .run(id, job.kind, execute)
        .catch((error: unknown) => {
          if (!attempt || error instanceof LedgerError) this.#warn(error);
        });
    }
    return attempt ?? job.work();
  }

  async #open(): Promise<void> {
    const store = this.#store;
    try {
      const ledger = (this.#ledger = await Ledger.open(
        ledgerPath(store.dir),
        writeOptions(store, this.#options),
      ));
      // The ledger never expires a run whose end is unknown, so old ones are marked as failed here.
      const error = {
        code: KILLED,
        message: "Interrupted: the run was killed before it could record its end.",
      };
      const old = ledger
        .list({ state: "UNKNOWN" })
        .filter((run) => run.createdAt <= this.#clock.now() - KEEP_MS);
      await Promise.all(old.map(({ id }) => ledger.reconcile(id, { error })));
    } catch (error) {
      this.#options.signal?.throwIfAborted();
      this.#warn(error);
    }
  }

  #warn(cause: unknown): void {
    if (this.#warned) return;
    this.#warned = true;
    const consequence = "This run goes on, but it may be missing from the record of runs.";
    this.#options.onWarning?.(failureOf(ledgerError(this.#store.dir, cause, consequence)));
  }
}
