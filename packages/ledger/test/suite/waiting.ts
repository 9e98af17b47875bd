import { getEventListeners } from "node:events";
import { describe, expect, it, vi } from "vitest";
import {
  caught,
  decline,
  IN_PROGRESS,
  manual,
  never,
  NOT_SENT,
  reaches,
  timedOut,
  timeOut,
  UNKNOWN,
  until,
} from "./handlers.js";

export function testWaiting(open) {
  async function openTimedOut() {
    const opened = await open();
    return { ...opened, ...(await timedOut(opened.coordinator)) };
  }

  it("passes on an error with notExecuted, and frees the id for that payload, also after a restart", async () => {
    const { restart, coordinator } = await open();
    const calls = [() => Promise.reject(NOT_SENT), never].map((execute) =>
      caught(coordinator.run("a", 1, execute)),
    );
    for (const error of await Promise.all(calls)) expect(error).toBe(NOT_SENT);
    const reopened = await restart();
    await expect(reopened.run("a", 2, never)).rejects.toMatchObject({ code: "ERR_REQUEST_CONFLICT" });
    expect(await reopened.run("a", 1, (_, context) => Object.keys(context))).toEqual(["id", "signal"]);
  });

  describe("timeoutMs and signal", () => {
    it("leave the request UNKNOWN and abort the handler, whose late result settles it", async () => {
      const { coordinator, handler, error } = await openTimedOut();
      expect(error).toMatchObject({ ...UNKNOWN, cause: { name: "TimeoutError" } });
      expect(await handler.started).toMatchObject({ id: "a", signal: { aborted: true } });
      await expect(coordinator.run("a", {}, never)).rejects.toMatchObject(UNKNOWN);
      handler.finish(7);
      await reaches(coordinator, "SUCCEEDED");
      expect(await coordinator.run("a", {}, never)).toBe(7);
    });

    it.each([
      [new Error("Stopped"), "UNKNOWN"],
      [Object.assign(new Error("Declined"), { outcomeUnknown: false }), "FAILED"],
      [NOT_SENT, "ACCEPTED"],
    ])("take a late %s for %s", async (error, state) => {
      const { restart, handler } = await openTimedOut();
      handler.fail(error);
      expect((await (await restart()).get("a")).state).toBe(state);
    });

    it("do not let a late result replace a settlement", async () => {
      const { restart, coordinator, handler } = await openTimedOut();
      const settled = await coordinator.reconcile("a", { result: "kept" });
      handler.finish("late");
      expect(await (await restart()).get("a")).toEqual(settled);
    });

    it("end all the requests that share a signal, through one listener", async () => {
      const [{ coordinator }, controller] = [await open(), new AbortController()];
      const { signal } = controller;
      const handlers = Array.from({ length: 12 }, manual);
      const calls = handlers.map(({ execute }, n) =>
        caught(coordinator.run(`r${n}`, {}, execute, { signal })),
      );
      const contexts = await Promise.all(handlers.map(({ started }) => started));
      expect(getEventListeners(signal, "abort")).toHaveLength(1);
      controller.abort("Shutting down");
      for (const error of await Promise.all(calls)) expect(error).toMatchObject(UNKNOWN);
      for (const context of contexts) expect(context.signal.reason).toBe("Shutting down");
      for (const handler of handlers) handler.finish();
    });

    it("leave the id free if the handler has not begun", async () => {
      const [{ coordinator }, controller] = [await open(), new AbortController()];
      const first = coordinator.run("a", {}, never, { signal: controller.signal });
      controller.abort("Gone");
      await expect(first).rejects.toBe("Gone");
      await expect(coordinator.run("b", {}, never, { signal: controller.signal })).rejects.toBe("Gone");
      expect(await coordinator.get("b")).toBeUndefined();
      expect(await coordinator.run("a", {}, () => 1)).toBe(1);
    });

    it("of a first caller who leaves before the handler do not end its duplicates", async () => {
      const [{ coordinator }, controller] = [await open(), new AbortController()];
      const first = caught(coordinator.run("a", {}, never, { signal: controller.signal }));
      const duplicate = coordinator.run("a", {}, () => 7);
      controller.abort("Gone");
      expect([await first, await duplicate]).toEqual(["Gone", 7]);
    });

    it("of a duplicate end only its own wait", async () => {
      const [{ coordinator }, handler] = [await open(), manual()];
      const first = coordinator.run("a", {}, handler.execute);
      await expect(coordinator.run("a", {}, never, { timeoutMs: 1 })).rejects.toMatchObject(IN_PROGRESS);
      await expect(coordinator.run("a", {}, never, { wait: false })).rejects.toMatchObject(IN_PROGRESS);
      const signal = AbortSignal.timeout(1);
      const error = await caught(coordinator.run("a", {}, never, { signal }));
      expect(error).toMatchObject({ ...IN_PROGRESS, id: "a", cause: signal.reason });
      expect(error.hint).not.toContain("reconcile");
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
      [
        { paid: true },
        { reason: { ...UNKNOWN, message: expect.stringContaining("not { paid }") } },
        "UNKNOWN",
      ],
    ])("that gives %o is asked once for all duplicates", async (answer, outcome, state) => {
      const { coordinator } = await open();
      await caught(coordinator.run("a", { cents: 5 }, timeOut, { resolve: never }));
      const execute = vi.fn((payload) => payload);
      const resolve = vi.fn((payload, { id }) => (expect([id, payload.cents++]).toEqual(["a", 5]), answer));
      const calls = [1, 2].map(() => coordinator.run("a", { cents: 5 }, execute, { resolve }));
      expect(await Promise.allSettled(calls)).toMatchObject([outcome, outcome]);
      expect((await coordinator.get("a")).state).toBe(state);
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
      expect((await coordinator.get("a")).state).toBe("UNKNOWN");
    });

    it("cannot start a second handler while the first still runs", async () => {
      const { coordinator, handler } = await openTimedOut();
      const options = { resolve: () => ({ notExecuted: true }) };
      await expect(coordinator.run("a", {}, never, options)).rejects.toThrow("still running");
      handler.fail(new Error("Stopped"));
      expect(await until(() => coordinator.run("a", {}, () => 2, options))).toBe(2);
    });

    it("yields to a late result that arrives while it asks", async () => {
      const { coordinator, handler } = await openTimedOut();
      const resolve = async () => (
        handler.finish(7),
        await reaches(coordinator, "SUCCEEDED"),
        { error: "No trace" }
      );
      expect(await coordinator.run("a", {}, never, { resolve })).toBe(7);
    });
  });
}
