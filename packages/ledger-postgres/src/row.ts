import type { LedgerRecord, RequestState } from "@x/ledger";
import { FINISHED, recordOf, type Transition } from "@x/ledger/store";

/** A request as the table had it at one moment. Times are milliseconds since 1970, on the database's clock. */
export interface Row extends Transition {
  id: string;
  fingerprint: string;
  createdAt: number;
  updatedAt: number;
  /** As JSON. */
  note: string | null;
  /** Names the latest attempt to run the request. */
  token: string;
  /** Null once the attempt's handler is known to have stopped, or the request is settled. */
  leaseUntil: number | null;
  /** Changes with every write to the row. */
  version: string;
  readAt: number;
  serverStartedAt: number;
  /** Such a row reads as ACCEPTED with an empty fingerprint, so any payload may start it. Callers never see it. */
  isForgotten: boolean;
}

/**
 * The stored state of a forgotten request. If its row were deleted, a start or an end that the network had
 * delayed would find the id free, and record the request again.
 */
export const FORGOTTEN = "FORGOTTEN";

const toMs = (time: string): string => `floor(extract(epoch from ${time}) * 1000)`;

export const fromMs = (ms: string): string => `timestamptz 'epoch' + ${ms} * interval '1 millisecond'`;

export const ROW_VERSION = "r.xmin::text || ' ' || r.token";

/** The row `r` as one text, which no type parser that the user has given `pg` can change. */
export const ROW = `json_build_object(
      'id', r.id, 'state', r.state, 'fingerprint', r.fingerprint, 'json', coalesce(r.outcome, ''),
      'note', r.note, 'token', r.token, 'version', ${ROW_VERSION},
      'createdAt', ${toMs("r.created_at")},
      'updatedAt', ${toMs("r.updated_at")},
      'leaseUntil', ${toMs("r.lease_until")},
      'readAt', ${toMs("statement_timestamp()")},
      'serverStartedAt', ${toMs("pg_postmaster_start_time()")}
    )::text`;

export function parseRow(text: string): Row {
  const row = JSON.parse(text) as Row;
  row.id = unescapeId(row.id);
  row.isForgotten = (row.state as string) === FORGOTTEN;
  if (row.isForgotten) row.state = "ACCEPTED";
  return row;
}

export function toRecord(row: Row): LedgerRecord {
  const note: unknown = row.note === null ? undefined : JSON.parse(row.note);
  return recordOf({ ...row, note }, row, row.updatedAt);
}

export function noteJson(note: unknown): string | null {
  return note === undefined ? null : JSON.stringify(note);
}

/**
 * `text` cannot hold NUL or a lone surrogate. These escapes at most double an id's size, so that the longest
 * still fits an index entry. With JSON's escapes it would not.
 */
export function escapeId(id: string): string {
  return id.replace(/[\\\0\p{Surrogate}]/gu, (unit) =>
    unit === "\\" ? "\\\\" : `\\${unit.charCodeAt(0).toString(16)}`,
  );
}

function unescapeId(text: string): string {
  return text.replace(/\\(\\|0|d[\da-f]{3})/g, (_, code: string) =>
    code === "\\" ? code : String.fromCharCode(parseInt(code, 16)),
  );
}

/** How long the lease has to go, or less than zero, how long ago it lapsed. */
export function leaseLeftMs(row: Row, leaseMs: number): number {
  if (row.leaseUntil === null) return -Infinity;
  // No holder could renew while the server was down, so each gets a whole lease in which to come back.
  const afterRestart = row.updatedAt < row.serverStartedAt ? row.serverStartedAt + leaseMs : 0;
  return Math.max(row.leaseUntil, afterRestart) - row.readAt;
}

export function hasExpired(row: Row, ttlMs: number): boolean {
  return FINISHED.includes(row.state) && row.updatedAt + ttlMs <= row.readAt;
}

export function sqlStates(states: readonly (RequestState | typeof FORGOTTEN)[]): string {
  return states.map((state) => `'${state}'`).join(", ");
}
