import { getEventListeners } from "node:events";
import { afterEach, describe, expect, it, vi } from "vitest";
import { decline, timeOut } from "./support/history.js";
import { open } from "./support/scratch.js";

const UNKNOWN = { code: "ERR_OUTCOME_UNKNOWN" };
const NOT_SENT = Object.assign(new Error("Not sent"), { code: "ETIMEDOUT", notExecuted: true });
const never = () => expect.unreachable("It was called.");
const caught = (promise) => promise.then(expect.unreachable, (error) => error);
const reaches = (ledger, state) =>
  vi.waitFor(() => expect(ledger.get("a").state).toBe(state), { interval: 2 });

afterEach(() => vi.useRealTimers());

/** A handler that ends when the test says so. `started` gives its context. */
function manual() {
  const handler = {};
  handler.started = new Promise((start) => {
    handler.execute = (_, context) => {
      start(context);
      return new Promise((finish, fail) => Object.assign(handler, { finish, fail }));
    };
  });
  return handler;
}

/** A ledger whose request "a" has timed out, while its handler goes on. */
async function timedOut() {
  const [opened, handler] = [await open(), manual()];
  const error = await caught(opened.coordinator.run("a", {}, handler.execute, { timeoutMs: 1 }));
  return { ...opened, handler, error };
}

it("passes on an error with notExecuted, and frees the id for that payload, also after a restart", async () => {
  const { dir, ledger, coordinator } = await open();
  const calls = [() => Promise.reject(NOT_SENT), never].map((execute) =>
    caught(coordinator.run("a", 1, execute)),
  );
  for (const error of await Promise.all(calls)) expect(error).toBe(NOT_SENT);
  await ledger.close();
  const reopened = (await open(dir)).coordinator;
  await expect(reopened.run("a", 2, never)).rejects.toMatchObject({ code: "ERR_REQUEST_CONFLICT" });
  expect(await reopened.run("a", 1, (_, context) => Object.keys(context))).toEqual(["id", "signal"]);
});

describe("timeoutMs and signal", () => {
  it("leave the request UNKNOWN and abort the handler, whose late result settles it", async () => {
    const { ledger, coordinator, handler, error } = await timedOut();
    expect(error).toMatchObject({ ...UNKNOWN, cause: { name: "TimeoutError" } });
    expect(await handler.started).toMatchObject({ id: "a", signal: { aborted: true } });
    await expect(coordinator.run("a", {}, never)).rejects.toMatchObject(UNKNOWN);
    handler.finish(7);
    await reaches(ledger, "SUCCEEDED");
    expect(await coordinator.run("a", {}, never)).toBe(7);
  });

  it.each([
    [new Error("Stopped"), "UNKNOWN"],
    [Object.assign(new Error("Declined"), { outcomeUnknown: false }), "FAILED"],
    [NOT_SENT, "ACCEPTED"],
  ])("take a late %s for %s", async (error, state) => {
    const { dir, ledger, handler } = await timedOut();
    handler.fail(error);
    await ledger.close();
    expect((await open(dir)).ledger.get("a").state).toBe(state);
  });

  it("do not let a late result replace a settlement, or the outcome of a later run", async () => {
    for (const settlement of [{ result: "kept" }, { notExecuted: true }]) {
      const { dir, ledger, coordinator, handler } = await timedOut();
      await ledger.reconcile("a", settlement);
      await coordinator.run("a", {}, timeOut).catch(() => undefined);
      const before = ledger.get("a");
      handler.finish("late");
      await ledger.close();
      expect((await open(dir)).ledger.get("a")).toEqual(before);
    }
  });

  it("record a late result although the request was declared not executed", async () => {
    const { ledger, handler } = await timedOut();
    await ledger.reconcile("a", { notExecuted: true });
    handler.finish(7);
    await reaches(ledger, "SUCCEEDED");
  });

  it("end all the requests that share a signal, through one listener", async () => {
    const [{ coordinator }, controller] = [await open(), new AbortController()];
    const { signal } = controller;
    const handlers = Array.from({ length: 12 }, manual);
    const calls = handlers.map(({ execute }, n) => caught(coordinator.run(`r${n}`, {}, execute, { signal })));
    const contexts = await Promise.all(handlers.map(({ started }) => started));
    expect(getEventListeners(signal, "abort")).toHaveLength(1);
    controller.abort("Shutting down");
    for (const error of await Promise.all(calls)) expect(error).toMatchObject(UNKNOWN);
    for (const context of contexts) expect(context.signal.reason).toBe("Shutting down");
  });

  it("leave the id free if the handler has not begun", async () => {
    const [{ coordinator }, controller] = [await open(), new AbortController()];
    const first = coordinator.run("a", {}, never, { signal: controller.signal });
    controller.abort("Gone");
    await expect(first).rejects.toBe("Gone");
    await expect(coordinator.run("b", {}, never, { signal: controller.signal })).rejects.toBe("Gone");
    expect(coordinator.get("b")).toBeUndefined();
    expect(await coordinator.run("a", {}, () => 1)).toBe(1);
  });

  it("of a duplicate end only its own wait", async () => {
    const [{ coordinator }, handler] = [await open(), manual()];
    const first = coordinator.run("a", {}, handler.execute);
    await expect(coordinator.run("a", {}, never, { timeoutMs: 1 })).rejects.toMatchObject(UNKNOWN);
    expect((await handler.started).signal.aborted).toBe(false);
    handler.finish(7);
    expect(await first).toBe(7);
  });
});

