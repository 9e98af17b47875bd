import { Executor, executorOf } from "./executor.js";
import type { AsJson } from "./json.js";
import type { Ledger } from "./ledger.js";
import { memoryStorage } from "./memory.js";
import { refuseUnknownOptions, type HandlerContext, type RunOptions } from "./options.js";
import type { LedgerRecord, Settlement } from "./record.js";
import { Requests } from "./requests.js";

/** An open `Ledger`, or an open `PostgresLedger` of @x/ledger-postgres. */
export interface AnyLedger {
  get(id: string): LedgerRecord | undefined | Promise<LedgerRecord | undefined>;
  forget(id: string): Promise<boolean>;
}

export interface CoordinatorOptions<Kind extends AnyLedger = Ledger> {
  /** Without one, records live in memory and go with the coordinator. */
  ledger?: Kind | undefined;
}

/** Runs each request at most once, and gives every caller the same outcome. */
export class RequestCoordinator<Kind extends AnyLedger = Ledger> {
  readonly #executor: Executor;

  constructor(options: CoordinatorOptions<Kind> = {}) {
    // A slip here would give a coordinator that works, and forgets everything at the next restart.
    if (options instanceof Promise || executorOf(options)) {
      throw new TypeError("RequestCoordinator takes { ledger }, or nothing.");
    }
    refuseUnknownOptions(options, ["ledger"]);
    const { ledger } = options;
    const executor =
      ledger === undefined
        ? new Executor(new Requests(memoryStorage(), () => Date.now()))
        : executorOf(ledger);
    if (!executor) {
      throw new TypeError(
        "ledger must be what `await Ledger.open(dir)` or `await PostgresLedger.open(pool)` gives.",
      );
    }
    this.#executor = executor;
  }

  /** Calls `execute`, with a copy of the payload, unless `id` has been run before. */
  run<Result, Payload = unknown>(
    id: string,
    payload: Payload,
    execute: (payload: AsJson<Payload>, context: HandlerContext) => Result | PromiseLike<Result>,
    options: RunOptions<AsJson<Payload>> = {},
  ): Promise<AsJson<Result>> {
    return this.#executor.run(id, payload, execute as never, options as RunOptions) as Promise<
      AsJson<Result>
    >;
  }

  /** Synchronous, unless the ledger is in a database. */
  get(id: string): ReturnType<Kind["get"]> {
    return this.#executor.store.get(id) as ReturnType<Kind["get"]>;
  }

  /** Settles an UNKNOWN request: as a success, as a failure, or as free to run again. */
  reconcile(id: string, settlement: Settlement): Promise<LedgerRecord> {
    return this.#executor.reconcile(id, settlement);
  }

  /** Frees an id for any payload, unless it is RUNNING or UNKNOWN. False if it was not recorded. */
  forget(id: string): Promise<boolean> {
    return this.#executor.forget(id);
  }
}
