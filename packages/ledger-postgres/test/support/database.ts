import { RequestCoordinator } from "@x/ledger";
import { hasPostgres, Postgres, startPgBouncer, startProxy } from "@x/test-postgres";
import pg from "pg";
import { beforeAll, describe, onTestFinished } from "vitest";
import { PostgresLedger } from "../../src/index.js";

export * from "../../../ledger/test/suite/handlers.js";

export const WRITE = { code: "ERR_LEDGER_WRITE" };
/** Added to a URL, this turns `synchronous_commit` off for its connections. */
export const ASYNCHRONOUS = "?options=-c%20synchronous_commit%3Doff";

/** Declares tests that share a server, which `declare` gets as `{ server, url }` once they run. */
export function onPostgres(name, declare, settings = {}) {
  describe.runIf(hasPostgres(`the tests of "${name}"`))(name, () => {
    const shared = {};
    beforeAll(async () => {
      shared.server = await Postgres.start(settings);
      shared.url = shared.server.url;
      return () => shared.server.close();
    });
    declare(shared);
  });
}

/** The URL of a PgBouncer that stands before `url` until the test ends. */
export async function throughPgBouncer(url) {
  const bouncer = await startPgBouncer(url);
  onTestFinished(() => bouncer.close());
  return bouncer.url;
}

export function newPool(url, options = {}) {
  const pool = new pg.Pool({ connectionString: url, ...options });
  onTestFinished(() => pool.ending || pool.on("error", () => undefined).end());
  return pool;
}

/** One statement, on a connection of its own. Gives its rows. */
export async function sql(url, text, values) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** A ledger with a pool of its own, as another process would have. `errors` collects what `onError` gets. */
export async function openReplica(url, { pool: poolOptions, ...options } = {}) {
  const [pool, errors] = [newPool(url, poolOptions), []];
  const ledger = await PostgresLedger.open(pool, { onError: (error) => errors.push(error), ...options });
  onTestFinished(() => ledger.close({ timeoutMs: 0 }));
  return { pool, ledger, errors, coordinator: new RequestCoordinator({ ledger }) };
}

let count = 0;

/** An empty ledger. `replica()` opens it, and `proxied()` opens it through a network that the test can break. */
export function newLedger(url, common = {}) {
  const schema = `test_${count++}`;
  const replica = (options) => openReplica(url, { schema, ...common, ...options });
  async function proxied(options) {
    const proxy = await startProxy(url);
    onTestFinished(() => proxy.close());
    return { proxy, ...(await openReplica(proxy.url, { schema, ...common, ...options })) };
  }
  const table = `${schema}.ledger_requests`;
  /** Makes every lease look as if it had lapsed this long ago, as when its holder is paused. */
  const lapse = (ago = "1 second") =>
    sql(url, `update ${table} set lease_until = now() - $1::interval where lease_until is not null`, [ago]);
  return { schema, table, replica, proxied, lapse };
}

/** Applies `fault` to the next message that matches, and resolves when it has. */
export function faultOnce(proxy, pattern, fault) {
  return new Promise((resolve) => {
    proxy.fault = (message) => {
      if (!pattern.test(message)) return undefined;
      proxy.fault = () => undefined;
      resolve();
      return fault;
    };
  });
}