describe("resolve", () => {
  it.each([
    [{ result: 1 }, { value: 1 }, "SUCCEEDED"],
    [{ result: undefined }, { value: undefined }, "SUCCEEDED"],
    [{ error: { code: "DECLINED" } }, { reason: { code: "DECLINED" } }, "FAILED"],
    [{ notExecuted: true }, { value: { cents: 5 } }, "SUCCEEDED"],
    [undefined, { reason: UNKNOWN }, "UNKNOWN"],
    [{ paid: true }, { reason: { ...UNKNOWN, message: expect.stringContaining("not { paid }") } }, "UNKNOWN"],
  ])("that gives %o is asked once for all duplicates", async (answer, outcome, state) => {
    const { coordinator } = await open();
    await caught(coordinator.run("a", { cents: 5 }, timeOut, { resolve: never }));
    const execute = vi.fn((payload) => payload);
    const resolve = vi.fn((payload, { id }) => (expect([id, payload.cents++]).toEqual(["a", 5]), answer));
    const calls = [1, 2].map(() => coordinator.run("a", { cents: 5 }, execute, { resolve }));
    expect(await Promise.allSettled(calls)).toMatchObject([outcome, outcome]);
    expect(coordinator.get("a").state).toBe(state);
    expect(resolve).toHaveBeenCalledOnce();
    expect(execute).toHaveBeenCalledTimes(answer?.notExecuted ? 1 : 0);
  });

  it.each([
    ["throws", decline],
    ["hangs", manual().execute],
  ])("that %s leaves the request UNKNOWN", async (_, resolve) => {
    const { coordinator } = await open();
    await caught(coordinator.run("a", {}, timeOut));
    await expect(coordinator.run("a", {}, never, { resolve, timeoutMs: 1 })).rejects.toMatchObject(UNKNOWN);
    expect(coordinator.get("a").state).toBe("UNKNOWN");
  });

  it("cannot start a second handler while the first still runs", async () => {
    const { coordinator, handler } = await timedOut();
    const options = { resolve: () => ({ notExecuted: true }) };
    await expect(coordinator.run("a", {}, never, options)).rejects.toThrow("still running");
    handler.fail(new Error("Stopped"));
    await new Promise(setImmediate);
    expect(await coordinator.run("a", {}, () => 2, options)).toBe(2);
  });

  it("yields to a late result that arrives while it asks", async () => {
    const { ledger, coordinator, handler } = await timedOut();
    const resolve = async () => (
      handler.finish(7),
      await reaches(ledger, "SUCCEEDED"),
      { error: "No trace" }
    );
    expect(await coordinator.run("a", {}, never, { resolve })).toBe(7);
  });
});

describe("close", () => {
  it("records running and overdue handlers, and refuses only new requests meanwhile", async () => {
    const { dir, ledger, coordinator, handler: overdue } = await timedOut();
    const handler = manual();
    const first = coordinator.run("b", {}, handler.execute);
    const closing = ledger.close();
    await expect(coordinator.run("c", {}, never)).rejects.toThrow("closed to new requests");
    await expect(ledger.accept("c")).rejects.toMatchObject({ code: "ERR_LEDGER_WRITE" });
    const duplicate = coordinator.run("b", {}, never);
    await handler.started;
    handler.finish(2);
    expect(await Promise.all([first, duplicate])).toEqual([2, 2]);
    overdue.finish(1);
    await closing;
    expect((await open(dir)).ledger.list().map(({ result }) => result)).toEqual([1, 2]);
  });

  it.each([
    [undefined, 10_000],
    [{ timeoutMs: 50 }, 50],
  ])("with %o gives up on a handler after %i ms", async (options, ms) => {
    const [{ dir, ledger, coordinator }, handler] = [await open(), manual()];
    const first = caught(coordinator.run("a", {}, handler.execute));
    const { signal } = await handler.started;
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const closing = ledger.close(options);
    vi.advanceTimersByTime(ms - 1);
    expect(signal.aborted).toBe(false);
    vi.advanceTimersByTime(1);
    expect(signal.aborted).toBe(true);
    await closing;
    expect(await first).toMatchObject(UNKNOWN);
    handler.finish(1);
    expect((await open(dir)).ledger.recovery.interrupted).toEqual(["a"]);
  });
});
