import { hash } from "node:crypto";
import type { Pool } from "pg";
import { installPeer } from "./install.js";
import type { Runner } from "./load.js";

/** What most services write by hand: insert, run, update. A repeat reads the row. */
export async function tableRunner(pool: Pool, table: string): Promise<Runner> {
  await pool.query(`create table if not exists ${table} (
    id text primary key, fingerprint text not null, state text not null, result text,
    created_at timestamptz not null default now()
  )`);
  const insert = `insert into ${table} (id, fingerprint, state) values ($1, $2, 'RUNNING') on conflict do nothing`;
  return {
    async run(id, payload, execute) {
      const { rowCount } = await pool.query(insert, [
        id,
        hash("sha256", JSON.stringify(payload), "base64url"),
      ]);
      if (rowCount === 0) {
        const { rows } = await pool.query<{ result: string }>(`select * from ${table} where id = $1`, [id]);
        return JSON.parse(rows[0]?.result ?? "null") as unknown;
      }
      const result = await Promise.resolve(execute());
      await pool.query(`update ${table} set state = 'DONE', result = $2 where id = $1`, [
        id,
        JSON.stringify(result),
      ]);
      return result;
    },
    close: () => Promise.resolve(),
  };
}

type Workflow = (payload: object) => Promise<unknown>;

interface Dbos {
  setConfig(config: object): void;
  registerWorkflow(workflow: Workflow, config: { name: string }): Workflow;
  runStep(step: () => Promise<unknown>, config: { name: string }): Promise<unknown>;
  withNextWorkflowID(id: string, start: () => Promise<unknown>): Promise<unknown>;
  launch(): Promise<void>;
  shutdown(): Promise<void>;
}

/** A workflow of one step, with the request's id as its own. A process can launch DBOS only once. */
export async function launchDbos(
  url: string,
  result: object,
): Promise<Runner & { shutdown(): Promise<void> }> {
  const { DBOS } = installPeer("@dbos-inc/dbos-sdk", "5.3.0") as { DBOS: Dbos };
  DBOS.setConfig({ name: "bench", systemDatabaseUrl: url, systemDatabasePoolSize: 10, logLevel: "error" });
  const step = (): Promise<unknown> => DBOS.runStep(() => Promise.resolve(result), { name: "step" });
  const workflow = DBOS.registerWorkflow(step, { name: "request" });
  await DBOS.launch();
  return {
    run: (id, payload) => DBOS.withNextWorkflowID(id, () => workflow(payload)),
    close: () => Promise.resolve(),
    shutdown: () => DBOS.shutdown(),
  };
}
