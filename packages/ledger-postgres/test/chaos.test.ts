import { fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startProxy } from "@x/test-postgres";
import { expect, it, onTestFinished } from "vitest";
import { seeded } from "../../ledger/test/support/scratch.js";
import { newLedger, onPostgres, sql, throughPgBouncer, until } from "./support/database.js";
import { scratch } from "./support/file.js";

const ROUNDS = 6;

onPostgres("three replicas", (shared) => {
  it("have each effect at most once, through kills, pauses, cut connections and a crash of the server", async () => {
    const { replica, schema, table } = newLedger(shared.url, { leaseMs: 400 });
    const { ledger } = await replica();
    await sql(shared.url, `create table ${schema}.payments (id text, by int)`);
    const proxies = await Promise.all(
      [shared.url, shared.url, await throughPgBouncer(shared.url)].map(startProxy),
    );
    const [log, epoch, random] = [join(scratch(), "log"), Date.now(), seeded(1)];
    writeFileSync(log, "");
    const entries = () =>
      readFileSync(log, "utf8")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line));

    async function start({ url }) {
      const child = fork(
        join(import.meta.dirname, "support/replica.js"),
        [JSON.stringify({ url, schema, log, epoch })],
        { execArgv: [] },
      );
      onTestFinished(() => void child.kill("SIGKILL"));
      await once(child, "message");
      return child;
    }
    const hasEffects = (child) => {
      const seen = entries().length;
      return until(() =>
        expect(
          entries()
            .slice(seen)
            .filter(({ by }) => by === child.pid).length,
        ).toBeGreaterThan(3),
      );
    };

    const children = await Promise.all(proxies.map(start));
    let cuts = 0;
    for (const proxy of proxies) {
      onTestFinished(() => proxy.close());
      proxy.fault = () => (random(60) === 0 ? ["lose it", "lose the answer"][cuts++ % 2] : undefined);
    }
    const lapsed = new Set();
    for (let round = 0; round < ROUNDS; round++) {
      const [killed, paused] = [round % 3, (round + 1) % 3];
      await hasEffects(children[killed]);
      children[killed].kill("SIGKILL");
      children[killed] = await start(proxies[killed]);
      await hasEffects(children[paused]);
      children[paused].kill("SIGSTOP");
      await sleep(600);
      for (const { id } of (await ledger.list({ state: "UNKNOWN", limit: 1000 })).records) lapsed.add(id);
      children[paused].kill("SIGCONT");
      if (round === 2) await shared.server.halt("crash").then(() => shared.server.resume());
    }
    const exits = children.map((child) => (child.send("stop"), once(child, "exit")));
    expect(await Promise.all(exits)).toEqual(Array(3).fill([0, null]));

    const effects = entries()
      .filter(({ effect }) => effect)
      .map(({ effect, by }) => ({ id: effect, by }));
    const payments = await sql(shared.url, `select * from ${schema}.payments`);
    const doneBy = new Map([...effects, ...payments].map(({ id, by }) => [id, by]));
    expect(doneBy.size, "ids with an effect, against effects").toBe(effects.length + payments.length);

    const rows = new Map((await sql(shared.url, `select * from ${table}`)).map((row) => [row.id, row]));
    const results = entries().filter(({ result }) => result);
    const succeeded = [...rows.values()].filter(({ state }) => state === "SUCCEEDED");
    expect(results.filter(({ id, result }) => rows.get(id)?.outcome !== String(result))).toEqual([]);
    expect(succeeded.filter(({ id, outcome }) => String(doneBy.get(id)) !== outcome)).toEqual([]);
    expect(effects.filter(({ id }) => (rows.get(id)?.state ?? "ACCEPTED") === "ACCEPTED")).toEqual([]);
    expect(payments.filter(({ id }) => rows.get(id)?.state !== "SUCCEEDED")).toEqual([]);
    const expected = [undefined, "ERR_OUTCOME_UNKNOWN", "ERR_ROLLED_BACK"];
    expect(entries().filter(({ code }) => !expected.includes(code))).toEqual([]);

    const settledLate = succeeded.filter(({ id }) => lapsed.has(id)).length;
    const counts = {
      effects: effects.length,
      payments: payments.length,
      repeats: results.length - succeeded.length,
      cuts,
      lapsed: lapsed.size,
      settledLate,
    };
    console.log(counts);
    for (const [name, count] of Object.entries(counts)) expect(count, name).toBeGreaterThan(0);
  }, 300_000);
});
