import { attachExecutor, Executor } from "./executor.js";
import { toFailure } from "./failure.js";
import { openLog, type Recovery } from "./log/open.js";
import { repairLog, type RepairReport } from "./log/repair.js";
import { readSnapshot, type LedgerSnapshot } from "./log/snapshot.js";
import type { ListFilter } from "./log/record-index.js";
import type { LogWriter } from "./log/writer.js";
import {
  readCloseTimeout,
  readRepairSettings,
  readSettings,
  type CloseOptions,
  type LedgerOptions,
  type ReadOptions,
  type RepairOptions,
} from "./options.js";
import * as records from "./record.js";
import type { LedgerRecord, Settlement, Transition } from "./record.js";
import { Requests } from "./requests.js";

/** A durable record of requests. Each change resolves, to the new record, only once it is on disk. */
export class Ledger {
  /** What opening found after a crash. */
  readonly recovery: Recovery;
  readonly #log: LogWriter;
  readonly #requests: Requests;
  readonly #executor: Executor;

  private constructor(log: LogWriter, recovery: Recovery, now: () => number) {
    this.recovery = recovery;
    this.#log = log;
    this.#requests = new Requests(log, now);
    this.#executor = new Executor(this.#requests);
    attachExecutor(this, this.#executor);
  }

  /** Creates the ledger or recovers it, and holds its lock until `close`. */
  static async open(dir: string, options: LedgerOptions = {}): Promise<Ledger> {
    const settings = readSettings(dir, options);
    const { log, recovery } = await openLog(settings);
    return new Ledger(log, recovery, settings.now);
  }

  /** The records as they are now. Takes no lock and needs no write access. */
  static async read(dir: string, options: ReadOptions = {}): Promise<LedgerSnapshot> {
    return readSnapshot(readSettings(dir, options));
  }

  /** Salvages a ledger that refuses to open, and keeps the original beside it. */
  static async repair(dir: string, options: RepairOptions = {}): Promise<RepairReport> {
    return repairLog(readRepairSettings(dir, options), options);
  }

  /** Records a request without starting it. A repeat with the same payload gives the present record. */
  async accept(id: string, payload?: unknown): Promise<LedgerRecord> {
    return this.#requests.accept(id, records.capturePayload(payload).fingerprint);
  }

  /** Succeeds for only one caller, who may then do the work. */
  async markRunning(id: string): Promise<LedgerRecord> {
    this.#log.assertAccepting();
    return this.#change("start", id, records.RUNNING);
  }

  async succeed(id: string, result?: unknown): Promise<LedgerRecord> {
    return this.#change("end", id, records.succeeded(records.captureResult(result)));
  }

  async fail(id: string, error: unknown): Promise<LedgerRecord> {
    return this.#change("end", id, records.failed(toFailure(error)));
  }

  async markUnknown(id: string, reason: unknown = "It was marked as unknown."): Promise<LedgerRecord> {
    return this.#change("end", id, records.unknown(reason));
  }

  /** Settles an UNKNOWN request: as a success, as a failure, or as free to run again. */
  reconcile(id: string, settlement: Settlement): Promise<LedgerRecord> {
    return this.#executor.reconcile(id, settlement);
  }

  /** Frees an id for any payload, unless it is RUNNING or UNKNOWN. False if it was not recorded. */
  forget(id: string): Promise<boolean> {
    return this.#executor.forget(id);
  }

  get(id: string): LedgerRecord | undefined {
    return this.#requests.get(id);
  }

  /** Oldest first. */
  list(filter: ListFilter = {}): LedgerRecord[] {
    return this.#log.list(filter);
  }

  /** Drops superseded and expired lines now. This also happens by itself. */
  compact(): Promise<void> {
    return this.#log.compact();
  }

  /** Refuses new requests, lets running handlers finish, and releases the lock. The rest become UNKNOWN. */
  async close(options: CloseOptions = {}): Promise<void> {
    const timeoutMs = readCloseTimeout(options);
    this.#log.stopAccepting();
    await this.#executor.drain(timeoutMs);
    await this.#log.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #change(change: "start" | "end", id: string, transition: Transition): Promise<LedgerRecord> {
    return records.parseBody((await this.#requests.change(change, id, transition)).body);
  }
}
