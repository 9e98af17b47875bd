import { getEventListeners } from "node:events";
import { afterEach, expect, it, vi } from "vitest";
import { retry, systemClock } from "../src/index.js";

afterEach(() => vi.useRealTimers());

function instantClock() {
  const slept = [];
  return {
    slept,
    now: () => slept.reduce((sum, ms) => sum + ms, 0),
    sleep: async (ms) => void slept.push(ms),
  };
}

const failUntil = (last, error = new Error("not yet")) =>
  vi.fn((attempt) => {
    if (attempt < last) throw error;
    return attempt;
  });

it("announces each delay, then waits it", async () => {
  const clock = instantClock();
  const error = new Error("busy");
  const notices = [];
  const onRetry = (notice) => notices.push({ ...notice, waits: clock.slept.length });
  expect(await retry(failUntil(3, error), { clock, onRetry })).toBe(3);
  expect(clock.slept).toEqual([1000, 2000]);
  expect(notices).toEqual([
    { error, attempt: 1, delayMs: 1000, waits: 0 },
    { error, attempt: 2, delayMs: 2000, waits: 1 },
  ]);
});

it.each([
  [0, 1],
  [2, 3],
  [undefined, 11],
])("with maxRetries %s makes %i attempts", async (maxRetries, attempts) => {
  const fn = failUntil(Infinity);
  await expect(retry(fn, { maxRetries, clock: instantClock() })).rejects.toThrow("not yet");
  expect(fn).toHaveBeenCalledTimes(attempts);
});

it("has no limit of attempts or time with Infinity", async () => {
  const clock = instantClock();
  expect(await retry(failUntil(1500), { maxRetries: Infinity, clock })).toBe(1500);
  expect(clock.slept.at(-1)).toBe(3_600_000);
});

it.each([new TypeError("fetch failed"), "a string", null])(
  "retries and rethrows %s as it is",
  async (thrown) => {
    const fn = failUntil(Infinity, thrown);
    await expect(retry(fn, { maxRetries: 1, retryAfterMs: () => 5, clock: instantClock() })).rejects.toBe(
      thrown,
    );
    expect(fn).toHaveBeenCalledTimes(2);
  },
);

it("gives up when shouldRetry says so", async () => {
  const fn = failUntil(Infinity);
  const shouldRetry = async (_error, attempt) => attempt < 2;
  await expect(retry(fn, { shouldRetry, clock: instantClock() })).rejects.toThrow("not yet");
  expect(fn).toHaveBeenCalledTimes(2);
});

it("obeys a dictated delay past the cap, and ignores a senseless one", async () => {
  const clock = instantClock();
  const dictated = [60_000, 0, undefined, NaN, -5, Infinity];
  await retry(failUntil(7), { cap: 10, clock, retryAfterMs: () => dictated.shift() });
  expect(clock.slept).toEqual([60_000, 0, 10, 10, 10, 10]);
});

it.each([
  { maxRetries: -1 },
  { maxRetries: NaN },
  { base: NaN },
  { retries: 3 },
  { maxElapsedMs: -1 },
  { unref: 1 },
  { onRetry: 1 },
  { signal: new AbortController() },
  { clock: {} },
])("refuses %o before the first attempt", async (options) => {
  const fn = vi.fn();
  await expect(retry(fn, options)).rejects.toThrow(`"${Object.keys(options)[0]}"`);
  expect(fn).not.toHaveBeenCalled();
});

it("ends a wait on abort, with the signal's reason", async () => {
  const controller = new AbortController();
  const onRetry = () => void setTimeout(() => controller.abort("enough"), 1);
  await expect(retry(failUntil(2), { base: 3e6, signal: controller.signal, onRetry })).rejects.toBe("enough");
});

it("makes no attempt once aborted, but keeps a success that raced the abort", async () => {
  const controller = new AbortController();
  const fn = vi.fn(() => (controller.abort("enough"), "done"));
  expect(await retry(fn, { signal: controller.signal })).toBe("done");
  await expect(retry(fn, { signal: controller.signal })).rejects.toBe("enough");
  expect(fn).toHaveBeenCalledTimes(1);
});

it("leaves no listener on the signal", async () => {
  const { signal } = new AbortController();
  await retry(failUntil(5), { base: 0, signal });
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

it("lets timers run between attempts that have no delay", async () => {
  const options = { base: 0, maxRetries: Infinity, signal: AbortSignal.timeout(10) };
  await expect(retry(failUntil(Infinity), options)).rejects.toMatchObject({ name: "TimeoutError" });
});

it("sleeps past the longest delay of a timer", async () => {
  vi.useFakeTimers();
  const woke = vi.fn();
  void systemClock.sleep(2 ** 32).then(woke);
  await vi.advanceTimersByTimeAsync(2 ** 32 - 1);
  expect(woke).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(woke).toHaveBeenCalled();
});

it("does not retry a programming error, unless shouldRetry asks for it", async () => {
  const bug = new TypeError("x is not a function");
  const [fn, onRetry] = [failUntil(3, bug), vi.fn()];
  await expect(retry(fn, { onRetry, clock: instantClock() })).rejects.toBe(bug);
  expect([fn.mock.calls.length, onRetry.mock.calls.length]).toEqual([1, 0]);
  expect(await retry(fn, { shouldRetry: (error) => error === bug, clock: instantClock() })).toBe(3);
});

it.each([
  [{ maxElapsedMs: 6999 }, [1000, 2000]],
  [{ maxElapsedMs: 7000 }, [1000, 2000, 4000]],
  [{ maxElapsedMs: 0, base: 0 }, []],
  [{ maxElapsedMs: 5000, retryAfterMs: () => 60_000 }, []],
])("with %o gives up rather than wait past the limit", async (options, waits) => {
  const [clock, onRetry] = [instantClock(), vi.fn()];
  await expect(retry(failUntil(Infinity), { ...options, clock, onRetry })).rejects.toThrow("not yet");
  expect(clock.slept).toEqual(waits);
  expect(onRetry).toHaveBeenCalledTimes(waits.length);
});

it("counts the attempts' own time towards maxElapsedMs", async () => {
  const clock = instantClock();
  const slow = vi.fn(() => clock.sleep(600).then(() => Promise.reject(new Error("slow"))));
  await expect(retry(slow, { base: 0, maxElapsedMs: 1000, clock })).rejects.toThrow("slow");
  expect(slow).toHaveBeenCalledTimes(2);
});
