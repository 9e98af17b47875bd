import { stat } from "node:fs/promises";
import { join } from "node:path";
import { Ledger, type LedgerOptions, type LedgerRecord } from "@x/ledger";
import { FINISHED, transitionOf } from "@x/ledger/store";
import { escapeId, FORGOTTEN, fromMs, noteJson, sqlStates } from "./row.js";
import { IS_NOT_DURABLE, RAISE_DURABILITY } from "./schema.js";
import type { Table } from "./table.js";
import type { Trial } from "./trial.js";

export interface ImportReport {
  /** How many of the file's requests the database now has as the file has them. */
  imported: number;
  /** The ids that the database has with another payload, state or outcome. Its records were kept. */
  conflicts: string[];
}

const MAX_RECORDS = 500;
const MAX_CHARACTERS = 2 << 20;
/** No attempt has this token, so a row that still has it was never started through the database. */
const TOKEN = "imported";

/** Holds the file's lock meanwhile, since a request that its writer made later would be missing, and run again. */
export async function importFile(table: Table, dir: string, options: LedgerOptions): Promise<ImportReport> {
  // `Ledger.open` would take a mistyped path for a new ledger, and would give the log its default mode.
  const { mode } = await stat(join(dir, "ledger.jsonl"));
  const file = await Ledger.open(dir, { mode: 0o700 | (mode & 0o666) | ((mode & 0o444) >> 2), ...options });
  try {
    const report: ImportReport = { imported: 0, conflicts: [] };
    for (const batch of batchesOf(file.list())) {
      const conflicts = await table.database.persist((trial) => importBatch(table, batch, trial));
      report.imported += batch.length - conflicts.length;
      report.conflicts.push(...conflicts);
    }
    return report;
  } finally {
    await file.close();
  }
}

type Imported = LedgerRecord & { json: string };

function* batchesOf(records: LedgerRecord[]): Generator<Imported[]> {
  let [batch, characters] = [[] as Imported[], 0];
  for (const record of records) {
    const { json } = transitionOf(record);
    batch.push({ ...record, json });
    characters += json.length;
    if (batch.length < MAX_RECORDS && characters < MAX_CHARACTERS) continue;
    yield batch;
    [batch, characters] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** Gives the ids that the database has otherwise. */
async function importBatch(table: Table, batch: Imported[], trial: Trial): Promise<string[]> {
  const { database } = table;
  // If the file's service has gone on since an earlier import, what it has learned replaces that import's row.
  const sql = `insert into ${database.names.requests} as r (id, state, fingerprint, outcome, note, token, created_at, updated_at)
    select id, state, fingerprint, outcome, note, '${TOKEN}', ${fromMs("created")}, ${fromMs("updated")}
    from unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::bigint[], $7::bigint[])
      e (id, state, fingerprint, outcome, note, created, updated)
    where case when ${IS_NOT_DURABLE} then ${RAISE_DURABILITY} else '' end is not null
    order by id collate "C"
    on conflict (id) do update
    set (state, fingerprint, outcome, note, token, created_at, updated_at) = (excluded.state, excluded.fingerprint,
      excluded.outcome, excluded.note, excluded.token, excluded.created_at, excluded.updated_at)
    where r.state = '${FORGOTTEN}' or (r.token = '${TOKEN}' and r.updated_at <= excluded.updated_at
      and (r.state not in (${sqlStates(FINISHED)}) or r.updated_at <= excluded.created_at))
    returning id`;
  const columns: ((record: Imported) => unknown)[] = [
    ({ id }) => escapeId(id),
    ({ state }) => state,
    ({ fingerprint }) => fingerprint,
    ({ json }) => json || null,
    ({ note }) => noteJson(note),
    ({ createdAt }) => createdAt,
    ({ updatedAt }) => updatedAt,
  ];
  const values = columns.map((column) => batch.map(column));
  const written = new Set(await database.query(sql, values, database.answerMs(trial.silences)));
  const others = batch.filter(({ id }) => !written.has(escapeId(id)));
  const rows = await Promise.all(others.map(({ id }) => table.read(id, trial)));
  return others
    .filter(({ state, fingerprint, json }, index) => {
      const row = rows[index];
      return row?.state !== state || row.fingerprint !== fingerprint || row.json !== json;
    })
    .map(({ id }) => id);
}
