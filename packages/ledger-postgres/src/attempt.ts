import { randomBytes } from "node:crypto";
import { LedgerStateError } from "@x/ledger";
import {
  ACCEPTED,
  allows,
  LastingAttempt,
  Overruled,
  quote,
  type Start,
  type Transition,
  type Wait,
} from "@x/ledger/store";
import type { Entry } from "./batcher.js";
import type { Leases } from "./leases.js";
import { escapeId, noteJson, toRecord, type Row } from "./row.js";
import type { Replacement, Table } from "./table.js";
import type { Trial } from "./trial.js";

/** One try at running a request. Its token is in the row, so it knows its own writes when it sends them again. */
export class LeasedAttempt extends LastingAttempt {
  readonly token: string;
  readonly key: string;
  readonly #start: Start;
  readonly #table: Table;
  readonly #leases: Leases;
  /** Settles once UNKNOWN is recorded, if the handler has outlived its caller's wait. */
  #suspended: Promise<void> | undefined;

  constructor(start: Start, token: string, table: Table, leases: Leases) {
    super();
    this.token = token;
    this.key = escapeId(start.id);
    this.#start = start;
    this.#table = table;
    this.#leases = leases;
  }

  /** The start, or with a transition the end, as the schema's write function takes it. */
  entry(transition?: Transition): Entry {
    const { fingerprint, note } = this.#start;
    const detail = transition ? transition.json || null : noteJson(note);
    return { key: this.key, state: transition?.state ?? "RUNNING", token: this.token, fingerprint, detail };
  }

  /** What a row becomes when this attempt starts it. */
  startOf(row: Row): Replacement {
    const { fingerprint, note } = this.#start;
    const leaseUntil = row.readAt + this.#table.database.settings.leaseMs;
    return { state: "RUNNING", json: "", token: this.token, fingerprint, note: noteJson(note), leaseUntil };
  }

  end(transition: Transition): Promise<void> {
    return this.#record((trial) => this.#writeEnd(transition, trial), this.#start.wait, this.#release);
  }

  suspend(transition: Transition): Promise<void> {
    let onEnd = (): void => undefined;
    this.#suspended = new Promise((resolve) => (onEnd = resolve));
    // The lease stays, so that no replica takes the request for not executed while the handler runs.
    return this.#record((trial) => this.#replaceOwn(transition, trial), this.#start.wait, onEnd);
  }

  async endLate(transition: Transition | undefined): Promise<void> {
    await this.#suspended;
    const write = async (trial: Trial): Promise<void> => {
      if (transition) return this.#replaceOwn({ ...transition, leaseUntil: null }, trial);
      for (let row; (row = await this.#table.read(this.#start.id, trial))?.token === this.token;) {
        if (!row?.leaseUntil || (await this.#table.replace(row, { ...row, leaseUntil: null }, trial))) return;
      }
    };
    await this.#record(write, undefined, this.#release);
  }

  readonly #release = (): void => this.#leases.release(this.token);

  /** What a handler came to is known nowhere else, so this goes on trying after the caller has left. */
  #record(write: (trial: Trial) => Promise<void>, wait: Wait | undefined, onEnd: () => void): Promise<void> {
    return this.#table.database.persist(write, { wait, outlivesCaller: "always", onEnd });
  }

  async #writeEnd(transition: Transition, trial: Trial): Promise<void> {
    // An end in a batch drops the note, which an UNKNOWN request needs.
    const mayBatch = transition.state !== "UNKNOWN";
    if (mayBatch && (await this.#table.batcher.send(this.entry(transition), trial)) === "written") return;
    await this.#replaceOwn({ ...transition, leaseUntil: null }, trial);
  }

  async #replaceOwn(replacement: Replacement, trial: Trial): Promise<void> {
    const { id } = this.#start;
    for (;;) {
      const row = await this.#table.read(id, trial);
      const isOwn = row?.token === this.token;
      // An earlier try may have recorded this outcome, which somebody has then read and forgotten.
      if (isOwn && row.isForgotten && trial.inDoubt) return;
      // An end that is there already is written again, since only an acknowledged commit proves it durable.
      const isThere = row?.state === replacement.state && row.json === replacement.json;
      if (
        isOwn &&
        !row.isForgotten &&
        (isThere || allows("end", row.state) || allows("endLate", row.state))
      ) {
        if (await this.#table.replace(row, replacement, trial)) return;
        continue;
      }
      // A handler that had no effect contradicts nobody.
      if (replacement.state === ACCEPTED.state) return;
      if (replacement.state !== "UNKNOWN") {
        const message = `The handler of request ${quote(id)} ended as ${replacement.state} after the request had been settled, forgotten or started again.`;
        const hint = "Its outcome was not recorded. Check whether the request has had its effect twice.";
        this.#table.database.report(new LedgerStateError(message, { hint }));
      }
      throw new Overruled(row && toRecord(row));
    }
  }
}

/** Gives tokens that no other process or ledger gives. */
export function tokenSource(): () => string {
  const prefix = randomBytes(12).toString("base64url");
  let count = 0;
  return () => `${prefix}.${(count++).toString(36)}`;
}
