import { setTimeout as sleep } from "node:timers/promises";
import { Postgres } from "@x/test-postgres";
import { expect, it, onTestFinished } from "vitest";
import {
  caught,
  decline,
  manual,
  never,
  newLedger,
  onPostgres,
  openReplica,
  reaches,
  sql,
  timeOut,
  until,
  WRITE,
} from "./support/database.js";
import { fileLedger } from "./support/file.js";

/** Nothing but a commit that asks for it writes the log, so a crash loses all others. */
const CARELESS = {
  synchronous_commit: "off",
  wal_writer_delay: "10s",
  wal_writer_flush_after: "1GB",
  bgwriter_lru_maxpages: "0",
  autovacuum: "off",
};

onPostgres(
  "a server whose synchronous_commit is off",
  (shared) => {
    const crash = () => shared.server.halt("crash").then(() => shared.server.resume());

    it.each([
      [
        "a start",
        "RUNNING",
        async ({ coordinator }, { execute, started }) => (
          void caught(coordinator.run("a", {}, execute)),
          started
        ),
      ],
      ["a result", "SUCCEEDED", ({ coordinator }) => coordinator.run("a", {}, () => 1)],
      [
        "a batch of results",
        "SUCCEEDED",
        ({ coordinator }) => Promise.all(["a", "b"].map((id) => coordinator.run(id, {}, () => 1))),
      ],
      [
        "a settlement",
        "FAILED",
        ({ coordinator, ledger }) =>
          caught(coordinator.run("a", {}, timeOut)).then(() => ledger.reconcile("a", { error: "No" })),
      ],
      [
        "a forgetting",
        undefined,
        ({ coordinator, ledger }) => caught(coordinator.run("a", {}, decline)).then(() => ledger.forget("a")),
      ],
      ["a transaction", "SUCCEEDED", ({ ledger }) => ledger.runInTransaction("a", {}, () => 1)],
      [
        "an import",
        "SUCCEEDED",
        async ({ ledger }) => ledger.importFile(await fileLedger((file) => file.run("a", {}, () => 1))),
      ],
    ])("keeps %s through a crash", async (_, state, write) => {
      const { replica, schema } = newLedger(shared.url, { leaseMs: 600_000 });
      const opened = await replica({ pool: { max: 1 } });
      await write(opened, manual());
      // The user's own writes are left as they were.
      expect((await opened.pool.query("show synchronous_commit")).rows).toEqual([
        { synchronous_commit: "off" },
      ]);
      await crash();
      expect((await opened.ledger.get("a"))?.state).toBe(state);
      expect(await sql(shared.url, `select from ${schema}.ledger_version`)).toHaveLength(1);
    });

    it.each([
      ["off", "on"],
      ["local", "on"],
      ["remote_write", "on"],
      ["remote_apply", "remote_apply"],
    ])("commits with %s raised to %s", async (given, expected) => {
      const { ledger } = await newLedger(shared.url).replica({
        pool: { options: `-c synchronous_commit=${given}` },
      });
      const show = async (client) =>
        (await client.query("show synchronous_commit")).rows[0].synchronous_commit;
      expect(await ledger.runInTransaction("a", {}, show)).toBe(expected);
    });

    it("is waited for through a restart that outlasts the lease", async () => {
      const { replica } = newLedger(shared.url, { leaseMs: 3000 });
      const [holder, other] = [await replica(), await replica()];
      const [long, short] = [manual(), manual()];
      const calls = [
        holder.coordinator.run("a", {}, long.execute),
        holder.coordinator.run("b", {}, short.execute),
      ];
      await Promise.all([long.started, short.started]);
      calls.push(other.coordinator.run("a", {}, never));
      await shared.server.halt();
      short.finish(2);
      calls.push(other.coordinator.run("c", {}, () => 3));
      await sleep(3000);
      await shared.server.resume();
      expect((await other.ledger.get("a")).state).toBe("RUNNING");
      long.finish(1);
      expect(await Promise.all(calls)).toEqual([1, 2, 1, 3]);
    });

    it("gets a result whose caller was told after retryMs that it could not be written", async () => {
      const { replica } = newLedger(shared.url);
      const [{ coordinator, errors }, other] = [await replica({ retryMs: 2000 }), await replica()];
      const error = await caught(coordinator.run("a", {}, () => shared.server.halt().then(() => 7)));
      expect(error).toMatchObject({
        ...WRITE,
        outcomeUnknown: true,
        message: expect.stringContaining("ECONNREFUSED"),
      });
      expect(errors[0]).toMatchObject(WRITE);
      await shared.server.resume();
      await reaches(other.ledger, "SUCCEEDED");
    });
  },
  CARELESS,
);

onPostgres("a synchronous standby", () => {
  it("has every start whose handler was called, even after a cancelled wait, and takes over", async () => {
    const primary = await Postgres.start({
      synchronous_commit: "local",
      synchronous_standby_names: "walreceiver",
    });
    onTestFinished(() => primary.close());
    const standby = await primary.startStandby();
    onTestFinished(() => standby.close());
    const { coordinator } = await openReplica(primary.url, { leaseMs: 600_000 });

    await standby.halt();
    const handler = manual();
    void caught(coordinator.run("a", {}, handler.execute));
    let hasStarted = false;
    void handler.started.then(() => (hasStarted = true));
    const waiting = "from pg_stat_activity where wait_event = 'SyncRep'";
    await until(async () =>
      expect(await sql(primary.url, `select pg_cancel_backend(pid) ${waiting}`)).toHaveLength(1),
    );
    await until(async () =>
      expect(await sql(primary.url, `select ${waiting} and query like '%replace%'`)).toHaveLength(1),
    );
    expect(hasStarted).toBe(false);
    await standby.resume();
    await handler.started;
    await primary.halt("crash");

    await until(() => sql(standby.url, "select from request_ledger.ledger_version"));
    const successor = await openReplica(standby.url);
    const early = successor.coordinator.run("b", {}, () => 2);
    await until(() => expect(successor.errors[0].cause.code).toBe("25006"));
    await sql(standby.url, "select pg_promote()");
    expect(await early).toBe(2);
    await expect(successor.coordinator.run("a", {}, never, { wait: false })).rejects.toThrow("in progress");
  });
});
