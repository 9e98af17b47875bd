/**
 * A request whose record is written in its handler's transaction. Nothing of it is visible before the commit, so
 * an advisory lock of that transaction tells duplicates to wait, without their holding a connection meanwhile.
 * Its lease is the server's limit on an idle transaction, which rolls back that of a paused or vanished replica.
 */
import { UnknownOutcomeError } from "@x/ledger";
import {
  ACCEPTED,
  mayStart,
  UndoableAttempt,
  unknown,
  type Beginning,
  type Start,
  type Transition,
} from "@x/ledger/store";
import type { PoolClient } from "pg";
import type { LeasedAttempt } from "./attempt.js";
import { parseAnswer, valuesOf, type Answer, type Entry } from "./batcher.js";
import type { Connection } from "./connection.js";
import { PASSING, RolledBackError, Setback, sqlState } from "./errors.js";
import type { TransactionOptions } from "./options.js";
import { hasExpired } from "./row.js";
import type { PostgresStore } from "./store.js";
import { replaceArguments } from "./table.js";
import type { Trial } from "./trial.js";

const SAVEPOINT = "savepoint ledger_handler";
/** No transaction is open, or not the one with the savepoint. */
const NOT_OUR_TRANSACTION = ["25P01", "3B001"];
const ABORTED = "25P02";

export class TransactionAttempt extends UndoableAttempt {
  readonly #start: Start;
  readonly #store: PostgresStore;
  /** Has this attempt's token, and records an outcome where the transaction could not. */
  readonly #outside: LeasedAttempt;
  readonly #connection: Connection;
  #hasEnded = false;

  private constructor(start: Start, store: PostgresStore, connection: Connection) {
    super();
    this.#start = start;
    this.#store = store;
    this.#outside = store.newAttempt(start);
    this.#connection = connection;
  }

  static begin(start: Start, store: PostgresStore, options: TransactionOptions): Promise<Beginning> {
    const { database } = store;
    const tryToBegin = async (trial: Trial): Promise<Beginning> => {
      for (;;) {
        const connection = await database.borrow(database.answerMs(trial.silences));
        const attempt = new TransactionAttempt(start, store, connection);
        let found;
        try {
          found = await attempt.#claim(options, trial);
        } catch (error) {
          connection.release(true);
          if (error instanceof Setback && error.kind === "blocked") return undefined;
          throw error;
        }
        if (found === "written") {
          connection.watchTransaction();
          connection.keepAlive(database.settings.leaseMs / 4);
          return attempt;
        }
        connection.release();
        if (!found) return undefined;
        const row = await store.tidy(found, trial);
        if (row) return mayStart(row, start.fingerprint) ? undefined : store.recordOf(row);
      }
    };
    const onLate = async (late: Beginning): Promise<unknown> => late instanceof this && late.end(ACCEPTED);
    return database.persist(tryToBegin, { wait: start.wait, onLate });
  }

