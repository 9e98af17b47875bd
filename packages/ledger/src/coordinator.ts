import { Executor } from "./executor.js";
import type { Stored } from "./json.js";
import { executorOf, Ledger } from "./ledger.js";
import { refuseUnknownOptions, type HandlerContext, type RunOptions } from "./options.js";
import type { LedgerRecord, Settlement } from "./record.js";
import { memoryStorage, Requests } from "./requests.js";

export interface CoordinatorOptions {
  /** Without one, records live in memory and go with the coordinator. */
  ledger?: Ledger | undefined;
}

/** Runs each request at most once, and gives every caller the same outcome. */
export class RequestCoordinator {
  readonly #executor: Executor;

  constructor(options: CoordinatorOptions = {}) {
    // A slip here would give a coordinator that works, and forgets everything at the next restart.
    if (options instanceof Promise || options instanceof Ledger) {
      throw new TypeError("RequestCoordinator takes { ledger }, or nothing.");
    }
    refuseUnknownOptions(options, ["ledger"]);
    const { ledger } = options;
    this.#executor =
      ledger === undefined
        ? new Executor(new Requests(memoryStorage(), () => Date.now()))
        : executorOf(ledger);
  }

  /** Calls `execute`, with a copy of the payload, unless `id` has been run before. */
  run<Result, Payload = unknown>(
    id: string,
    payload: Payload,
    execute: (payload: Stored<Payload>, context: HandlerContext) => Result | PromiseLike<Result>,
    options: RunOptions<Stored<Payload>> = {},
  ): Promise<Stored<Result>> {
    return this.#executor.run(id, payload, execute as never, options as RunOptions) as Promise<
      Stored<Result>
    >;
  }

  get(id: string): LedgerRecord | undefined {
    return this.#executor.requests.get(id);
  }

  /** Settles an UNKNOWN request: as a success, as a failure, or as free to run again. */
  reconcile(id: string, settlement: Settlement): Promise<LedgerRecord> {
    return this.#executor.requests.reconcile(id, settlement);
  }
}
