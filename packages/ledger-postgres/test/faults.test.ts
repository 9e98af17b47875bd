import { describe, expect, it, onTestFinished, vi } from "vitest";
import {
  caught,
  decline,
  faultOnce,
  IN_PROGRESS,
  manual,
  never,
  newLedger,
  newPool,
  NOT_SENT,
  onPostgres,
  reaches,
  sql,
  timedOut,
  timeOut,
  UNKNOWN,
  until,
  WRITE,
} from "./support/database.js";

const START = /RUNNING/;
const FAULTS = ["lose it", "lose the answer", "delay it"];

/** Each goes through a request's life in another way, and gives what its caller saw. */
const STORIES = {
  "a result": ({ run }) => run(() => 1),
  "a failure": ({ run }) => run(decline),
  "an unknown outcome": ({ run }) => run(timeOut),
  "a second try": async ({ run }) => [await run(() => Promise.reject(NOT_SENT)), await run(() => 2)],
  "a settlement": async ({ run, ledger }) => [
    await run(timeOut),
    (await ledger.reconcile("a", { result: 3 })).state,
  ],
  "a run after resolve": async ({ run }) => [
    await run(timeOut),
    await run(() => 4, { resolve: () => ({ notExecuted: true }) }),
  ],
  "a forgotten id": async ({ run, ledger }) => [
    await run(decline),
    await ledger.forget("a"),
    await run(() => 5),
  ],
  "a late result": async ({ coordinator, ledger }) => {
    const { handler, error } = await timedOut(coordinator);
    handler.finish(6);
    await until(async () => expect((await ledger.get("a")).result).toBe(6));
    return error.code;
  },
};

