import { expect, it, vi } from "vitest";
import { RequestFailedError } from "../../src/index.js";
import { caught, CONFLICT, never, timeOut, UNKNOWN } from "./handlers.js";

const LIMIT = { code: "ERR_LEDGER_LIMIT" };

function circular() {
  const value = {};
  value.self = value;
  return value;
}

export function testOutcomes(open) {
  it("runs a request once, and repeats its result", async () => {
    const { coordinator } = await open();
    expect(await coordinator.get("a")).toBeUndefined();
    const execute = vi.fn(async ({ cents }) => ({ cents, state: (await coordinator.get("a")).state }));
    for (let i = 0; i < 2; i++) {
      expect(await coordinator.run("a", { cents: 5 }, execute)).toEqual({ cents: 5, state: "RUNNING" });
    }
    expect(execute).toHaveBeenCalledOnce();
    expect(await coordinator.get("a")).toMatchObject({ id: "a", state: "SUCCEEDED", result: { cents: 5 } });
  });

  it.each([[undefined], [null], [false], [0], [""], [[]]])("takes %j for a result", async (result) => {
    const { coordinator } = await open();
    const calls = [() => result, never].map((execute) => coordinator.run("a", undefined, execute));
    expect(await Promise.all(calls)).toEqual([result, result]);
    expect(await coordinator.run("a", undefined, never)).toEqual(result);
  });

  it("gives the first caller, a joiner and a repeat equal values of their own", async () => {
    const { coordinator } = await open();
    const raw = { at: new Date(0), gone: undefined, zero: -0, list: [1], ["__proto__"]: { x: 1 } };
    const results = await Promise.all([coordinator.run("a", {}, () => raw), coordinator.run("a", {}, never)]);
    results.push(await coordinator.run("a", {}, never), (await coordinator.get("a")).result);
    const expected = JSON.parse(JSON.stringify(raw));
    raw.list.push(2);
    for (const result of results) {
      expect(result).toStrictEqual(expected);
      result.list.push(3);
    }
    expect(await coordinator.run("a", {}, never)).toStrictEqual(expected);
  });

  it("repeats a failure, keeping its scalar properties and nothing nested", async () => {
    const { coordinator } = await open();
    const thrown = Object.assign(new RangeError("Declined"), {
      code: "CARD",
      status: 402,
      headers: { key: "k" },
    });
    const fail = () => Promise.reject(thrown);
    const errors = await Promise.all(
      [fail, never].map((execute) => caught(coordinator.run("a", {}, execute))),
    );
    errors.push(await caught(coordinator.run("a", {}, never)));
    const failure = { name: "RangeError", message: "Declined", code: "CARD", status: 402 };
    for (const error of errors) {
      expect(error).toBeInstanceOf(RequestFailedError);
      expect(error).toMatchObject(failure);
    }
    expect(errors[0].cause).toBe(thrown);
    expect((await coordinator.get("a")).error).toEqual(failure);
  });

  it.each([["text"], [null], [undefined], [Object.create(null)]])("records a thrown %j", async (thrown) => {
    const { coordinator } = await open();
    const error = await caught(coordinator.run("a", {}, () => Promise.reject(thrown)));
    expect(error.code).toBe("ERR_REQUEST_FAILED");
    expect((await coordinator.get("a")).state).toBe("FAILED");
  });

  it("refuses another payload, in flight and afterwards", async () => {
    const { coordinator } = await open();
    const first = coordinator.run("a", { n: 1 }, () => "ok");
    await expect(coordinator.run("a", { n: 2 }, never)).rejects.toMatchObject({ ...CONFLICT, id: "a" });
    expect(await first).toBe("ok");
    for (const other of [{ n: "1" }, [1], null, undefined]) {
      await expect(coordinator.run("a", other, never)).rejects.toMatchObject(CONFLICT);
    }
  });

  it.each([3, 20])("ignores the order of %i keys, and later changes to the payload", async (count) => {
    const { coordinator } = await open();
    const entries = Array.from({ length: count }, (_, n) => [`k${n}`, n]);
    const payload = { list: [Object.fromEntries(entries)], n: 1 };
    const first = coordinator.run("a", payload, ({ n }) => n);
    payload.n = 2;
    expect(await first).toBe(1);
    expect(await coordinator.run("a", { n: 1, list: [Object.fromEntries(entries.reverse())] }, never)).toBe(
      1,
    );
  });

  it.each([
    ["a BigInt", () => ({ n: 1n })],
    ["NaN", () => [NaN]],
    ["a Map", () => new Map([[1, 2]])],
    ["circular", circular],
    ["over the limit", () => "x".repeat(1 << 20)],
    ["timed out", () => Promise.reject(Object.assign(new Error("timed out"), { outcomeUnknown: true }))],
  ])("leaves UNKNOWN, until reconciled, a request whose result is %s", async (cause, execute) => {
    const { coordinator } = await open();
    const first = await caught(coordinator.run("a", {}, execute));
    expect(first).toMatchObject({ ...UNKNOWN, message: expect.stringContaining(cause) });
    await expect(coordinator.run("a", {}, never)).rejects.toMatchObject({
      ...UNKNOWN,
      message: first.message,
    });
    expect(await coordinator.reconcile("a", { result: 7 })).toMatchObject({ state: "SUCCEEDED", result: 7 });
    expect(await coordinator.run("a", {}, never)).toBe(7);
  });

  it("leaves UNKNOWN a request whose inner request is", async () => {
    const { coordinator } = await open();
    await caught(coordinator.run("outer", {}, () => coordinator.run("inner", {}, timeOut)));
    expect((await coordinator.get("outer")).state).toBe("UNKNOWN");
  });

  it("reconciles only an UNKNOWN request, and only once", async () => {
    const { coordinator } = await open();
    await expect(coordinator.reconcile("a", { result: 1 })).rejects.toThrow("is not recorded");
    await caught(coordinator.run("a", {}, timeOut));
    for (const bad of [
      {},
      undefined,
      { result: 1, error: "no" },
      { notExecuted: false },
      { result: 1, reslt: 2 },
    ]) {
      await expect(coordinator.reconcile("a", bad)).rejects.toThrow("either { result } or { error }");
    }
    const both = await Promise.allSettled(
      ["Never sent", "Refused"].map((error) => coordinator.reconcile("a", { error })),
    );
    const [won, lost] = both.sort((a, b) => a.status.localeCompare(b.status));
    expect([won, lost]).toMatchObject([
      { value: { state: "FAILED" } },
      { reason: { code: "ERR_LEDGER_STATE" } },
    ]);
    await expect(coordinator.run("a", {}, never)).rejects.toThrow(won.value.error.message);
  });

  it("refuses bad arguments, and records nothing", async () => {
    const { coordinator } = await open();
    for (const id of ["", 7, undefined])
      await expect(coordinator.run(id, {}, never)).rejects.toThrow("request id");
    await expect(coordinator.run("é".repeat(513), {}, never)).rejects.toMatchObject(LIMIT);
    await expect(coordinator.run("a", { tags: new Set() }, never)).rejects.toThrow("a Set at payload.tags");
    await expect(coordinator.run("a", circular(), never)).rejects.toMatchObject(LIMIT);
    await expect(coordinator.run("a", "x".repeat(16 << 20), never)).rejects.toMatchObject(LIMIT);
    await expect(coordinator.run("a", never)).rejects.toThrow("execute must be a function");
    expect(await coordinator.get("a")).toBeUndefined();
  });

  it("keeps control characters out of its messages", async () => {
    const { coordinator } = await open();
    const error = Object.assign(new Error("\u001b[2J"), { outcomeUnknown: true });
    const { message } = await caught(coordinator.run("\u009b\u202e", {}, () => Promise.reject(error)));
    expect(message).not.toMatch(/[\p{Cc}\u202e]/u);
  });
}
