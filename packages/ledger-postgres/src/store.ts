import { setTimeout as sleep } from "node:timers/promises";
import { LedgerStateError, type LedgerRecord } from "@x/ledger";
import {
  ACCEPTED,
  checkChange,
  checkForgettable,
  checkId,
  mayStart,
  quote,
  type Beginning,
  type RequestStore,
  type Start,
  type Transition,
  type Wait,
} from "@x/ledger/store";
import { LeasedAttempt, tokenSource } from "./attempt.js";
import type { Database } from "./database.js";
import { Setback } from "./errors.js";
import { Leases } from "./leases.js";
import { hasExpired, leaseLeftMs, toRecord, type Row } from "./row.js";
import { Table } from "./table.js";
import type { Trial } from "./trial.js";

const POLL_MS = 50;

/** Each change reads a row, asks the rules of @x/ledger, and writes only if the row is still the same. */
export class PostgresStore implements RequestStore {
  readonly database: Database;
  readonly table: Table;
  readonly leases: Leases;
  readonly #newToken = tokenSource();
  /** The rows behind the UNKNOWN records that `resolve` may be asked about. */
  readonly #rows = new WeakMap<LedgerRecord, Row>();
  #nextPoll: Promise<void> | undefined;

  constructor(database: Database, isDirect: boolean) {
    this.database = database;
    this.table = new Table(database, isDirect);
    this.leases = new Leases(database);
  }

  newAttempt(start: Start): LeasedAttempt {
    return new LeasedAttempt(start, this.#newToken(), this.table, this.leases);
  }

  begin(start: Start): Promise<Beginning> {
    const attempt = this.newAttempt(start);
    let begun: Beginning;
    this.leases.hold(attempt.token, attempt.key);
    // A start that may have landed is followed up without its caller, so that it does not end as UNKNOWN.
    return this.database.persist(async (trial) => (begun = await this.#tryToBegin(start, attempt, trial)), {
      wait: start.wait,
      outlivesCaller: "in doubt",
      onLate: async (late) => late === attempt && attempt.end(ACCEPTED),
      onEnd: () => begun === attempt || this.leases.release(attempt.token),
    });
  }

  async #tryToBegin(start: Start, attempt: LeasedAttempt, trial: Trial): Promise<Beginning> {
    try {
      for (;;) {
        const sentAt = performance.now();
        const begun = await this.#claim(start, attempt, trial);
        // After a pause of this length, the request may have been declared not executed and run elsewhere.
        const isStale = begun === attempt && performance.now() - sentAt > this.database.settings.leaseMs;
        if (begun && !(isStale && trial.hasCaller)) return begun;
        trial.inDoubt ||= isStale;
      }
    } catch (error) {
      // If this attempt has never been in doubt, the transaction that holds the row is somebody else's.
      if (error instanceof Setback && error.kind === "blocked" && !trial.inDoubt) return undefined;
      throw error;
    }
  }

