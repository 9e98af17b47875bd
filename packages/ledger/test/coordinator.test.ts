import { scratch } from "@x/test-kit";
import { describe, expect, it } from "vitest";
import { Ledger, RequestCoordinator } from "../src/index.js";
import { never } from "./suite/handlers.js";
import { testStore } from "./suite/index.js";
import { open, readLog } from "./support/scratch.js";

describe("in memory", () =>
  testStore(() => {
    const coordinator = new RequestCoordinator();
    return { coordinator, restart: () => new Promise((resolve) => setImmediate(resolve, coordinator)) };
  }));

describe("in a file", () =>
  testStore(async () => {
    const { dir, ledger, coordinator } = await open();
    return { coordinator, restart: async () => (await ledger.close(), (await open(dir)).coordinator) };
  }));

it("joins a request that another coordinator has in flight on the same ledger", async () => {
  const { ledger, coordinator } = await open();
  const other = new RequestCoordinator({ ledger });
  expect(await Promise.all([coordinator.run("a", {}, () => 1), other.run("a", {}, never)])).toEqual([1, 1]);
});

it("does not store the payload", async () => {
  const { dir, coordinator } = await open();
  await coordinator.run("a", { card: "a secret" }, () => 1);
  expect(readLog(dir).includes("a secret")).toBe(false);
});

it("does not fall back to memory when the ledger is passed wrongly", async () => {
  const opening = Ledger.open(scratch());
  const ledger = await opening;
  for (const options of [ledger, opening, { ledger: opening }, { ledger: null }, { leger: ledger }, "dir"]) {
    expect(() => new RequestCoordinator(options)).toThrow(TypeError);
  }
  await ledger.close();
});
