import type {
  CloseOptions,
  HandlerContext,
  LedgerOptions,
  LedgerRecord,
  Settlement,
  AsJson,
} from "@x/ledger";
import {
  attachExecutor,
  Executor,
  readCloseTimeout,
  refuseUnknownOptions,
  type Beginning,
  type Start,
} from "@x/ledger/store";
import type { Pool, PoolClient } from "pg";
import { Database } from "./database.js";
import { RolledBackError, Setback } from "./errors.js";
import { startExpiry } from "./expiry.js";
import { importFile, type ImportReport } from "./import.js";
import { install, isDirect } from "./install.js";
import { listPage, type ListOptions, type Page } from "./list.js";
import {
  ISOLATION_LEVELS,
  readSchema,
  readSettings,
  type PostgresLedgerOptions,
  type SchemaOptions,
  type TransactionOptions,
} from "./options.js";
import { namesIn, schemaSql } from "./schema.js";
import { PostgresStore } from "./store.js";
import { isPassing, TransactionAttempt } from "./transaction.js";

/** Even a close with no time for handlers lets the writes that are on their way land. */
const MIN_CLOSE_MS = 1000;

/** A record of requests that any number of replicas share. Give it to a `RequestCoordinator`. */
export class PostgresLedger {
  readonly #store: PostgresStore;
  readonly #executor: Executor;
  readonly #stopExpiry: () => void;
  #closing: Promise<void> | undefined;

  private constructor(database: Database, isDirect: boolean) {
    this.#store = new PostgresStore(database, isDirect);
    this.#executor = new Executor(this.#store);
    this.#stopExpiry = startExpiry(database);
    attachExecutor(this, this.#executor);
  }

  /** Creates the ledger's tables if they are missing. The pool stays the caller's, to end after `close`. */
  static async open(pool: Pool, options: PostgresLedgerOptions = {}): Promise<PostgresLedger> {
    if (typeof (pool as Partial<Pool> | undefined)?.idleCount !== "number") {
      throw new TypeError("pool must be a Pool of the package pg, and not a client or a connection string.");
    }
    const database = new Database(pool, readSettings(options));
    try {
      await install(database);
      return new PostgresLedger(database, await isDirect(database));
    } catch (error) {
      await database.close(0);
      // Opening tries only once, so that a wrong address shows at the start.
      throw error instanceof Setback ? database.error(error.cause) : error;
    }
  }

  /** The SQL that creates the ledger, for a service whose role may not create tables. */
  static schemaSql(options: SchemaOptions = {}): string {
    refuseUnknownOptions(options, ["schema", "role"]);
    return schemaSql(namesIn(readSchema(options)), options.role);
  }

  /** Commits what `execute` writes through `client` together with the request's record, or neither. */
  async runInTransaction<Result>(
    id: string,
    payload: unknown,
    execute: (client: PoolClient, context: HandlerContext) => Result | PromiseLike<Result>,
    options: TransactionOptions = {},
  ): Promise<AsJson<Result>> {
    if (typeof execute !== "function") throw new TypeError("execute must be a function.");
    refuseUnknownOptions(options, ["timeoutMs", "signal", "onReplay", "wait", "isolation"]);
    const { isolation, ...runOptions } = options;
    if (isolation !== undefined && !ISOLATION_LEVELS.includes(isolation))
      throw new RangeError(`isolation must be one of ${ISOLATION_LEVELS.join(", ")}.`);

    let begun: Beginning;
    const begin = async (start: Start): Promise<Beginning> =>
      (begun = await TransactionAttempt.begin(start, this.#store, options));
    const handler = async (_: unknown, context: HandlerContext): Promise<Result> => {
      try {
        return await execute((begun as TransactionAttempt).client, context);
      } catch (error) {
        throw isPassing(error) ? new RolledBackError(id, error) : error;
      }
    };
    return (await this.#executor.run(id, payload, handler, runOptions, { begin })) as AsJson<Result>;
  }

  get(id: string): Promise<LedgerRecord | undefined> {
    return this.#store.get(id);
  }

  /** One page of records, oldest first. */
  list(options: ListOptions = {}): Promise<Page> {
    return listPage(this.#store.table, options);
  }

  /** Settles an UNKNOWN request: as a success, as a failure, or as free to run again. */
  reconcile(id: string, settlement: Settlement): Promise<LedgerRecord> {
    return this.#executor.reconcile(id, settlement);
  }

  /** Frees an id for any payload, unless it is RUNNING or UNKNOWN. False if it was not recorded. */
  forget(id: string): Promise<boolean> {
    return this.#executor.forget(id);
  }

  /** Copies the requests of the file ledger in `dir`, which is opened with `options`. It can be repeated. */
  importFile(dir: string, options: LedgerOptions = {}): Promise<ImportReport> {
    return importFile(this.#store.table, dir, options);
  }

  /** Refuses new requests, and lets running handlers finish. The rest become UNKNOWN when their leases lapse. */
  async close(options: CloseOptions = {}): Promise<void> {
    const timeoutMs = readCloseTimeout(options);
    const deadline = performance.now() + timeoutMs;
    this.#store.database.stopAccepting();
    this.#stopExpiry();
    await this.#executor.drain(timeoutMs);
    await (this.#closing ??= this.#disconnect(Math.max(deadline - performance.now(), MIN_CLOSE_MS)));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #disconnect(timeoutMs: number): Promise<void> {
    await this.#store.database.close(timeoutMs);
    this.#store.leases.close();
  }
}
