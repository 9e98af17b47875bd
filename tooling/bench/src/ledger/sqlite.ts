import { hash } from "node:crypto";
import { join } from "node:path";
import { installPeer } from "./install.js";
import type { Runner } from "./load.js";

interface Statement {
  run(...values: unknown[]): { changes: number };
}

interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

type Driver = new (path: string) => Database;

export function installSqlite(): Driver {
  return installPeer("better-sqlite3", "12.9.0", "build/Release/better_sqlite3.node") as Driver;
}

/** The same job as it would be written on SQLite: one statement to start a request, and one to finish it. */
export function sqliteRunner(Sqlite: Driver, dir: string, batched: boolean): Runner {
  const db = new Sqlite(join(dir, "requests.db"));
  db.exec(`
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    CREATE TABLE requests (
      id TEXT PRIMARY KEY, fingerprint TEXT, state TEXT, created INTEGER, updated INTEGER, result TEXT
    )`);
  const start = db.prepare("INSERT OR IGNORE INTO requests VALUES (?, ?, 'RUNNING', ?, ?, NULL)");
  const finish = db.prepare("UPDATE requests SET state = 'SUCCEEDED', updated = ?, result = ? WHERE id = ?");
  const [begin, commit] = [db.prepare("BEGIN"), db.prepare("COMMIT")];
  let committed: Promise<void> | undefined;

  const write = (statement: Statement, ...values: unknown[]): Promise<void> | undefined => {
    if (batched && !committed) {
      begin.run();
      committed = new Promise((resolve) =>
        setImmediate(() => {
          commit.run();
          committed = undefined;
          resolve();
        }),
      );
    }
    if (statement.run(...values).changes !== 1) throw new Error("The id was not new.");
    return committed;
  };

  return {
    async run(id, payload, execute) {
      const now = Date.now();
      await write(start, id, hash("sha256", JSON.stringify(payload), "base64url"), now, now);
      const result = execute();
      await write(finish, Date.now(), JSON.stringify(result), id);
      return result;
    },
    close() {
      db.close();
      return Promise.resolve();
    },
  };
}
