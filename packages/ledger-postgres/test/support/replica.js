// A replica that makes the same requests as the others, and appends each effect and each outcome to a file.
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { RequestCoordinator } from "@x/ledger";
import pg from "pg";
import { PostgresLedger } from "../../dist/index.js";

const { url, schema, log, epoch } = JSON.parse(process.argv[2]);
const pool = new pg.Pool({ connectionString: url, max: 6 }).on("error", () => undefined);
const note = (entry) => appendFileSync(log, `${JSON.stringify(entry)}\n`);

let ledger;
while (!ledger) ledger = await PostgresLedger.open(pool, { schema, leaseMs: 400 }).catch(() => sleep(20));
const coordinator = new RequestCoordinator({ ledger });

async function act(_, { id }) {
  await sleep(15 * Math.random());
  note({ effect: id, by: process.pid });
  await sleep(15 * Math.random());
  return process.pid;
}

async function pay(client, { id }) {
  await client.query(`insert into ${schema}.payments values ($1, $2)`, [id, process.pid]);
  await sleep(15 * Math.random());
  return process.pid;
}

let isStopping = false;
process.on("message", () => (isStopping = true));
process.send("ready");

async function client(lane) {
  while (!isStopping) {
    // The clock gives all replicas the same ids at the same time.
    // One lane has ids of its own, since the quickest replica can win every race for the shared ones.
    const id = `${lane < 2 ? "pay" : "act"}-${lane === 2 ? process.pid : lane}-${Math.floor((Date.now() - epoch) / 40)}`;
    const call = lane < 2 ? ledger.runInTransaction(id, {}, pay) : coordinator.run(id, {}, act);
    note({
      id,
      ...(await call.then(
        (result) => ({ result }),
        ({ code }) => ({ code }),
      )),
    });
    await sleep(20);
  }
}

await Promise.all(Array.from({ length: 16 }, (_, lane) => client(lane)));
await ledger.close();
await pool.end();
process.disconnect();