  /** Undefined means that the row changed meanwhile. */
  async #claim(start: Start, attempt: LeasedAttempt, trial: Trial): Promise<Beginning> {
    const { table, database } = this;
    // A closing ledger still gives stored outcomes, and follows up the starts that it has sent.
    const mayWrite = database.isAccepting || trial.inDoubt;
    const answer = await (mayWrite
      ? table.batcher.send(attempt.entry(), trial)
      : table.read(start.id, trial));
    if (answer === "written") return attempt;
    const isOwn = answer?.token === attempt.token;
    if (isOwn && answer.state === "UNKNOWN") {
      // The lease lapsed before the handler was called, so nothing has been executed.
      await table.replace(answer, ACCEPTED, trial);
      return undefined;
    }
    const row = isOwn ? answer : await this.tidy(answer, trial);
    // Its own start is written again, since only an acknowledged commit proves it durable.
    if (row && !(isOwn && row.state === "RUNNING")) {
      const record = this.recordOf(row);
      if (!mayStart(record, start.fingerprint)) return record;
    }
    if (!mayWrite) database.assertAccepting();
    return row && (await table.replace(row, attempt.startOf(row), trial)) && attempt;
  }

  /** Writes down that a row's lease has lapsed, or deletes it if it has expired. */
  async tidy(seen: Row | undefined, trial: Trial): Promise<Row | undefined> {
    const row = await this.table.noticeLapse(seen, trial);
    if (!row || !hasExpired(row, this.database.settings.ttlMs)) return row;
    await this.table.delete(row, trial);
    return undefined;
  }

  recordOf(row: Row): LedgerRecord {
    const record = toRecord(row);
    if (row.state === "UNKNOWN") this.#rows.set(record, row);
    return record;
  }

  async watch({ id, wait }: Start, found: LedgerRecord | undefined): Promise<LedgerRecord | undefined> {
    const { table } = this;
    for (;;) {
      // All waiters wake together, so that their reads share a statement.
      await (this.#nextPoll ??= sleep(POLL_MS).then(() => (this.#nextPoll = undefined)));
      if (!found || wait.aborted) return undefined;
      // A waiter gets the outcome even if `ttlMs` is so short that it has expired.
      const row = await this.database.persist(async (trial) =>
        table.noticeLapse(await table.read(id, trial), trial),
      );
      if (row?.state !== "RUNNING") return row && this.recordOf(row);
    }
  }

  async get(id: string, wait?: Wait): Promise<LedgerRecord | undefined> {
    checkId(id);
    this.database.assertReadable();
    const row = await this.database.persist((trial) => this.table.current(id, trial), { wait });
    return row && toRecord(row);
  }

  settle(
    id: string,
    transition: Transition,
    asked?: { record: LedgerRecord; wait: Wait },
  ): Promise<LedgerRecord> {
    /** The row that the settlement speaks of. It must not be applied to a later attempt. */
    let meant = asked && this.#rows.get(asked.record);
    const settle = async (trial: Trial): Promise<LedgerRecord> => {
      for (;;) {
        const row = await this.table.current(id, trial);
        const isSameAttempt = row !== undefined && row.token === meant?.token;
        const isThere =
          trial.inDoubt && isSameAttempt && row.state === transition.state && row.json === transition.json;
        if (!isThere) {
          checkChange("settle", id, row, transition.state);
          this.#checkSettlement(row, (meant ??= row), transition, asked ? this.database.settings.graceMs : 0);
        }
        const written = await this.table.replace(row, transition, trial);
        if (written) return toRecord(written);
      }
    };
    return this.database.persist(settle, { wait: asked?.wait });
  }

  /** `meant` is the row as it was before the question was asked. The handler may have had its effect since. */
  #checkSettlement(row: Row, meant: Row, { state }: Transition, graceMs: number): void {
    const refuse = (why: string, hint: string): never => {
      throw new LedgerStateError(`Request ${quote(row.id)} ${why}`, { hint });
    };
    if (row.token !== meant.token)
      refuse("has been started again meanwhile.", "Find out what happened this time.");
    if (state !== "ACCEPTED") return;
    const leftMs = Math.max(...[row, meant].map((each) => leaseLeftMs(each, this.database.settings.leaseMs)));
    if (leftMs > 0) {
      refuse(
        "has a handler that is still running, and could yet have its effect.",
        "Wait until it has stopped.",
      );
    }
    if (leftMs + graceMs > 0 || row.version !== meant.version) {
      refuse(
        "lost its lease only lately, and a paused handler could yet have its effect.",
        "Ask again later.",
      );
    }
  }

  forget(id: string): Promise<boolean> {
    let meant: Row | undefined;
    return this.database.persist(async (trial) => {
      for (;;) {
        const row = await this.table.current(id, trial);
        // If the request that was meant is gone, a later one with its id is left alone.
        if (!row || (trial.inDoubt && meant && row.token !== meant.token)) return meant !== undefined;
        checkForgettable(row);
        meant = row;
        if (await this.table.forget(row, trial)) return true;
        meant = undefined;
      }
    });
  }

  assertAccepting(): void {
    this.database.assertAccepting();
  }
}
