import { unknown, type Transition } from "@x/ledger/store";
import { Batcher } from "./batcher.js";
import type { Database } from "./database.js";
import { escapeId, FORGOTTEN, hasExpired, leaseLeftMs, parseRow, type Row } from "./row.js";
import type { Trial } from "./trial.js";

const LAPSED = unknown("The replica that was running it stopped renewing its lease.");

export type Replacement = Transition & Partial<Pick<Row, "token" | "fingerprint" | "note" | "leaseUntil">>;

/** The arguments of the schema's replace function. Without a replacement, it deletes the row. */
export function replaceArguments(row: Row, replacement: Replacement | undefined): unknown[] {
  const { token, fingerprint, json, note, leaseUntil } = { ...row, ...replacement };
  const state = replacement?.state ?? null;
  const unfinished = state === "RUNNING" || state === "UNKNOWN" ? [note, leaseUntil] : [null, null];
  return [escapeId(row.id), row.version, state, token, fingerprint, json || null, ...unfinished];
}

/** Single tries at reading and changing rows. */
export class Table {
  readonly database: Database;
  readonly batcher: Batcher;

  constructor(database: Database, isDirect: boolean) {
    this.database = database;
    this.batcher = new Batcher(database, isDirect);
  }

  /** The row as it is stored. */
  async read(id: string, trial: Trial): Promise<Row | undefined> {
    const entry = { key: escapeId(id), state: null, token: null, fingerprint: null, detail: null };
    return (await this.batcher.send(entry, trial)) as Row | undefined;
  }

  /** The row as callers see it: UNKNOWN if its lease has lapsed, and undefined if it is forgotten or expired. */
  async current(id: string, trial: Trial): Promise<Row | undefined> {
    const row = await this.noticeLapse(await this.read(id, trial), trial);
    return row && (row.isForgotten || hasExpired(row, this.database.settings.ttlMs)) ? undefined : row;
  }

  /** Whoever first sees a lapsed lease writes that down, so that no later reader finds the request RUNNING. */
  async noticeLapse(seen: Row | undefined, trial: Trial): Promise<Row | undefined> {
    let row = seen;
    while (row?.state === "RUNNING" && leaseLeftMs(row, this.database.settings.leaseMs) <= 0) {
      row = (await this.replace(row, LAPSED, trial)) ?? (await this.read(row.id, trial));
    }
    return row;
  }

  /** Gives the new row, or undefined if the row has changed since it was read. */
  async replace(row: Row, replacement: Replacement, trial: Trial): Promise<Row | undefined> {
    const written = await this.#replace(replaceArguments(row, replacement), trial);
    return written ? parseRow(written) : undefined;
  }

  /** False if the row has changed since it was read. */
  async delete(row: Row, trial: Trial): Promise<boolean> {
    return Boolean(await this.#replace(replaceArguments(row, undefined), trial));
  }

  /** Keeps only the row's id, token and times. False if the row has changed since it was read. */
  async forget({ id, version, token }: Row, trial: Trial): Promise<boolean> {
    return Boolean(
      await this.#replace([escapeId(id), version, FORGOTTEN, token, "", null, null, null], trial),
    );
  }

  async #replace(values: unknown[], trial: Trial): Promise<string | null | undefined> {
    const { database } = this;
    const sql = `select ${database.names.replace}($1, $2, $3, $4, $5, $6, $7, $8)`;
    return (await database.query(sql, values, database.answerMs(trial.silences)))[0];
  }
}
