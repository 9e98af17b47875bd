import { toFailure } from "./failure.js";
import { openLog, type Recovery } from "./log/open.js";
import { repairLog, type RepairReport } from "./log/repair.js";
import { readSnapshot, type LedgerSnapshot } from "./log/snapshot.js";
import type { ListFilter } from "./log/record-index.js";
import type { LogWriter } from "./log/writer.js";
import { readSettings, type LedgerOptions, type ReadOptions } from "./options.js";
import * as records from "./record.js";
import type { LedgerRecord, RequestState, Transition } from "./record.js";
import { Requests, type Settlement } from "./requests.js";

const requestsByLedger = new WeakMap<Ledger, Requests>();

export function requestsOf(ledger: Ledger): Requests {
  const requests = requestsByLedger.get(ledger);
  if (!requests) throw new TypeError("ledger must be what `await Ledger.open(dir)` gives.");
  return requests;
}

/** A durable record of requests. Each change resolves, to the new record, only once it is on disk. */
export class Ledger {
  /** What opening found after a crash. */
  readonly recovery: Recovery;
  readonly #log: LogWriter;
  readonly #requests: Requests;

  private constructor(log: LogWriter, recovery: Recovery, now: () => number) {
    this.recovery = recovery;
    this.#log = log;
    this.#requests = new Requests(log, now);
    requestsByLedger.set(this, this.#requests);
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
  static async repair(dir: string, options: LedgerOptions = {}): Promise<RepairReport> {
    return repairLog(readSettings(dir, options), options.mode);
  }

  /** Records a request without starting it. A repeat with the same payload gives the present record. */
  async accept(id: string, payload?: unknown): Promise<LedgerRecord> {
    const { fingerprint } = records.capturePayload(payload);
    const begun = await this.#requests.begin(id, fingerprint, records.ACCEPTED);
    return typeof begun === "string" ? records.parseBody(begun) : begun;
  }

  /** Succeeds for only one caller, who may then do the work. */
  async markRunning(id: string): Promise<LedgerRecord> {
    return this.#advance(id, "ACCEPTED", records.RUNNING);
  }

  async succeed(id: string, result: unknown): Promise<LedgerRecord> {
    return this.#advance(id, "RUNNING", records.succeeded(records.captureResult(result)));
  }

  async fail(id: string, error: unknown): Promise<LedgerRecord> {
    return this.#advance(id, "RUNNING", records.failed(toFailure(error)));
  }

  async markUnknown(id: string, reason: unknown = "It was marked as unknown."): Promise<LedgerRecord> {
    return this.#advance(id, "RUNNING", records.unknown(reason));
  }

  /** Settles an UNKNOWN request, as a success or as a failure. */
  reconcile(id: string, settlement: Settlement): Promise<LedgerRecord> {
    return this.#requests.reconcile(id, settlement);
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

  /** Finishes the writes under way and releases the lock. Requests still RUNNING become UNKNOWN. */
  close(): Promise<void> {
    return this.#log.close();
  }

  async #advance(id: string, from: RequestState, transition: Transition): Promise<LedgerRecord> {
    return records.parseBody(await this.#requests.advance(id, from, transition));
  }
}
