import { startPgBouncer } from "@x/test-postgres";
import { beforeAll, describe } from "vitest";
import { testStore } from "../../ledger/test/suite/index.js";
import { ASYNCHRONOUS, newLedger, onPostgres } from "./support/database.js";

async function open(url) {
  const { replica } = newLedger(url);
  const { ledger, coordinator } = await replica();
  return { coordinator, restart: async () => (await ledger.close(), (await replica()).coordinator) };
}

onPostgres("the suite of every store", (shared) => {
  describe("on PostgreSQL", () => testStore(() => open(shared.url)));

  describe("with synchronous_commit off", () => testStore(() => open(shared.url + ASYNCHRONOUS)));

  describe("behind PgBouncer in transaction mode", () => {
    let bouncer;
    beforeAll(async () => (bouncer = await startPgBouncer(shared.url)).close);
    testStore(() => open(bouncer.url));
  });
});
