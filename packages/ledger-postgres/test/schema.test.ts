import pg from "pg";
import { expect, it, vi } from "vitest";
import { PostgresLedger } from "../src/index.js";
import {
  caught,
  newLedger,
  newPool,
  onPostgres,
  openReplica,
  sql,
  throughPgBouncer,
  timeOut,
  WRITE,
} from "./support/database.js";

const withUrl = (url, changes) => Object.assign(new URL(url), changes).href;

onPostgres("opening", (shared) => {
  it.each([
    ["directly", (url) => url],
    ["behind PgBouncer", throughPgBouncer],
    ["with a short lock_timeout", (url) => `${url}?options=-c%20lock_timeout%3D1`],
    [
      "in serializable transactions",
      (url) => `${url}?options=-c%20default_transaction_isolation%3Dserializable`,
    ],
  ])("works for many replicas at once on an empty database, %s", async (_, reach) => {
    const url = await reach(shared.url);
    for (let round = 0; round < 3; round++) {
      const { replica, schema } = newLedger(url);
      const replicas = await Promise.all(Array.from({ length: 8 }, () => replica()));
      const results = await Promise.all(
        replicas.map(({ coordinator }, n) => coordinator.run("a", {}, () => n)),
      );
      expect(new Set(results).size).toBe(1);
      expect(await sql(shared.url, `select * from ${schema}.ledger_version`)).toEqual([{ version: 1 }]);
    }
  });

  it("tells a role that may not create tables what to do, and works for it with the printed SQL", async () => {
    await sql(shared.url, `create role "The ""app""" login password 'secret'`);
    const url = withUrl(shared.url, { username: 'The "app"', password: "secret" });
    const options = { schema: "Limited", ttlMs: 1000 };
    await expect(openReplica(url, options)).rejects.toMatchObject({
      ...WRITE,
      hint: expect.stringContaining("schemaSql"),
    });
    await sql(shared.url, "alter default privileges revoke execute on functions from public");
    await sql(shared.url, PostgresLedger.schemaSql({ schema: "Limited", role: 'The "app"' }));
    const { ledger, coordinator, errors } = await openReplica(url, options);
    await caught(coordinator.run("a", {}, timeOut));
    await ledger.reconcile("a", { notExecuted: true });
    expect(await ledger.runInTransaction("a", {}, () => 1)).toBe(1);
    await ledger.forget("a");
    expect([(await ledger.list()).records, errors]).toEqual([[], []]);
  });

  it("works for a second role with the printed SQL, which keeps an existing ledger", async () => {
    const { replica, schema } = newLedger(shared.url);
    await (await replica()).coordinator.run("a", {}, () => 1);
    await sql(shared.url, "create role second login password 'secret'");
    await sql(shared.url, PostgresLedger.schemaSql({ schema, role: "second" }));
    const url = withUrl(shared.url, { username: "second", password: "secret" });
    expect(await (await openReplica(url, { schema })).coordinator.run("a", {}, () => 2)).toBe(1);
  });

  it("needs no right to create a schema that exists", async () => {
    await sql(
      shared.url,
      "create role owner login password 'secret'; create schema given authorization owner",
    );
    const { coordinator } = await openReplica(
      withUrl(shared.url, { username: "owner", password: "secret" }),
      { schema: "given" },
    );
    expect(await coordinator.run("a", {}, () => 1)).toBe(1);
  });

  it("names its statements, except behind PgBouncer or once the user's code has discarded them", async () => {
    const countNamed = async ({ pool }) => (await pool.query("select from pg_prepared_statements")).rowCount;
    const [direct, pooled] = await Promise.all(
      [shared.url, await throughPgBouncer(shared.url)].map((url) =>
        newLedger(url).replica({ pool: { max: 1 } }),
      ),
    );
    const sent = vi.spyOn(pg.Client.prototype, "query");
    await pooled.coordinator.run("a", {}, () => 1);
    expect(sent.mock.calls.map(([statement]) => typeof statement)).toEqual(["string", "string"]);
    sent.mockRestore();
    await direct.coordinator.run("a", {}, () => 1);
    expect(await countNamed(direct)).toBe(1);
    expect(await direct.coordinator.run("b", {}, () => direct.pool.query("discard all").then(() => 2))).toBe(
      2,
    );
    expect(await countNamed(direct)).toBe(0);
  });

  it("stops naming its statements when PgBouncer is put in between later", async () => {
    const { replica } = newLedger(shared.url, { pool: { max: 1 } });
    const [url, replicas] = [await throughPgBouncer(shared.url), [await replica(), await replica()]];
    const [ids, execute] = [Array.from({ length: 20 }, (_, n) => `r${n}`), vi.fn((id) => id)];
    // Both get the same server connection, so the second finds the first one's statement there already.
    for (const [n, { pool, coordinator }] of replicas.entries()) {
      pool.options.connectionString = url;
      (await pool.connect()).release(true);
      expect(await coordinator.run(`first ${n}`, {}, () => n)).toBe(n);
    }
    const runAll = ({ coordinator }) => Promise.all(ids.map((id) => coordinator.run(id, id, execute)));
    expect(await Promise.all(replicas.map(runAll))).toEqual([ids, ids]);
    expect([execute.mock.calls.length, replicas.flatMap(({ errors }) => errors)]).toEqual([20, []]);
  });

  it("refuses another version", async () => {
    const { replica, schema } = newLedger(shared.url);
    await replica();
    await sql(shared.url, `update ${schema}.ledger_version set version = 2`);
    await expect(replica()).rejects.toMatchObject({
      code: "ERR_LEDGER_VERSION",
      message: expect.stringContaining("version 2"),
    });
  });

  it("names the cause when the database cannot be used", async () => {
    await sql(shared.url, "create database latin template template0 encoding 'LATIN1'");
    for (const [changes, cause] of [
      [{ pathname: "latin" }, "encoding is LATIN1"],
      [{ pathname: "typo" }, '"typo" does not exist'],
      [{ password: "wrong" }, "password authentication failed"],
    ]) {
      await expect(openReplica(withUrl(shared.url, changes))).rejects.toThrow(cause);
    }
  });

  it("is not misled by the type parsers, time zone or search path of the user's pool", async () => {
    const types = { getTypeParser: (oid) => (oid === pg.types.builtins.TEXT ? String : () => "changed") };
    const pool = { types, options: "-c timezone=Asia/Kathmandu -c datestyle=German -c search_path=nowhere" };
    const { ledger, coordinator } = await newLedger(shared.url).replica({ pool });
    const before = Date.now();
    for (const id of ["a", "b"]) await coordinator.run(id, {}, () => 1);
    const { records, next } = await ledger.list({ limit: 1 });
    expect(records[0].createdAt).toBeGreaterThanOrEqual(before);
    expect(records[0].updatedAt).toBeLessThanOrEqual(Date.now());
    expect((await ledger.list({ after: next })).records).toMatchObject([{ id: "b", result: 1 }]);
  });

  it.each([
    { leaseMs: 0 },
    { leaseMs: "15s" },
    { graceMs: -1 },
    { retryMs: NaN },
    { ttlMs: 0 },
    { schema: "a; b" },
    { onError: 1 },
    { lease: 1 },
  ])("refuses %o by name", async (options) => {
    await expect(PostgresLedger.open(newPool(shared.url), options)).rejects.toThrow(Object.keys(options)[0]);
  });

  it("refuses what is not a pool", async () => {
    for (const pool of [shared.url, new pg.Client(shared.url), undefined]) {
      await expect(PostgresLedger.open(pool)).rejects.toThrow("pool must be");
    }
  });
});
