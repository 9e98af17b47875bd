import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Runner } from "./load.js";

const VERSION = "12.9.0";

interface Statement {
  run(...values: unknown[]): { changes: number };
}

interface Database {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

type Driver = new (path: string) => Database;

/** better-sqlite3 compiles for minutes, so it is installed on first use, outside the workspace's lockfile. */
export function installSqlite(): Driver {
  const name = `better-sqlite3-${VERSION}-abi${process.versions.modules}`;
  const cache = fileURLToPath(new URL(`../../node_modules/.cache/${name}`, import.meta.url));
  if (!existsSync(join(cache, "node_modules/better-sqlite3/build/Release/better_sqlite3.node"))) {
    console.error("Compiling better-sqlite3. This takes a few minutes, once.");
    mkdirSync(cache, { recursive: true });
    writeFileSync(join(cache, "package.json"), "{}");
    execFileSync(
      "npm",
      ["install", "--prefix", cache, "--no-audit", "--no-fund", `better-sqlite3@${VERSION}`],
      {
        env: { ...process.env, npm_config_build_from_source: "true" },
        stdio: ["ignore", 2, 2],
      },
    );
  }
  return createRequire(join(cache, "package.json"))("better-sqlite3") as Driver;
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
