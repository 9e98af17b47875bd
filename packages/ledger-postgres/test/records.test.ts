import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { Ledger } from "@x/ledger";
import { describe, expect, it, onTestFinished } from "vitest";
import { stall } from "../../ledger/test/support/scratch.js";
import {
  caught,
  CONFLICT,
  decline,
  never,
  newLedger,
  NOT_SENT,
  onPostgres,
  sql,
  timeOut,
  until,
} from "./support/database.js";
import { fileLedger, scratch } from "./support/file.js";

const ENDINGS = [
  () => undefined,
  decline,
  timeOut,
  () => Promise.reject(NOT_SENT),
  () => ({ z: "\0\ud800", a: null }),
];

/** Makes `count` requests at once, which end in every way. */
function fill(coordinator, count) {
  const run = (_, n) => coordinator.run(`${n}\0\\\ud800`, { n }, ENDINGS[n % ENDINGS.length], { note: n });
  return Promise.allSettled(Array.from({ length: count }, run));
}

async function listAll(ledger, options) {
  const pages = [await ledger.list(options)];
  while (pages.at(-1).next) pages.push(await ledger.list({ ...options, after: pages.at(-1).next }));
  return pages.flatMap(({ records }) => records);
}

const byId = (records) => records.toSorted((a, b) => (a.id < b.id ? -1 : 1));

