import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import {
  caught,
  CONFLICT,
  decline,
  IN_PROGRESS,
  manual,
  never,
  newLedger,
  NOT_SENT,
  onPostgres,
  reaches,
  sql,
  STATE,
  timedOut,
  timeOut,
  UNKNOWN,
  until,
} from "./support/database.js";

const NOT_EXECUTED = { notExecuted: true };
const resolveAsNotExecuted = { resolve: () => NOT_EXECUTED };

onPostgres("two replicas", (shared) => {
  /** The first replica is running "a". Its lease is so long that only `lapse` ends it, and is never renewed. */
  async function running(options = {}) {
    const database = newLedger(shared.url, { leaseMs: 600_000, graceMs: 60_000, ...options });
    const [holder, other, handler] = [await database.replica(), await database.replica(), manual()];
    const first = holder.coordinator.run("a", {}, handler.execute, { note: "n" }).catch((error) => error);
    await handler.started;
    return { ...database, holder, other, handler, first };
  }

  it("run each of many contested requests once, in whatever order they come", async () => {
    const { replica } = newLedger(shared.url);
    const replicas = await Promise.all([replica(), replica(), replica()]);
    const ids = Array.from({ length: 1000 }, (_, n) => `r${n}`);
    const runs = [];
    const results = await Promise.all(
      replicas.map(async ({ coordinator }, n) => {
        const order = (list) => (n % 2 ? list.toReversed() : list);
        return order(
          await Promise.all(order(ids).map((id) => coordinator.run(id, {}, () => (runs.push(id), n)))),
        );
      }),
    );
    expect(runs.sort()).toEqual(ids.toSorted());
    expect(results.slice(1)).toEqual([results[0], results[0]]);
  });

  it("do not record the late result of a request that was forgotten", async () => {
    const { holder, other, handler, first, lapse } = await running();
    await lapse();
    await other.ledger.reconcile("a", NOT_EXECUTED);
    await other.ledger.forget("a");
    handler.finish(7);
    expect([await first, await other.ledger.get("a"), holder.errors]).toMatchObject([
      UNKNOWN,
      undefined,
      [STATE],
    ]);
  });

  it("get the result of a request whose start was lost, as in an asynchronous failover", async () => {
    const { other, handler, first, table } = await running();
    await sql(shared.url, `delete from ${table}`);
    handler.finish(7);
    expect([await first, await other.coordinator.run("a", {}, never)]).toEqual([7, 7]);
  });

  describe("a duplicate on the other", () => {
    it.each([
      ["result", (handler) => handler.finish({ n: 1 }), { value: { n: 1 } }],
      ["failure", (handler) => handler.fail({ code: "DECLINED" }), { reason: { code: "DECLINED" } }],
      [
        "unknown outcome",
        (handler) => handler.fail({ code: "ECONNRESET" }),
        { reason: { ...UNKNOWN, note: "n" } },
      ],
    ])("waits, and gets the same %s, even if that expires at once", async (_, end, outcome) => {
      const { other, handler } = await running({ ttlMs: 1 });
      const duplicate = Promise.allSettled([other.coordinator.run("a", {}, never)]);
      await expect(other.coordinator.run("a", {}, never, { wait: false })).rejects.toMatchObject(IN_PROGRESS);
      end(handler);
      expect(await duplicate).toMatchObject([outcome]);
    });

    it("runs the request itself if the first did not execute it", async () => {
      const { other, handler, first } = await running();
      const duplicate = other.coordinator.run("a", {}, () => 2);
      handler.fail(NOT_SENT);
      expect([await first, await duplicate]).toEqual([NOT_SENT, 2]);
    });

    it("that stops waiting gets ERR_IN_PROGRESS, and leaves the other duplicates waiting", async () => {
      const { other, handler } = await running();
      const impatient = caught(other.coordinator.run("a", {}, never, { timeoutMs: 20 }));
      const patient = other.coordinator.run("a", {}, never);
      await expect(other.coordinator.run("a", "other", never)).rejects.toMatchObject(CONFLICT);
      expect(await impatient).toMatchObject(IN_PROGRESS);
      handler.finish(7);
      expect(await patient).toBe(7);
    });

    it("shares its polls with all the other waiters", async () => {
      const { replica, proxied } = newLedger(shared.url);
      const [holder, { proxy, coordinator }] = [await replica(), await proxied()];
      const handlers = Array.from({ length: 100 }, manual);
      const runAll = (on, execute) => Promise.all(handlers.map((_, n) => on.run(`r${n}`, {}, execute(n))));
      const firsts = runAll(holder.coordinator, (n) => handlers[n].execute);
      await Promise.all(handlers.map(({ started }) => started));
      const sizes = [];
      proxy.fault = (message) => void sizes.push(message.match(/"r\d+"/g)?.length);
      const duplicates = runAll(coordinator, () => never);
      await until(() => expect(sizes.filter(Boolean).length).toBeGreaterThan(3));
      expect(sizes.filter(Boolean).slice(0, 4)).toEqual([100, 100, 100, 100]);
      handlers.forEach((handler, n) => handler.finish(n));
      expect(await duplicates).toEqual(await firsts);
    });
  });

  describe("a lease", () => {
    it("is kept by a long handler, even one that has taken every connection of the pool", async () => {
      const { replica, table } = newLedger(shared.url, { leaseMs: 2000 });
      const { hostname: host, port, password } = new URL(shared.url);
      const settings = { connectionString: undefined, host, port, user: "postgres", password, max: 1 };
      const [{ pool, coordinator }, other] = [await replica({ pool: settings }), await replica()];
      const result = await coordinator.run("a", {}, async () => {
        const client = await pool.connect();
        const hasOutlivedItsFirstLease = `select from ${table} where created_at < now() - interval '3 seconds'`;
        await until(async () => expect((await client.query(hasOutlivedItsFirstLease)).rowCount).toBe(1));
        return other.ledger.get("a").finally(() => client.release());
      });
      expect(result.state).toBe("RUNNING");
    });

    it.each([
      ["get", ({ ledger }) => ledger.get("a")],
      ["list", async ({ ledger }) => (await ledger.list({ state: "UNKNOWN" })).records[0]],
      ["a repeat", ({ coordinator }) => caught(coordinator.run("a", {}, never))],
    ])("that has lapsed is UNKNOWN to %s, until the late holder's result settles it", async (_, look) => {
      const { other, handler, first, lapse } = await running();
      await lapse();
      expect(await look(other)).toMatchObject({ id: "a", note: "n" });
      expect((await other.ledger.get("a")).reason).toContain("stopped renewing its lease");
      await expect(other.coordinator.run("a", {}, never)).rejects.toMatchObject(UNKNOWN);
      handler.finish(7);
      expect([await first, await other.coordinator.run("a", {}, never)]).toEqual([7, 7]);
    });

    it("that lapses ends the wait of a duplicate", async () => {
      const { other, lapse } = await running();
      const duplicate = caught(other.coordinator.run("a", {}, never));
      await caught(other.coordinator.run("a", {}, never, { wait: false }));
      await lapse();
      expect(await duplicate).toMatchObject(UNKNOWN);
    });

    it("lapses after a close that gave up on the handler", async () => {
      const { holder, other, first } = await running({ leaseMs: 200 });
      await holder.ledger.close({ timeoutMs: 0 });
      expect(await first).toMatchObject(UNKNOWN);
      await reaches(other.ledger, "UNKNOWN");
    });
  });

  describe("notExecuted", () => {
    it("is refused while a handler that has timed out still runs, and taken once that has stopped", async () => {
      const { replica, table } = newLedger(shared.url, { leaseMs: 2000 });
      const [holder, other] = [await replica(), await replica()];
      const { handler } = await timedOut(holder.coordinator);
      const isRenewed = `select from ${table} where lease_until > updated_at + interval '2.5 seconds'`;
      await until(async () => expect(await sql(shared.url, isRenewed)).toHaveLength(1));
      await expect(other.ledger.reconcile("a", NOT_EXECUTED)).rejects.toMatchObject(STATE);
      await expect(other.coordinator.run("a", {}, never, resolveAsNotExecuted)).rejects.toThrow(
        "still running",
      );
      handler.fail(new Error("Stopped"));
      await holder.ledger.close();
      expect(await other.coordinator.run("a", {}, () => 2, resolveAsNotExecuted)).toBe(2);
    });

    it("from resolve is refused for the grace period after a lapse", async () => {
      const { other, lapse } = await running();
      await lapse("30 seconds");
      const error = await caught(other.coordinator.run("a", {}, never, resolveAsNotExecuted));
      expect(error).toMatchObject({ ...UNKNOWN, message: expect.stringContaining("only lately") });
      await lapse("61 seconds");
      expect(await other.coordinator.run("a", {}, () => 2, resolveAsNotExecuted)).toBe(2);
    });

    it("from resolve is refused if the grace period ended only while it asked", async () => {
      const { other, lapse } = await running();
      await lapse();
      const resolve = () => lapse("1 hour").then(() => NOT_EXECUTED);
      await expect(other.coordinator.run("a", {}, never, { resolve })).rejects.toMatchObject(UNKNOWN);
    });

    it("from reconcile is taken right after a lapse, and yields to a late result", async () => {
      const { other, handler, first, lapse } = await running();
      await lapse();
      expect((await other.ledger.reconcile("a", NOT_EXECUTED)).state).toBe("ACCEPTED");
      handler.finish(7);
      expect([await first, await other.coordinator.run("a", {}, never)]).toEqual([7, 7]);
    });

    it.each([NOT_EXECUTED, { error: "No trace" }])(
      "or %o is never applied to a later attempt",
      async (answer) => {
        const { replica } = newLedger(shared.url);
        const [slow, quick] = [await replica(), await replica()];
        await caught(slow.coordinator.run("a", {}, timeOut));
        const resolve = () =>
          caught(quick.coordinator.run("a", {}, timeOut, resolveAsNotExecuted)).then(() => answer);
        await expect(slow.coordinator.run("a", {}, never, { resolve })).rejects.toThrow("started again");
        expect((await slow.ledger.get("a")).state).toBe("UNKNOWN");
      },
    );

    it("from two replicas at once lets one of them run", async () => {
      const { replica } = newLedger(shared.url);
      const replicas = [await replica(), await replica()];
      await caught(replicas[0].coordinator.run("a", {}, timeOut));
      const execute = vi.fn(() => sleep(20, 7));
      const resolve = vi.fn(() =>
        until(() => expect(resolve).toHaveBeenCalledTimes(2)).then(() => NOT_EXECUTED),
      );
      const calls = replicas.map(({ coordinator }) => coordinator.run("a", {}, execute, { resolve }));
      expect(await Promise.all(calls)).toEqual([7, 7]);
      expect(execute).toHaveBeenCalledOnce();
    });
  });

  it.each([
    ["settled", ({ ledger }) => ledger.reconcile("a", { result: 2 }), 2],
    [
      "settled as a failure",
      ({ ledger }) => ledger.reconcile("a", { error: { code: "NO" } }),
      { code: "NO" },
    ],
    [
      "run again",
      ({ coordinator }) => caught(coordinator.run("a", {}, decline, resolveAsNotExecuted)),
      { code: "DECLINED" },
    ],
    [
      "left unknown again",
      ({ coordinator }) => caught(coordinator.run("a", {}, timeOut, resolveAsNotExecuted)),
      UNKNOWN,
    ],
  ])("give a late holder what stands if the request was %s, and report it", async (_, overrule, outcome) => {
    const { holder, other, handler, first, lapse } = await running();
    await lapse("1 hour");
    await overrule(other);
    const before = await other.ledger.get("a");
    handler.finish("late");
    expect([await first]).toMatchObject([outcome]);
    expect(await other.ledger.get("a")).toEqual(before);
    expect(holder.errors).toMatchObject([{ ...STATE, hint: expect.stringContaining("twice") }]);
  });
});
