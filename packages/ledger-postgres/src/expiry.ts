import { FINISHED } from "@x/ledger/store";
import type { Database } from "./database.js";
import { FORGOTTEN, sqlStates } from "./row.js";

const BATCH = 500;
const MAX_INTERVAL_MS = 60_000;
/** No request is older than this, and a far longer span would be outside what a timestamp can hold. */
const MAX_AGE_MS = 1000 * 365 * 24 * 3_600_000;

/** Deletes expired requests in the background, from now until the function that it gives is called. */
export function startExpiry(database: Database): () => void {
  const { ttlMs, leaseMs } = database.settings;
  // The rows stay a little longer than callers see them, so that every waiting duplicate gets its outcome.
  const ageMs = ttlMs + leaseMs;
  let timer: NodeJS.Timeout | undefined;
  const sweep = async (): Promise<void> => {
    try {
      while (database.isAccepting && (await deleteBatch(database, ageMs)) === BATCH);
    } catch (error) {
      database.report(error as Error);
    }
    if (database.isAccepting)
      timer = setTimeout(() => void sweep(), Math.min(ageMs, MAX_INTERVAL_MS)).unref();
  };
  if (ageMs < MAX_AGE_MS) void sweep();
  return () => clearTimeout(timer);
}

/** Each batch is a short transaction of its own, and passes over the rows that another replica is deleting. */
async function deleteBatch(database: Database, ageMs: number): Promise<number> {
  const { requests } = database.names;
  const cutoff = "statement_timestamp() - $1 * interval '1 millisecond'";
  const sql = `delete from ${requests} where id = any(array(
      select id from ${requests}
      where state in (${sqlStates([...FINISHED, FORGOTTEN])}) and created_at <= ${cutoff} and updated_at <= ${cutoff}
      order by state, created_at limit ${BATCH} for update skip locked
    )) returning null`;
  return (await database.persist((trial) => database.query(sql, [ageMs], database.answerMs(trial.silences))))
    .length;
}
