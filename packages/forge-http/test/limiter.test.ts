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

const told = (remaining, resetAt, resource = "core") => ({
  "x-ratelimit-limit": "5000",
  "x-ratelimit-remaining": String(remaining),
  "x-ratelimit-reset": String(resetAt / 1000),
  "x-ratelimit-resource": resource,
});

it.each([
  ["a later window", (now) => told(4999, now + 2 * HOUR)],
  ["a window that has ended", (now) => told(0, now - MINUTE)],
  ["another resource", (now) => told(0, now + 2 * HOUR, "search")],
])("keeps to the real window after an answer from %s", async (_name, headers) => {
  const { client, server, clock } = await setUp({ server: { quota: { token: 20 } } });
  server.inject({ after: 3, headers: headers(clock.now()) });
  const outcomes = await many(40, () => client.get(PATH));
  expect(server.log.requests.map(({ status }) => status)).toEqual(Array(18).fill(200));
  expect(outcomes.at(-1).reason).toMatchObject({ retryInMs: HOUR + 1000 });
});

it("keeps the quotas of queries and of GETs apart", async () => {
  const { client, connect, server, clock } = await setUp({ server: { quota: { token: 4 } } });
  const query = (from) => from.query("/graphql", { query: "{ a }" });
  const answer = { match: "graphql", status: 200, headers: told(0, clock.now() + HOUR, "graphql") };
  server.inject({ ...answer, times: 2 });
  await query(client);
  await expect(query(client)).rejects.toMatchObject({ code: "ERR_RATE_LIMITED" });
  await client.get(PATH);
  expect([client.limiter.quota.remaining, client.limiter.quotaOf("graphql").remaining]).toEqual([3, 0]);

  const other = connect();
  await other.get(PATH);
  expect([other.limiter.exhausted, (await query(other)).status]).toEqual([true, 200]);
});

it.each([
  {
    ratelimit: '"burst";r=90;t=5, "baseline";r=2;t=600',
    "ratelimit-policy": '"burst";q=99;w=9, "baseline";q=2000;w=600',
  },
  { ratelimit: '"baseline"; r=2', "ratelimit-policy": '"baseline"; q=2000; w=600' },
  { "ratelimit-limit": "2000", "ratelimit-remaining": "2", "ratelimit-reset": "600" },
])("waits for a reset that is given in seconds from now: %j", async (headers) => {
  const { client, server, clock } = await setUp({ server: { quota: false }, limiter: { quotaWaitMs: HOUR } });
  const start = clock.now();
  server.inject({ headers });
  await client.get(PATH);
  expect(client.limiter.quota).toEqual({ limit: 2000, remaining: 2, resetAt: start + 10 * MINUTE });
  await client.get(PATH);
  expect(server.log.requests[1].at).toBe(start + 10 * MINUTE + 1000);
});

it("tells of a long pause once, when it begins", () => {
  const said = [];
  const limiter = new Limiter({
    clock: new ForgeClock().freeze(),
    onWarning: ({ message }) => said.push(message),
  });
  for (const ms of [MINUTE, MINUTE]) limiter.pause(ms);
  expect(said).toEqual([expect.stringContaining("wait for 60 s")]);
});
