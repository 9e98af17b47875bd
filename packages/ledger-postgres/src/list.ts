import type { LedgerRecord, RequestState } from "@x/ledger";
import { checkState, FINISHED, refuseUnknownOptions, STATES } from "@x/ledger/store";
import { checkRange } from "./options.js";
import { escapeId, parseRow, ROW, sqlStates, toRecord, type Row } from "./row.js";
import type { Table } from "./table.js";
import type { Trial } from "./trial.js";

export interface ListOptions {
  state?: RequestState | undefined;
  /** At most 1,000. Default: 100. */
  limit?: number | undefined;
  /** The `next` of the page before. */
  after?: string | undefined;
}

export interface Page {
  /** Oldest first. */
  records: LedgerRecord[];
  /** Undefined on the last page. */
  next: string | undefined;
}

/** A page ends at a request's time of creation, to the microsecond, and its escaped id. */
const TIME_FORMAT = `'YYYY-MM-DD"T"HH24:MI:SS.US"Z"'`;
const CURSOR = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z) ([^\0]+)$/;

/** `Date` takes 30 February for a day in March, and has a year 0. The server refuses both. */
function isTime(text: string): boolean {
  return text >= "0001" && new Date(text).toJSON() === `${text.slice(0, 23)}Z`;
}

function readCursor(after: unknown): string[] {
  if (after === undefined) return ["-infinity", ""];
  const parts = typeof after === "string" && CURSOR.exec(Buffer.from(after, "base64url").toString());
  if (!parts || !isTime(parts[1] ?? "")) throw new TypeError("after must be the `next` of an earlier page.");
  return parts.slice(1);
}

export async function listPage(table: Table, options: ListOptions): Promise<Page> {
  refuseUnknownOptions(options, ["state", "limit", "after"]);
  const { state, limit = 100 } = options;
  checkState(state);
  checkRange("limit", limit, 1, 1000);
  const { database } = table;
  const { names, settings } = database;
  const count = Math.floor(limit);
  // Each state is read through the index, and the results are merged.
  const sql = `select to_char(r.created_at at time zone 'UTC', ${TIME_FORMAT}) || ${ROW}
    from unnest(array[${sqlStates(state ? [state] : STATES)}]) wanted (state), lateral (
      select xmin, * from ${names.requests} r
      where r.state = wanted.state and r.created_at >= $1 and (r.created_at > $1 or r.id > $2)
        and (r.state not in (${sqlStates(FINISHED)}) or extract(epoch from statement_timestamp() - r.updated_at) * 1000 < $3::float8)
      order by r.created_at, r.id limit ${count + 1}
    ) r order by r.created_at, r.id limit ${count + 1}`;
  const values = [...readCursor(options.after), settings.ttlMs];
  database.assertReadable();

  const lines = await database.persist(async (trial) => {
    await noticeLapses(table, trial);
    return (await database.query(sql, values, database.answerMs(trial.silences))) as string[];
  });
  const found = lines.slice(0, count).map((line): { time: string; row: Row } => {
    const start = line.indexOf("{");
    return { time: line.slice(0, start), row: parseRow(line.slice(start)) };
  });
  const last = lines.length > count ? found.at(-1) : undefined;
  return {
    records: found.map(({ row }) => toRecord(row)),
    next: last && Buffer.from(`${last.time} ${escapeId(last.row.id)}`).toString("base64url"),
  };
}

/** Otherwise a dead replica's requests would be missing from a list of the UNKNOWN ones. */
async function noticeLapses(table: Table, trial: Trial): Promise<void> {
  const { database } = table;
  const sql = `select ${ROW} from ${database.names.requests} r
    where r.state = 'RUNNING' and r.lease_until <= statement_timestamp()`;
  for (const line of await database.query(sql, [], database.answerMs(trial.silences))) {
    await table.noticeLapse(parseRow(line ?? ""), trial);
  }
}
