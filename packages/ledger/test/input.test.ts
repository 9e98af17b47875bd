import { parse } from "node:querystring";
import { runInNewContext } from "node:vm";
import { expect, it, vi } from "vitest";
import { Ledger, RequestCoordinator } from "../src/index.js";
import { open } from "./support/scratch.js";

class Money {
  #cents = 5;
  get cents() {
    return this.#cents;
  }
}

it.each([
  ["a Money", new Money()],
  ["a Money", Object.assign(new Money(), { currency: "EUR" })],
  ["a Buffer", Buffer.from("a")],
  ["a Uint8Array", new Uint8Array(1)],
  ["an Error", new Error()],
  ["a RegExp", /a/],
  ["a Function", () => 1],
  ["an invalid Date", new Date(NaN)],
  ["Infinity", Infinity],
  ["undefined", new Array(1), "[0]"],
  ["a Rows", new (class Rows extends Array {})()],
  ["a named property of an array", Object.assign([1], { count: 1 }), ".count"],
  ["a symbol as a key", { [Symbol()]: 1 }],
  ["an object that inherits from another", Object.create({ cents: 5 })],
])("refuses %s with its path, and a payload before anything runs", async (kind, value, further = "") => {
  const [coordinator, execute] = [new RequestCoordinator(), vi.fn()];
  const whole = { before: [{ deep: 1 }], items: [0, { "unit price": value }] };
  const path = `items[1]["unit price"]${further},`;
  await expect(coordinator.run("a", whole, execute)).rejects.toThrow(`${kind} at payload.${path}`);
  expect([execute.mock.calls, coordinator.get("a")]).toEqual([[], undefined]);
  await expect(coordinator.run("a", {}, () => whole)).rejects.toThrow(`${kind} at result.${path}`);
  expect(coordinator.get("a").state).toBe("UNKNOWN");
});

it("takes dates, toJSON, and plain data of another realm or without a prototype", async () => {
  const value = [
    new Date(0),
    Object.assign(new Money(), { toJSON: () => 5 }),
    runInNewContext("({ a: [1] })"),
    parse("a=1"),
  ];
  expect(await new RequestCoordinator().run("a", value, () => value)).toEqual(
    JSON.parse(JSON.stringify(value)),
  );
});

it("refuses an unknown option by name, wherever there are options", async () => {
  const { dir, ledger, coordinator } = await open();
  const snapshot = await Ledger.read(dir);
  const options = { timeout: 5 };
  for (const call of [
    () => Ledger.open(dir, options),
    () => Ledger.read(dir, options),
    () => Ledger.repair(dir, options),
    () => ledger.list(options),
    () => snapshot.list(options),
    () => ledger.close(options),
    () => new RequestCoordinator({ ledger, ...options }),
    () => coordinator.run("a", {}, () => 1, options),
  ]) {
    await expect(async () => call()).rejects.toThrow('There is no option "timeout"');
  }
  expect(await coordinator.run("a", {}, () => 2)).toBe(2);
});

it.each([{ timeoutMs: "5" }, { timeoutMs: -1 }, { signal: new AbortController() }, { resolve: {} }])(
  "refuses to run with %o",
  async (options) => {
    const coordinator = new RequestCoordinator();
    await expect(coordinator.run("a", {}, () => 1, options)).rejects.toThrow(Object.keys(options)[0]);
    expect(coordinator.get("a")).toBeUndefined();
  },
);
