import { ForgeClock, HOUR, MINUTE } from "@x/test-forge";
import { expect, it } from "vitest";
import { Limiter } from "../src/index.js";
import { PATH, setUp } from "./server.js";

const many = (count, request) => Promise.allSettled(Array.from({ length: count }, request));

it("sends the first request alone, and then as many as allowed", async () => {
  const { client, server } = await setUp({ server: { latencyMs: 20 }, limiter: { concurrency: 3 } });
  const inFlight = [];
  server.beforeRequest = () => void inFlight.push(server.log.inFlight);
  await many(30, () => client.get(PATH));
  expect(inFlight.slice(0, 2)).toEqual([1, 1]);
  expect(Math.max(...inFlight)).toBe(3);
});

it("leaves two requests of the quota, counting those in flight", async () => {
  const { client, server } = await setUp({ server: { quota: { token: 20 } }, limiter: { concurrency: 8 } });
  const outcomes = await many(40, () => client.get(PATH));
  expect(server.log.charged).toBe(18);
  expect(outcomes.at(-1).reason).toMatchObject({ code: "ERR_RATE_LIMITED", retryInMs: HOUR + 1000 });
});

it("hands a spent quota to a later client of the same credential only", async () => {
  const { client, connect, server, clock } = await setUp({ server: { quota: { token: 3 } } });
  const memory = new Map();
  await client.get(PATH);
  client.remember(memory);
  expect(JSON.stringify([...memory])).not.toContain(server.token);
  const later = (options) => {
    const next = connect(options);
    next.recall(memory);
    return next.get(PATH);
  };
  await expect(later()).rejects.toMatchObject({ code: "ERR_RATE_LIMITED" });
  expect(server.log.total).toBe(1);
  expect((await later({ token: undefined })).status).toBe(200);
  clock.advance(HOUR + 1000);
  expect((await later()).status).toBe(200);
});

it.each([
  [7000, { "retry-after": "7" }],
  [30_000, { "retry-after": "Mon, 02 Mar 2026 09:00:30 GMT" }],
  [MINUTE, {}],
])("holds every request back for %i ms after %j", async (ms, headers) => {
  const { client, server } = await setUp();
  server.inject({ status: 429, headers });
  await many(4, () => client.get(PATH));
  const [first, ...rest] = server.log.requests.map(({ at }) => at);
  expect(rest.map((at) => at - first)).toEqual([ms, ms, ms, ms]);
});

it("slows down after a pause", async () => {
  const { client, server } = await setUp({ server: { latencyMs: 10 } });
  server.inject({ status: 403, body: { message: "You have exceeded a secondary rate limit." } });
  await many(20, () => client.get(PATH));
  expect(server.log.peakConcurrency).toBe(2);
});

it.each([
  ["requests", 10, 900],
  ["response time", 500, 180],
])("bursts, but keeps every minute within its %s", async (_name, responseMs, most) => {
  const clock = new ForgeClock().freeze(0);
  const limiter = new Limiter({ clock, concurrency: 4, pacing: { requests: 900, responseMs: 90_000 } });
  // Waits end in the order of their ends, so that several can be under way.
  const sleepers = [];
  clock.sleep = (ms) => new Promise((wake) => sleepers.push({ end: clock.now() + ms, wake }));
  const starts = [];
  const send = async () => {
    starts.push(clock.now());
    await clock.sleep(responseMs);
    return { status: 200, headers: {}, body: Buffer.alloc(0) };
  };
  let done = false;
  void many(2.5 * most, () => limiter.run(send)).then(() => (done = true));
  while ((await new Promise(setImmediate), !done)) {
    const { end, wake } = sleepers.sort((a, b) => b.end - a.end).pop();
    clock.freeze(Math.max(end, clock.now()));
    wake();
  }
  const inMinute = starts.map((start) => starts.filter((at) => at >= start && at <= start + MINUTE).length);
  expect(Math.max(...inMinute)).toBeLessThanOrEqual(most);
  expect(starts.filter((at) => at < MINUTE / 2).length).toBeGreaterThan(0.9 * most);
});

it.each([0, 101, 1.5, NaN])("refuses a concurrency of %d", (concurrency) => {
  expect(() => new Limiter({ concurrency })).toThrow(/^concurrency must be/);
});