onPostgres("records", (shared) => {
  describe("list", () => {
    it("gives each record once, oldest first, at any page size", async () => {
      const { ledger, coordinator } = await newLedger(shared.url).replica();
      await coordinator.run("z, the oldest", {}, () => 1);
      await fill(coordinator, 110);
      await coordinator.run("0, the newest", {}, () => 1);
      const { records: all, next } = await ledger.list({ limit: 112 });
      expect([all.length, all[0].id, all.at(-1).id, next]).toEqual([
        112,
        "z, the oldest",
        "0, the newest",
        undefined,
      ]);
      expect((await ledger.list()).records).toEqual(all.slice(0, 100));
      for (const limit of [1, 7, 56]) expect(await listAll(ledger, { limit })).toEqual(all);
      for (const state of ["ACCEPTED", "RUNNING", "SUCCEEDED", "FAILED", "UNKNOWN"]) {
        expect(await listAll(ledger, { state, limit: 10 })).toEqual(
          all.filter((record) => record.state === state),
        );
      }
    });

    it.each(["2027-99-01", "2027-02-30", "0000-01-01"])(
      "refuses a cursor with the day %s by name",
      async (day) => {
        const { ledger } = await newLedger(shared.url).replica();
        const after = Buffer.from(`${day}T00:00:00.000000Z a`).toString("base64url");
        await expect(ledger.list({ after })).rejects.toThrow("after must be");
      },
    );

    it.each([{ state: "DONE" }, { limit: 0 }, { limit: 1001 }, { after: "page 2" }, { offset: 1 }])(
      "refuses %o by name",
      async (options) => {
        const { ledger } = await newLedger(shared.url).replica();
        await expect(ledger.list(options)).rejects.toThrow(Object.keys(options)[0]);
      },
    );
  });

  describe("ttlMs", () => {
    it("deletes what is left of a forgotten request", async () => {
      const { replica, table } = newLedger(shared.url);
      const { coordinator } = await replica();
      await coordinator.run("a", {}, () => "secret");
      await coordinator.forget("a");
      const rows = () => sql(shared.url, `select state, fingerprint, outcome from ${table}`);
      expect(await rows()).toEqual([{ state: "FORGOTTEN", fingerprint: "", outcome: null }]);
      await replica({ ttlMs: 1, leaseMs: 100 });
      await until(async () => expect(await rows()).toEqual([]));
    });

    it("hides finished requests and frees their ids, before any row is deleted", async () => {
      const { replica, table } = newLedger(shared.url, { ttlMs: 3_600_000, leaseMs: 600_000 });
      const { ledger, coordinator } = await replica();
      await fill(coordinator, 5);
      const age = (minutes) =>
        sql(shared.url, `update ${table} set updated_at = now() - interval '${minutes} minutes'`);
      await age(59);
      expect(await listAll(ledger)).toHaveLength(5);
      await age(61);
      expect((await listAll(ledger)).map(({ state }) => state).sort()).toEqual(["ACCEPTED", "UNKNOWN"]);
      expect(await ledger.get("0\0\\\ud800")).toBeUndefined();
      expect(await coordinator.run("0\0\\\ud800", "another payload", () => 2)).toBe(2);
    });

    it("deletes them in small transactions, and no others", async () => {
      const { replica, table, schema } = newLedger(shared.url);
      const { coordinator } = await replica();
      await fill(coordinator, 2000);
      await sql(
        shared.url,
        `update ${table} set created_at = now() - interval '1 day', updated_at = now() - interval '1 day';
        update ${table} set updated_at = now() where id like '4\\\\%';
        create table ${schema}.deleted (xid bigint);
        create function ${schema}.note() returns trigger language plpgsql
          as 'begin insert into ${schema}.deleted values (txid_current()); return null; end';
        create trigger note after delete on ${table} for each row execute function ${schema}.note()`,
      );
      await replica({ ttlMs: 3_600_000 });
      const sizes = `select count(*)::int from ${schema}.deleted group by xid order by xid`;
      await until(async () =>
        expect((await sql(shared.url, sizes)).map(({ count }) => count)).toEqual([500, 500, 199]),
      );
      expect(
        await sql(shared.url, `select state, count(*)::int from ${table} group by 1 order by 1`),
      ).toEqual([
        { state: "ACCEPTED", count: 400 },
        { state: "SUCCEEDED", count: 1 },
        { state: "UNKNOWN", count: 400 },
      ]);
    });
  });

  it("are found through the index in a table that has grown since it was empty", async () => {
    const { replica, table, schema } = newLedger(shared.url);
    const { ledger, coordinator, pool } = await replica({ pool: { max: 1 } });
    await pool.query(`vacuum analyze ${table}`);
    async function use(prefix) {
      for (let n = 0; n < 10; n++) {
        await caught(coordinator.run(prefix + n, {}, timeOut));
        await ledger.reconcile(prefix + n, { notExecuted: true });
        await coordinator.run(prefix + n, {}, () => 1);
        await ledger.forget(prefix + n);
      }
    }
    await use("small");
    await pool.query(
      `insert into ${table} select now(), now(), null, n, 'SUCCEEDED', '', '' from generate_series(1, 20000) n`,
    );
    await use("large");
    await ledger.close();
    await pool.end();
    const stats = `select seq_tup_read::int, n_tup_upd::int from pg_stat_user_tables where schemaname = '${schema}' and relname = 'ledger_requests'`;
    await until(async () =>
      expect(await sql(shared.url, stats)).toEqual([{ seq_tup_read: 0, n_tup_upd: 100 }]),
    );
  });

  describe("importFile", () => {
    it("copies every record exactly, and can be repeated", async () => {
      const dir = await fileLedger((coordinator) => fill(coordinator, 1200), scratch(), { mode: 0o750 });
      const { ledger, coordinator } = await newLedger(shared.url).replica();
      for (let round = 0; round < 2; round++)
        expect(await ledger.importFile(dir)).toEqual({ imported: 1200, conflicts: [] });
      expect(byId(await listAll(ledger, { limit: 1000 }))).toStrictEqual(
        byId((await Ledger.read(dir)).list()),
      );
      await expect(coordinator.run("1\0\\\ud800", { n: 1 }, never)).rejects.toMatchObject({
        code: "DECLINED",
      });
      await expect(coordinator.run("1\0\\\ud800", { n: 2 }, never)).rejects.toMatchObject(CONFLICT);
      expect(statSync(join(dir, "ledger.jsonl")).mode & 0o777).toBe(0o640);
    });

    it("takes a ledger of the first release that was killed", async () => {
      const dir = scratch();
      cpSync(new URL("../../ledger/test/fixtures/killed", import.meta.url), dir, { recursive: true });
      stall(dir);
      const { ledger, coordinator } = await newLedger(shared.url).replica();
      await ledger.importFile(dir);
      expect([(await ledger.get("running")).state, (await ledger.get("paid")).result]).toEqual([
        "UNKNOWN",
        { receipt: "r-1" },
      ]);
      expect(await coordinator.run("waiting", {}, () => 1)).toBe(1);
    });

    it("brings in what the file has learned since, and names the ids that the database has otherwise", async () => {
      const free = (coordinator, id) => caught(coordinator.run(id, {}, () => Promise.reject(NOT_SENT)));
      const ids = ["only in the file", "in both", "alike in both"];
      const dir = await fileLedger((file) => Promise.all(ids.map((id) => free(file, id))));
      const { ledger, coordinator } = await newLedger(shared.url).replica();
      await ledger.importFile(dir);
      await coordinator.run("in both", {}, () => "database");
      await coordinator.run("alike in both", {}, () => "file");
      await fileLedger((file) => Promise.all(ids.map((id) => file.run(id, {}, () => "file"))), dir);
      expect(await ledger.importFile(dir)).toEqual({ imported: 2, conflicts: ["in both"] });
      expect(await Promise.all(ids.map((id) => coordinator.run(id, {}, never)))).toEqual([
        "file",
        "database",
        "file",
      ]);
      await ledger.forget("in both");
      expect(await ledger.importFile(dir)).toEqual({ imported: 3, conflicts: [] });
      expect(await coordinator.run("in both", {}, never)).toBe("file");
    });

    it("refuses a ledger that is in use, and a directory without one", async () => {
      const { ledger } = await newLedger(shared.url).replica();
      const [used, empty] = [scratch(), scratch()];
      const file = await Ledger.open(used);
      onTestFinished(() => file.close());
      await expect(ledger.importFile(used)).rejects.toMatchObject({ code: "ERR_LEDGER_LOCKED" });
      await expect(ledger.importFile(empty)).rejects.toMatchObject({ code: "ENOENT" });
      expect(readdirSync(empty)).toEqual([]);
    });
  });
});
