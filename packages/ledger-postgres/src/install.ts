import { LedgerVersionError } from "@x/ledger";
import type { Database } from "./database.js";
import { writeError } from "./errors.js";
import { createSql, findLedgerSql, IS_NOT_DURABLE, RAISE_DURABILITY, VERSION } from "./schema.js";

/** In any other encoding, the server would refuse some ids and results. */
const ENCODINGS = ["UTF8", "SQL_ASCII"];

/** Whether the pool leads straight to the server. A pooler gives its clients a process id of its own making. */
export async function isDirect(database: Database): Promise<boolean> {
  const { retryMs } = database.settings;
  const connection = await database.borrow(retryMs);
  try {
    const [pid] = await connection.query("select pg_backend_pid()::text", [], retryMs);
    return Number(pid) === (connection.client as { processID?: number }).processID;
  } finally {
    connection.release();
  }
}

/** Creates the ledger if it is missing, and checks its version. */
export async function install(database: Database): Promise<void> {
  const { names, settings } = database;
  const query = (text: string): Promise<(string | null)[]> => database.query(text, [], settings.retryMs);

  const [encoding] = await query("select current_setting('server_encoding')");
  if (!ENCODINGS.includes(encoding ?? "")) {
    throw writeError(settings.schema, new Error(`The database's encoding is ${String(encoding)}, not UTF8.`));
  }
  if ((await query(findLedgerSql(names))).length === 0) {
    // One message is one transaction. A replica that stalls cannot keep the lock from the others, and with no
    // BEGIN, an error cannot leave a failed transaction open in the user's pool.
    await query(`set transaction isolation level read committed;
      set local lock_timeout = 0;
      select ${RAISE_DURABILITY} where ${IS_NOT_DURABLE};
      select pg_advisory_xact_lock(hashtextextended('${names.version}', 0));
      ${createSql(names)}`);
  }
  const [version] = await query(`select version::text from ${names.version}`);
  if (version === String(VERSION)) return;
  throw new LedgerVersionError(
    `The ledger in the schema ${settings.schema} has version ${String(version)}, and this release reads version ${VERSION}.`,
    { hint: "Upgrade @x/ledger-postgres." },
  );
}
