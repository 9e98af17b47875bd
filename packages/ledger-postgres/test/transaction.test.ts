import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { describe, expect, it, vi } from "vitest";
import {
  ASYNCHRONOUS,
  caught,
  CONFLICT,
  decline,
  faultOnce,
  IN_PROGRESS,
  manual,
  never,
  newLedger,
  NOT_SENT,
  onPostgres,
  sql,
  throughPgBouncer,
  timeOut,
  UNKNOWN,
  until,
} from "./support/database.js";

const ROLLED_BACK = { code: "ERR_ROLLED_BACK", notExecuted: true };

onPostgres("runInTransaction", (shared) => {
  /** `pay(then)` is a handler that writes one row, and then does `then`. */
  async function setUp(url = shared.url) {
    const database = newLedger(url);
    const first = await database.replica();
    const payments = `${database.schema}.payments`;
    await sql(url, `create table ${payments} (n int unique deferrable initially deferred)`);
    const pay =
      (then = () => "paid") =>
      async (client, context) => {
        await client.query(`insert into ${payments} values (null)`);
        return then(client, context);
      };
    const count = async () => (await sql(url, `select from ${payments}`)).length;
    return { ...database, ...first, payments, pay, count };
  }

  it.each([
    ["directly", (url) => url],
    ["behind PgBouncer", throughPgBouncer],
    ["with synchronous_commit off", (url) => url + ASYNCHRONOUS],
  ])("commits once for all replicas and repeats, %s", async (_, reach) => {
    const { replica, pay, count } = await setUp(await reach(shared.url));
    const replicas = await Promise.all([replica(), replica(), replica()]);
    const ids = Array.from({ length: 30 }, (_, n) => `${n}'\\\0\ud800$$`);
    const [execute, onReplay] = [vi.fn(pay((_, { id }) => ({ id }))), vi.fn()];
    for (const round of [1, 2]) {
      const calls = replicas.flatMap(({ ledger }) =>
        ids.map((id) => ledger.runInTransaction(id, {}, execute, { onReplay })),
      );
      expect(await Promise.all(calls)).toEqual([...ids, ...ids, ...ids].map((id) => ({ id })));
      expect([await count(), execute.mock.calls.length, onReplay.mock.calls.length]).toEqual([
        30,
        30,
        90 * round - 30,
      ]);
    }
    await expect(replicas[0].ledger.runInTransaction(ids[0], "other", never)).rejects.toMatchObject(CONFLICT);
  });

  it.each([
    ["throws", decline, "DECLINED"],
    ["breaks a rule of the database", (client) => client.query("select 1 / 0"), "22012"],
  ])("takes back the writes of a handler that %s, and repeats its failure", async (_, then, code) => {
    const { ledger, pay, count } = await setUp();
    for (const execute of [pay(then), never]) {
      await expect(ledger.runInTransaction("a", {}, execute)).rejects.toMatchObject({ code });
    }
    expect([await count(), (await ledger.get("a")).state]).toEqual([0, "FAILED"]);
  });

  const raise = (code) => (client) => client.query(`do $$ begin raise sqlstate '${code}'; end $$`);
  it.each([
    ["a serialisation failure", raise("40001")],
    [
      "a deadlock inside an ORM's error",
      (client) => raise("40P01")(client).catch((cause) => Promise.reject(new Error("Failed", { cause }))),
    ],
    ["a timeout", timeOut],
    ["a result that cannot be stored", () => new Map()],
    ["an error that the handler swallowed", (client) => client.query("select 1 / 0").catch(() => "paid")],
    ["a killed connection", (client) => client.query("select pg_terminate_backend(pg_backend_pid())")],
    [
      "a killed connection that the handler ignored",
      (client) => client.query("select pg_terminate_backend(pg_backend_pid())").catch(() => 1),
    ],
  ])("records nothing after %s, and runs again", async (_, then) => {
    const { ledger, pay, count } = await setUp();
    await expect(ledger.runInTransaction("a", {}, pay(then))).rejects.toMatchObject(ROLLED_BACK);
    expect([await count(), await ledger.get("a")]).toEqual([0, undefined]);
    expect([await ledger.runInTransaction("a", {}, pay()), await count()]).toEqual(["paid", 1]);
  });

  it("does not report a commit that a deferred constraint refused", async () => {
    const { ledger, payments } = await setUp();
    const execute = (client) => client.query(`insert into ${payments} values (1), (1)`).then(() => "paid");
    expect(await caught(ledger.runInTransaction("a", {}, execute))).toMatchObject({
      ...ROLLED_BACK,
      cause: { code: "23505" },
    });
    expect(await ledger.get("a")).toBeUndefined();
  });

  it("rolls back at timeoutMs, and lets the handler write no more", async () => {
    const { ledger, pay, count, payments, pool } = await setUp();
    let kept;
    const hang = (client) => ((kept = client), new Promise(() => undefined));
    await expect(ledger.runInTransaction("a", {}, hang, { timeoutMs: 20 })).rejects.toMatchObject(
      ROLLED_BACK,
    );
    await expect(kept.query(`insert into ${payments} values (1)`)).rejects.toThrow("has ended");
    await ledger.runInTransaction(
      "a",
      {},
      pay((client) => void (kept = client)),
    );
    await expect(kept.query(`insert into ${payments} values (1)`)).rejects.toThrow("has ended");
    expect(() => kept.release()).toThrow("must not");
    expect([await count(), pool.totalCount - pool.idleCount]).toEqual([1, 0]);
  });

  it("keeps the transaction of a handler that is idle for longer than the lease", async () => {
    const { replica, pay, count } = await setUp();
    const { ledger } = await replica({ leaseMs: 2000 });
    expect([
      await ledger.runInTransaction(
        "a",
        {},
        pay(() => sleep(3000, "paid")),
      ),
      await count(),
    ]).toEqual(["paid", 1]);
  });

  it("queues no sign of life behind a long statement", async () => {
    const { replica } = await setUp();
    const { ledger, pool } = await replica({ leaseMs: 2000, pool: { max: 1 } });
    const client = await pool.connect();
    client.release();
    const sent = vi.spyOn(client, "query");
    const execute = async (own) => {
      const sleeping = own.query("select pg_sleep(0.7)");
      sent.mockClear();
      await sleeping;
      return sent.mock.calls.length;
    };
    expect(await ledger.runInTransaction("a", {}, execute)).toBe(0);
  });

  it("frees the request of a replica that has gone silent for a lease", async () => {
    const { ledger, proxied, pay, count } = await setUp();
    const [{ proxy, ledger: silent }, handler] = [await proxied({ leaseMs: 2000 }), manual()];
    const first = caught(silent.runInTransaction("a", {}, pay(handler.execute)));
    await handler.started;
    proxy.fault = () => "go silent";
    expect(
      await ledger.runInTransaction(
        "a",
        {},
        pay(() => 2),
      ),
    ).toBe(2);
    proxy.fault = () => undefined;
    handler.finish(1);
    expect([await first, await count()]).toMatchObject([ROLLED_BACK, 1]);
  });

  describe.each(["commit", "rollback", "commit; begin"])(
    "leaves UNKNOWN a handler that says %s itself",
    (text) => {
      const kill = (client) => sql(shared.url, "select pg_terminate_backend($1, 5000)", [client.processID]);
      it.each([
        ["returns", () => 1],
        ["throws", decline],
        ["is aborted", (_, controller) => (controller.abort(), new Promise(() => undefined))],
        ["loses its connection", (client) => kill(client).then(timeOut)],
      ])("and %s", async (_, then) => {
        const { ledger, coordinator, pay } = await setUp();
        await caught(coordinator.run("accepted", {}, () => Promise.reject(NOT_SENT)));
        for (const id of ["new", "accepted"]) {
          const controller = new AbortController();
          const execute = pay((client) => client.query(text).then(() => then(client, controller)));
          const first = ledger.runInTransaction(id, {}, execute, { signal: controller.signal });
          await expect(first).rejects.toMatchObject(UNKNOWN);
          expect((await ledger.get(id)).state).toBe("UNKNOWN");
        }
      });
    },
  );

  it("leaves UNKNOWN a handler that says rollback itself and begins anew", async () => {
    const { ledger } = await setUp();
    for (const execute of [(client) => client.query("rollback; begin").then(() => 1), never]) {
      await expect(ledger.runInTransaction("a", {}, execute)).rejects.toMatchObject(UNKNOWN);
    }
  });

  it("lets a handler use a savepoint by itself", async () => {
    const { ledger, pay, count } = await setUp();
    const execute = async (client) => {
      await client.query("savepoint s");
      await client.query("select 1 / 0").catch(() => client.query("rollback to s"));
      return pay()(client);
    };
    expect([await ledger.runInTransaction("a", {}, execute), await count()]).toEqual(["paid", 1]);
  });

  it("refuses every form of query once the handler has rolled back by itself", async () => {
    const { ledger, payments, count } = await setUp();
    const [insert, errors] = [`insert into ${payments} values (1)`, []];
    const execute = async (client) => {
      await client.query("rollback");
      errors.push(await client.query(insert).catch((error) => error));
      errors.push(await new Promise((resolve) => client.query(insert, resolve)));
      try {
        client.query(new pg.Query(insert));
      } catch (error) {
        errors.push(error);
      }
    };
    await expect(ledger.runInTransaction("a", {}, execute)).rejects.toMatchObject(UNKNOWN);
    expect(errors).toEqual(Array(3).fill(new Error("The request's transaction has ended.")));
    expect(await count()).toBe(0);
  });

  it.each([
    ["lose the answer", { value: "paid" }],
    ["lose it", { reason: ROLLED_BACK }],
    ["delay it", { value: "paid" }],
  ])("finds out what became of a commit if the network should %s", async (fault, outcome) => {
    const { proxied, pay, count } = await setUp();
    const { proxy, ledger } = await proxied();
    const sent = faultOnce(proxy, /; commit/, fault);
    const first = Promise.allSettled([ledger.runInTransaction("a", {}, pay())]);
    await sent;
    // A commit that is still on its way must not be taken for a rollback.
    if (fault === "delay it") await faultOnce(proxy, /ledger_write/, undefined).then(proxy.deliver);
    expect(await first).toMatchObject([outcome]);
    expect([await ledger.runInTransaction("a", {}, pay()), await count()]).toEqual(["paid", 1]);
  });

  describe.each([
    ["in a transaction", ({ ledger }) => ledger.runInTransaction.bind(ledger)],
    ["through run", ({ coordinator }) => coordinator.run.bind(coordinator)],
  ])("makes a duplicate %s wait", (_, methodOf) => {
    it.each([
      ["for its result", (handler) => handler.finish(1), 1],
      ["and run after a rollback", (handler) => handler.fail(NOT_SENT), 2],
    ])("%s, without holding up other requests", async (_, end, result) => {
      const { ledger, replica } = await setUp();
      const [run, handler] = [methodOf(await replica({ pool: { max: 1 } })), manual()];
      void ledger.runInTransaction("a", {}, handler.execute).catch(() => undefined);
      await handler.started;
      const duplicate = run("a", {}, () => 2);
      expect(await run("b", {}, () => "b")).toBe("b");
      await expect(run("a", {}, never, { timeoutMs: 1 })).rejects.toMatchObject(IN_PROGRESS);
      end(handler);
      expect(await duplicate).toBe(result);
    });
  });

  it("takes up a request that is ACCEPTED or has expired, and never one that is UNKNOWN", async () => {
    const { ledger, coordinator, replica, pay, count } = await setUp();
    await caught(coordinator.run("a", {}, timeOut));
    await expect(ledger.runInTransaction("a", {}, never)).rejects.toMatchObject(UNKNOWN);
    await ledger.reconcile("a", { notExecuted: true });
    await caught(ledger.runInTransaction("a", {}, pay(timeOut)));
    expect([await ledger.runInTransaction("a", {}, pay()), await count()]).toEqual(["paid", 1]);
    const forgetful = (await replica({ ttlMs: 1 })).ledger;
    await until(async () => expect(await forgetful.get("a")).toBeUndefined());
    expect([await forgetful.runInTransaction("a", "other", pay()), await count()]).toEqual(["paid", 2]);
  });

  it("sets the isolation level, and refuses any other text", async () => {
    const { ledger } = await setUp();
    const show = async (client) =>
      (await client.query("show transaction_isolation")).rows[0].transaction_isolation;
    expect(await ledger.runInTransaction("a", {}, show, { isolation: "serializable" })).toBe("serializable");
    await expect(ledger.runInTransaction("b", {}, never, { isolation: "; commit" })).rejects.toThrow(
      "isolation must",
    );
    await expect(ledger.runInTransaction("b", {}, never, { resolve: never })).rejects.toThrow(
      'no option "resolve"',
    );
  });
});