  /** The handler's client. Once the transaction has ended, a stray query must not run outside it. */
  get client(): PoolClient {
    const { client } = this.#connection;
    const query = (...args: unknown[]): unknown => {
      if (this.#hasEnded || this.#connection.hasLeftTransaction) return refuseQuery(args);
      return (client.query as (...args: unknown[]) => unknown)(...args);
    };
    const release = (): never => {
      throw new TypeError("The ledger releases the client of a transaction, and the handler must not.");
    };
    const overrides: Record<string | symbol, unknown> = { __proto__: null, query, release };
    return new Proxy(client, { get: (_, name) => overrides[name] ?? (Reflect.get(client, name) as unknown) });
  }

  /** Leaves the transaction open only if the start was written. */
  async #claim({ isolation }: TransactionOptions, trial: Trial): Promise<Answer> {
    const { database } = this.#store;
    const query = (text: string, values: unknown[] = []): Promise<(string | null)[]> =>
      this.#connection.query(text, values, database.answerMs(trial.silences)).catch((error: unknown) => {
        throw database.explain(error);
      });
    const state = database.isAccepting ? `case when ${this.#tryLock()} then 'RUNNING' end` : "null";
    const lines = await query(`begin ${isolation ? `isolation level ${isolation}` : ""};
      set local idle_in_transaction_session_timeout = ${database.settings.leaseMs};
      select ${this.#write(this.#outside.entry(), state)};
      ${SAVEPOINT}`);
    const found = parseAnswer(lines[0]);
    if (found === "written") return found;
    const isFree =
      !found || hasExpired(found, database.settings.ttlMs) || mayStart(found, this.#start.fingerprint);
    if (isFree) database.assertAccepting();
    if (found?.state === "ACCEPTED") {
      const sql = `select ${database.names.replace}($1, $2, $3, $4, $5, $6, $7, $8) where ${this.#tryLock()}`;
      const [written] = await query(sql, replaceArguments(found, this.#outside.startOf(found)));
      if (written) return query(SAVEPOINT).then(() => "written");
    }
    await query("rollback");
    return found;
  }

  async end(transition: Transition): Promise<void> {
    const kept = transition.state === "SUCCEEDED" ? "release" : "rollback to";
    const ending =
      transition === ACCEPTED ? "rollback" : `select ${this.#write(this.#outside.entry(transition))}; commit`;
    const { database } = this.#store;
    await this.#takeBackClient();
    const finish = async (): Promise<unknown> => {
      try {
        await this.#connection.query(`${kept} ${SAVEPOINT}; ${ending}`, [], database.answerMs(1));
        this.#connection.release();
        return undefined;
      } catch (error) {
        this.#connection.release(true);
        return error;
      }
    };
    const error = await database.persist(finish, { wait: this.#start.wait });
    if (error === undefined) return;
    if (NOT_OUR_TRANSACTION.includes(sqlState(error) ?? "")) throw await this.#recordEscape(error);
    if (transition === ACCEPTED) return;
    const isInDoubt = error instanceof Setback && error.kind === "in doubt";
    if (isInDoubt && (await this.#wasCommitted())) return this.#outside.end(transition);
    const swallowed =
      "A statement failed, and the handler went on. Catch such an error only inside a savepoint.";
    const cause = error instanceof Setback ? error.cause : error;
    throw new RolledBackError(
      this.#start.id,
      sqlState(cause) === ABORTED ? new Error(swallowed, { cause }) : cause,
    );
  }

  async undo(cause: unknown): Promise<Error> {
    await this.#takeBackClient(cause);
    // A handler that was cut off may be in a long statement, behind which a rollback would have to wait.
    if (this.#start.wait.aborted) this.#connection.release(true);
    else await this.end(ACCEPTED);
    return new RolledBackError(this.#start.id, cause);
  }

  /** Throws if the handler has ended the transaction, since nothing can then be called rolled back. */
  async #takeBackClient(cause?: unknown): Promise<void> {
    this.#hasEnded = true;
    if (!this.#connection.hasLeftTransaction) return;
    this.#connection.release(true);
    throw await this.#recordEscape(cause);
  }

  /** The lock is free only once the transaction has ended, so no commit can still be on its way after that. */
  #wasCommitted(): Promise<boolean> {
    const { database, table } = this.#store;
    const check = async (trial: Trial): Promise<boolean> => {
      const [isFree] = await database.query(
        `select ${this.#tryLock()}::text`,
        [],
        database.answerMs(trial.silences),
      );
      const row = await table.read(this.#start.id, trial);
      if (row?.token === this.#outside.token) return true;
      if (isFree === "true") return false;
      throw new Setback(
        "blocked",
        new Error("The transaction's connection broke, and the server has not ended it yet."),
      );
    };
    return database.persist(check, { wait: this.#start.wait });
  }

  /** The handler ended the transaction itself, so its writes may have been committed without the record. */
  async #recordEscape(cause: unknown): Promise<Error> {
    const reason = "Its handler ended the transaction itself, with COMMIT or ROLLBACK.";
    const { database, table } = this.#store;
    // A rollback has taken the start back, to no row or to one that is free to run.
    const startAgain = async (trial: Trial): Promise<void> => {
      const found = await table.batcher.send(this.#outside.entry(), trial);
      if (found !== "written" && found?.state === "ACCEPTED")
        await table.replace(found, this.#outside.startOf(found), trial);
    };
    await database.persist(startAgain, { wait: this.#start.wait });
    await this.#outside.end(unknown(reason));
    return new UnknownOutcomeError(this.#start.id, reason, { cause });
  }

  #tryLock(): string {
    const name = `${this.#store.database.names.requests} ${this.#outside.key}`;
    return `pg_try_advisory_xact_lock(hashtextextended(${this.#literal(name)}, 0))`;
  }

  /** The values are literals, since several statements can share a round trip only without parameters. */
  #write(entry: Entry, state?: string): string {
    const { names, settings } = this.#store.database;
    const values = valuesOf(entry).map((value) => this.#literal(value));
    if (state) values[1] = state;
    return `${names.write}(${settings.leaseMs}, ${values.join(", ")})`;
  }

  #literal(value: string | null): string {
    return value === null ? "null" : this.#connection.client.escapeLiteral(value);
  }
}

/** A caller that gave a callback or a cursor ignores the promise, whose rejection would end the process. */
function refuseQuery(args: unknown[]): Promise<never> | undefined {
  const error = new Error("The request's transaction has ended.");
  if ("submit" in Object(args[0])) throw error;
  const callback = args.at(-1);
  if (typeof callback !== "function") return Promise.reject(error);
  process.nextTick(callback, error);
  return undefined;
}

/** Whether the database refused a handler's statement for a reason that may pass. An ORM may have wrapped it. */
export function isPassing(error: unknown): boolean {
  const { cause, original, driverError } = Object(error) as Record<string, unknown>;
  return [error, cause, original, driverError].some((each) => PASSING.test(sqlState(each) ?? ""));
}
