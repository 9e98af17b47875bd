import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import {
  caught,
  CONFLICT,
  decline,
  manual,
  never,
  NOT_SENT,
  STATE,
  timedOut,
  timeOut,
  UNKNOWN,
} from "./handlers.js";

/** Brings the request "a" to each state. */
const REACH = {
  ACCEPTED: (coordinator) => caught(coordinator.run("a", {}, () => Promise.reject(NOT_SENT))),
  SUCCEEDED: (coordinator) => coordinator.run("a", {}, () => ({ forgotten: true })),
  FAILED: (coordinator) => caught(coordinator.run("a", {}, decline)),
  UNKNOWN: (coordinator) => caught(coordinator.run("a", {}, timeOut)),
};

export function testService(open) {
  describe("forget", () => {
    it.each(["ACCEPTED", "SUCCEEDED", "FAILED"])("frees a %s id for any payload, for good", async (state) => {
      const { coordinator, restart } = await open();
      await REACH[state](coordinator);
      expect((await coordinator.get("a")).state).toBe(state);
      expect([await coordinator.forget("a"), await coordinator.forget("a")]).toEqual([true, false]);
      const next = await restart();
      expect(await next.get("a")).toBeUndefined();
      expect(await next.run("a", "another payload", () => 2)).toBe(2);
      await expect(next.run("a", {}, never)).rejects.toMatchObject(CONFLICT);
    });

    it("refuses a RUNNING or UNKNOWN request", async () => {
      const [{ coordinator }, handler] = [await open(), manual()];
      const first = caught(coordinator.run("a", {}, handler.execute));
      await handler.started;
      await expect(coordinator.forget("a")).rejects.toMatchObject(STATE);
      handler.fail({ outcomeUnknown: true });
      await first;
      await expect(coordinator.forget("a")).rejects.toThrow("is UNKNOWN");
      await expect(coordinator.run("a", {}, never)).rejects.toMatchObject(UNKNOWN);
      await expect(coordinator.forget("")).rejects.toThrow("request id");
    });
  });

  describe("onReplay", () => {
    it.each([
      ["a result", () => 1, [0, 1, 1]],
      ["a failure", decline, [0, 1, 1]],
      ["an unknown outcome", timeOut, [0, 0, 0]],
    ])("tells the first call from a joiner and a repeat, with %s", async (_, execute, expected) => {
      const { coordinator } = await open();
      async function countReplays() {
        const onReplay = vi.fn();
        await coordinator.run("a", {}, execute, { onReplay }).catch(() => undefined);
        return onReplay.mock.calls.length;
      }
      expect([...(await Promise.all([countReplays(), countReplays()])), await countReplays()]).toEqual(
        expected,
      );
    });

    it.each([
      [{ result: 1 }, 1],
      [{ notExecuted: true }, 0],
    ])("after resolve gave %o is called %i times", async (answer, times) => {
      const [{ coordinator }, onReplay] = [await open(), vi.fn()];
      await REACH.UNKNOWN(coordinator);
      await coordinator.run("a", {}, () => 1, { resolve: () => answer, onReplay });
      expect(onReplay).toHaveBeenCalledTimes(times);
    });
  });

  it("gives simultaneous repeats of a finished request each its own answer", async () => {
    const { coordinator } = await open();
    await coordinator.run("a", "right", () => 1);
    const calls = ["wrong", "right", "right", "wrong"].map((payload) =>
      coordinator.run("a", payload, never, { wait: false }).catch(({ code }) => code),
    );
    expect(await Promise.all(calls)).toEqual([CONFLICT.code, 1, 1, CONFLICT.code]);
  });

  describe("a note", () => {
    const note = { order: 17, text: "\0\ud800" };

    it("reaches whoever must settle the request, and goes with the settlement", async () => {
      const { coordinator, restart } = await open();
      expect(await caught(coordinator.run("a", {}, timeOut, { note }))).toMatchObject({ ...UNKNOWN, note });
      const next = await restart();
      expect(await next.get("a")).toMatchObject({ state: "UNKNOWN", note });
      expect(await caught(next.run("a", {}, never, { note: "of a repeat" }))).toMatchObject({ note });
      const resolve = (_, context) => ({ result: context.note });
      expect(await next.run("a", {}, never, { resolve })).toEqual(note);
      expect(await next.get("a")).not.toHaveProperty("note");
    });

    it("is stored with the start, outlasts a timeout, and is dropped with a result", async () => {
      const { coordinator } = await open();
      const seen = await coordinator.run("b", {}, async () => (await coordinator.get("b")).note, { note });
      expect(seen).toEqual(note);
      expect(await coordinator.get("b")).not.toHaveProperty("note");
      const { handler } = await timedOut(coordinator, { note });
      expect(await coordinator.get("a")).toMatchObject({ state: "UNKNOWN", note });
      handler.finish();
    });

    it("is refused if it is too large, before anything runs", async () => {
      const { coordinator } = await open();
      await expect(coordinator.run("a", {}, never, { note: "x".repeat(1023) })).rejects.toThrow(
        "note is over",
      );
      expect(await coordinator.get("a")).toBeUndefined();
    });
  });

  it("gives ids and results back exactly, and keeps look-alike ids apart", async () => {
    const { coordinator, restart } = await open();
    const pieces = [..."\0\\0\"'{},$ \n\u0001é😀\uFFFDaA", "\ud800", "\udc00", "d800", "NULL", "\u0301"];
    const text = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 4 });
    const longest = ["\0", "\\"].map((unit) => unit.repeat(1024)).concat("\ud800".repeat(341));
    const controls = fc.string({
      unit: fc.constantFrom(...'\0\u0001\u0002\u001f\\"\u000e\u0013'),
      minLength: 1024,
      maxLength: 1024,
    });
    const samples = [
      ...fc.sample(text, { seed: 1, numRuns: 600 }),
      ...fc.sample(controls, { seed: 1, numRuns: 3 }),
    ];
    const ids = [...new Set([...pieces, "\\0", "\\d800", ...longest, ...samples])];
    const resultOf = (id) => ({ z: id, [id]: 1e21, a: [0.1] });
    await Promise.all(ids.map((id) => coordinator.run(id, {}, () => resultOf(id))));
    const next = await restart();
    const records = await Promise.all(ids.map((id) => next.get(id)));
    expect(records.map(({ id, result }) => JSON.stringify([id, result]))).toEqual(
      ids.map((id) => JSON.stringify([id, resultOf(id)])),
    );
  });
}