onPostgres("an unreliable network", (shared) => {
  describe.each(FAULTS)("that may %s", (fault) => {
    it.each(Object.keys(STORIES))("changes nothing about %s, at whichever message", async (name) => {
      const { proxied, table } = newLedger(shared.url);
      const { proxy, ledger, coordinator, pool } = await proxied();
      async function tell(faultAt) {
        await pool.query(`delete from ${table}`);
        let [runs, messages] = [0, 0];
        proxy.fault = (message) =>
          /ledger_(write|replace)/.test(message) && ++messages === faultAt ? fault : undefined;
        const run = (execute, options) =>
          coordinator.run("a", {}, () => (runs++, execute()), options).catch(({ code }) => code);
        const seen = await STORIES[name]({ run, ledger, coordinator });
        proxy.fault = () => undefined;
        await proxy.deliver();
        const { state, result } = await ledger.get("a");
        return { messages, outcome: { seen, runs, state, result } };
      }
      const clean = await tell(0);
      expect(clean.messages).toBeGreaterThan(1);
      for (let at = 1; at <= clean.messages; at++)
        expect((await tell(at)).outcome, `at ${at}`).toEqual(clean.outcome);
    });
  });

  it.each([
    ["start", START],
    ["end", /FAILED/],
  ])("cannot bring a forgotten request back with a delayed %s", async (_, pattern) => {
    const { proxy, ledger, coordinator } = await newLedger(shared.url).proxied();
    void faultOnce(proxy, pattern, "delay it");
    await caught(coordinator.run("a", {}, decline));
    await ledger.forget("a");
    await proxy.deliver();
    expect([await ledger.get("a"), (await ledger.list()).records]).toEqual([undefined, []]);
    const forgottenAt = Date.now();
    expect(await coordinator.run("a", "other", () => 2)).toBe(2);
    expect((await ledger.get("a")).createdAt).toBeGreaterThanOrEqual(forgottenAt);
  });

  it("cannot bring a forgotten request back with an end that is sent again", async () => {
    const { proxied, replica } = newLedger(shared.url, { leaseMs: 600_000 });
    const [{ proxy, coordinator }, other] = [await proxied(), await replica()];
    void faultOnce(proxy, /FAILED/, "go silent");
    const first = caught(coordinator.run("a", {}, decline));
    await reaches(other.ledger, "FAILED");
    await other.ledger.forget("a");
    proxy.cutAll();
    expect([(await first).code, await other.ledger.get("a")]).toEqual(["DECLINED", undefined]);
  });

  it("that goes silent is given up on, and the start is found again", async () => {
    const { proxy, coordinator, errors } = await newLedger(shared.url).proxied({ leaseMs: 3000 });
    void faultOnce(proxy, START, "go silent");
    expect(await coordinator.run("a", {}, () => 1)).toBe(1);
    expect(errors[0].message).toContain("did not answer");
  });

  it("cannot make a start run whose lease lapsed, and which ran elsewhere, before it was acknowledged", async () => {
    const { proxied, replica, lapse } = newLedger(shared.url, { leaseMs: 600_000 });
    const [{ proxy, coordinator }, other] = [await proxied(), await replica()];
    void faultOnce(proxy, START, "go silent");
    const first = coordinator.run("a", {}, never);
    await reaches(other.ledger, "RUNNING");
    await lapse();
    await other.ledger.reconcile("a", { notExecuted: true });
    await other.coordinator.run("a", {}, () => 2);
    proxy.cutAll();
    expect(await first).toBe(2);
  });

  it("cannot make a start run whose acknowledgement arrives after a pause of a whole lease", async () => {
    const { replica, lapse } = newLedger(shared.url, { leaseMs: 600_000 });
    const [{ pool, coordinator }, other] = [await replica({ pool: { max: 1 } }), await replica()];
    const client = await pool.connect();
    client.release();
    const query = client.query.bind(client);
    vi.spyOn(client, "query").mockImplementationOnce(async (...args) => {
      const answer = await query(...args);
      await lapse();
      await other.ledger.reconcile("a", { notExecuted: true });
      await other.coordinator.run("a", {}, () => 2);
      const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 600_001);
      onTestFinished(() => clock.mockRestore());
      return answer;
    });
    const execute = vi.fn();
    expect([await coordinator.run("a", {}, execute), execute.mock.calls]).toEqual([2, []]);
  });

  it("leaves no request UNKNOWN whose lease lapsed before its handler was called", async () => {
    const { proxied, replica, lapse } = newLedger(shared.url, { leaseMs: 600_000 });
    const [{ proxy, coordinator }, other] = [await proxied(), await replica()];
    void faultOnce(proxy, START, "go silent");
    const first = coordinator.run("a", {}, () => 1);
    await reaches(other.ledger, "RUNNING");
    await lapse();
    await reaches(other.ledger, "UNKNOWN");
    proxy.cutAll();
    expect(await first).toBe(1);
  });

  it("does not apply a repeated reconcile to an attempt that began meanwhile", async () => {
    const { proxied, replica } = newLedger(shared.url, { leaseMs: 600_000 });
    const [{ proxy, ledger }, other] = [await proxied(), await replica()];
    await caught(other.coordinator.run("a", {}, timeOut));
    void faultOnce(proxy, /ledger_replace/, "go silent");
    const reconciling = caught(ledger.reconcile("a", { notExecuted: true }));
    await reaches(other.ledger, "ACCEPTED");
    await caught(other.coordinator.run("a", {}, timeOut));
    proxy.cutAll();
    expect((await reconciling).message).toContain("started again");
    await expect(other.coordinator.run("a", {}, never)).rejects.toMatchObject(UNKNOWN);
  });

  it.each([
    ["timeoutMs", () => ({ timeoutMs: 1 }), WRITE],
    ["signal", () => ({ signal: AbortSignal.timeout(50) }), { name: "TimeoutError" }],
  ])("holds up no caller past its %s, and the start that landed is taken back", async (_, options, error) => {
    const { proxied, replica } = newLedger(shared.url, { leaseMs: 600_000 });
    const [{ proxy, coordinator }, other] = [await proxied(), await replica()];
    void faultOnce(proxy, START, "go silent");
    await expect(coordinator.run("a", {}, never, options())).rejects.toMatchObject(error);
    proxy.cutAll();
    await reaches(other.ledger, "ACCEPTED");
  });

  it("does not keep close or the pool's end waiting", async () => {
    const { proxy, coordinator, ledger, pool } = await newLedger(shared.url).proxied({ leaseMs: 600_000 });
    const sent = faultOnce(proxy, START, "go silent");
    const first = caught(coordinator.run("a", {}, never));
    await sent;
    await ledger.close({ timeoutMs: 0 });
    await pool.end();
    expect(await first).toMatchObject(WRITE);
    expect(pool.listenerCount("error")).toBe(0);
  });
});

