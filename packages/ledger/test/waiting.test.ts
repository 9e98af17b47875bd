import { afterEach, describe, expect, it, vi } from "vitest";
import { caught, IN_PROGRESS, manual, never, reaches, timedOut, timeOut, UNKNOWN } from "./suite/handlers.js";
import { open } from "./support/scratch.js";

afterEach(() => vi.useRealTimers());

async function openTimedOut() {
  const opened = await open();
  return { ...opened, ...(await timedOut(opened.coordinator)) };
}

it("takes a request that was marked as running for one in progress", async () => {
  const { ledger, coordinator } = await open();
  await Promise.all([ledger.accept("a", {}), ledger.markRunning("a")]);
  await expect(coordinator.run("a", {}, never)).rejects.toMatchObject(IN_PROGRESS);
});

describe("a late result", () => {
  it("does not replace the outcome of a later run", async () => {
    const { dir, ledger, coordinator, handler } = await openTimedOut();
    await ledger.reconcile("a", { notExecuted: true });
    await coordinator.run("a", {}, timeOut).catch(() => undefined);
    const before = ledger.get("a");
    handler.finish("late");
    await ledger.close();
    expect((await open(dir)).ledger.get("a")).toEqual(before);
  });

  it("is recorded although the request was declared not executed", async () => {
    const { ledger, handler } = await openTimedOut();
    await ledger.reconcile("a", { notExecuted: true });
    handler.finish(7);
    await reaches(ledger, "SUCCEEDED");
  });

  it("does not go to another request that has taken its forgotten id", async () => {
    const { dir, ledger, handler } = await openTimedOut();
    await ledger.reconcile("a", { error: "Given up" });
    await ledger.forget("a");
    await ledger.accept("a", "another payload");
    handler.finish("late");
    await ledger.close();
    expect((await open(dir)).ledger.get("a").state).toBe("ACCEPTED");
  });
});

describe("close", () => {
  it("records running and overdue handlers, and refuses only new requests meanwhile", async () => {
    const { dir, ledger, coordinator, handler: overdue } = await openTimedOut();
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