onPostgres("a batch", (shared) => {
  it("is not held up by a row that somebody has locked", async () => {
    const { replica, table } = newLedger(shared.url);
    const { coordinator } = await replica();
    await caught(coordinator.run("locked", {}, () => Promise.reject(NOT_SENT)));
    const client = await newPool(shared.url).connect();
    onTestFinished(() => client.release(true));
    await client.query(`begin; update ${table} set note = null`);
    const [locked, ...others] = ["locked", "b", "z"].map((id) => coordinator.run(id, {}, () => id));
    expect(await Promise.all(others)).toEqual(["b", "z"]);
    await expect(coordinator.run("locked", {}, never, { wait: false })).rejects.toMatchObject(IN_PROGRESS);
    await client.query("commit");
    expect(await locked).toBe("locked");
  });

  it("names the pool when all of its connections are in use", async () => {
    const { coordinator, pool } = await newLedger(shared.url).replica({
      leaseMs: 3000,
      retryMs: 1500,
      pool: { max: 1 },
    });
    const client = await pool.connect();
    onTestFinished(() => client.release());
    await expect(coordinator.run("a", {}, never)).rejects.toThrow("The pool had no free connection");
  });

  it("is not failed by a row that the server refuses", async () => {
    const { replica, table } = newLedger(shared.url);
    const { coordinator } = await replica();
    await sql(shared.url, `alter table ${table} add check (id <> 'bad')`);
    const calls = ["a", "bad", "z"].map((id) => coordinator.run(id, {}, () => id));
    expect(await Promise.allSettled(calls)).toMatchObject([
      { value: "a" },
      { reason: WRITE },
      { value: "z" },
    ]);
  });

  it.each([
    [1, 20, 2],
    [256, 10, 0.05],
  ])("of %i at once, %i times over, costs at most %d round trips a request", async (width, rounds, most) => {
    const { proxy, coordinator } = await newLedger(shared.url).proxied({ leaseMs: 600_000 });
    let messages = 0;
    proxy.fault = (message) => void (messages += /ledger_/.test(message));
    const client = async (_, n) => {
      for (let round = 0; round < rounds; round++) await coordinator.run(`${n}-${round}`, {}, () => n);
    };
    await Promise.all(Array.from({ length: width }, client));
    expect(messages).toBeGreaterThan(0);
    expect(messages / (width * rounds)).toBeLessThanOrEqual(most);
  });

  it.each(["repeatable read", "serializable"])(
    "works where transactions are %s by default",
    async (level) => {
      const pool = { options: `-c default_transaction_isolation=${level.replace(" ", "\\ ")}` };
      const { replica } = newLedger(shared.url, { pool });
      const replicas = await Promise.all([replica(), replica(), replica()]);
      const execute = vi.fn((n) => n);
      const numbers = Array.from({ length: 200 }, (_, n) => n);
      const runAll = ({ coordinator }) =>
        Promise.all(numbers.map((n) => coordinator.run(`r${n}`, n, execute)));
      expect(await Promise.all(replicas.map(runAll))).toEqual([numbers, numbers, numbers]);
      expect(execute).toHaveBeenCalledTimes(200);
    },
  );

  it("is recorded by a close, which still gives stored outcomes and refuses new requests", async () => {
    const { replica } = newLedger(shared.url);
    const [{ ledger, coordinator }, handler] = [await replica(), manual()];
    await coordinator.run("done", {}, () => 1);
    const first = coordinator.run("a", {}, handler.execute);
    await handler.started;
    const closing = ledger.close();
    await expect(coordinator.run("new", {}, never)).rejects.toThrow("closed to new requests");
    await expect(ledger.runInTransaction("new", {}, never)).rejects.toThrow("closed to new requests");
    expect(await coordinator.run("done", {}, never)).toBe(1);
    handler.finish(2);
    await closing;
    expect([await first, (await (await replica()).ledger.get("a")).result]).toEqual([2, 2]);
    await expect(coordinator.run("new", {}, never)).rejects.toMatchObject(WRITE);
    await expect(ledger.get("a")).rejects.toThrow("has been closed");
  });
});
