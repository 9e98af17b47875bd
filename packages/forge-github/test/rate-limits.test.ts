// Each rule of GitHub's pages on rate limits, for REST and for GraphQL. The test forge itself refuses a query
// that could give too many nodes.
import { httpsTransport } from "@x/forge-http";
import { setUp } from "@x/forge-suite";
import { HOUR, MINUTE } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { GitHubAccount } from "../src/index.js";
import { adapter } from "./adapter.js";

const SECONDARY = "You have exceeded a secondary rate limit.";
const ASK = {
  REST: (client) => client.get("repos/acme/widgets"),
  GraphQL: (client) => client.query("graphql", { query: "{ __typename }" }),
};

async function connected(serverOptions, accountOptions) {
  const world = await setUp(adapter, {}, serverOptions);
  const { server, clock } = world;
  const transport = httpsTransport({ ca: server.ca });
  const connect = () =>
    new GitHubAccount({
      apiUrl: server.apiUrl,
      token: server.token,
      transport,
      clock,
      ...accountOptions,
    }).client();
  const pauses = () =>
    server.log.requests.slice(1).map(({ at }, index) => at - server.log.requests[index].at);
  const quota = (limit, remaining, inMs = HOUR) => ({
    "x-ratelimit-limit": String(limit),
    "x-ratelimit-remaining": String(remaining),
    "x-ratelimit-reset": String((clock.now() + inMs) / 1000),
  });
  return { ...world, connect, client: connect(), pauses, quota };
}

describe.each([
  ["REST", 403],
  ["REST", 429],
  ["GraphQL", 403],
  ["GraphQL", 200],
])("%s that refuses with %i", (api, status) => {
  const ask = ASK[api];
  const other = ASK[api === "REST" ? "GraphQL" : "REST"];
  const saying = (message) => ({ status, body: status === 200 ? { errors: [{ message }] } : { message } });

  it("is not asked before the reset of a spent quota, also by a later process, while the other API goes on", async () => {
    const { server, client, connect, quota, clock } = await connected();
    server.inject({ ...saying("API rate limit exceeded."), headers: quota(5000, 0) });
    await ask(client).catch(() => undefined);
    const memory = new Map();
    client.remember(memory);
    const later = connect();
    later.recall(memory);
    for (const each of [client, later])
      await expect(ask(each)).rejects.toMatchObject({ code: "ERR_RATE_LIMITED" });
    expect([server.log.total, (await other(later)).status]).toEqual([1, 200]);
    clock.advance(HOUR + 1000);
    expect((await ask(later)).status).toBe(200);
  });

  it("is not asked before retry-after has passed, even if the quota is back sooner", async () => {
    const { server, client, pauses, quota } = await connected();
    server.inject({ ...saying("Slow down."), headers: { "retry-after": "90", ...quota(5000, 0, 10_000) } });
    await ask(client);
    expect(pauses()).toEqual([90_000]);
  });

  it("is left alone for a minute, then twice as long each time, and at last given up", async () => {
    const { server, client, pauses } = await connected();
    server.inject({ ...saying(SECONDARY), times: Infinity });
    await expect(ask(client)).rejects.toMatchObject({ code: "ERR_RATE_LIMITED", retryInMs: 8 * MINUTE });
    expect(pauses()).toEqual([MINUTE, 2 * MINUTE, 4 * MINUTE]);
  });

  it("makes the pauses grow also when each falls on another request, and short again after a success", async () => {
    const { server, client, pauses } = await connected({}, { concurrency: 1 });
    server.inject({ ...saying(SECONDARY), times: 3 });
    await Promise.all([ask(client), ask(client), ask(client)]);
    server.inject(saying(SECONDARY));
    await ask(client);
    expect(pauses().filter(Boolean)).toEqual([MINUTE, 2 * MINUTE, 4 * MINUTE, MINUTE]);
  });

  it("holds the other API back too at a secondary limit, even with its own quota spent", async () => {
    const { server, client, pauses, quota } = await connected();
    server.inject({ ...saying(SECONDARY), headers: { "retry-after": "30", ...quota(5000, 0) } });
    await expect(ask(client)).rejects.toMatchObject({ code: "ERR_RATE_LIMITED" });
    await other(client);
    expect(pauses()).toEqual([30_000]);
  });
});

it("takes no text in the data for a secondary limit", async () => {
  const { server, client } = await connected();
  server.inject({ body: { data: { body: SECONDARY }, errors: [{ message: "Not found" }] } });
  await ASK.GraphQL(client);
  expect(server.log.total).toBe(1);
});

it("obeys retry-after on a 503 too", async () => {
  const { server, client, pauses } = await connected();
  server.inject({ status: 503, headers: { "retry-after": "45" } });
  await ASK.REST(client);
  expect(pauses()[0]).toBeGreaterThanOrEqual(45_000);
});

it("obeys a secondary limit on /rate_limit, which costs no quota", async () => {
  const { server, client, pauses } = await connected();
  server.inject({ status: 403, body: { message: SECONDARY } });
  await client.askTime("rate_limit");
  await ASK.REST(client);
  expect(pauses()).toEqual([MINUTE]);
});

it("counts both APIs against one number of requests at once, which is at most 100", async () => {
  const { server, client } = await connected({ latencyMs: 20 });
  await Promise.all(Array.from({ length: 10 }, () => [ASK.REST(client), ASK.GraphQL(client)]).flat());
  expect(server.log.peakConcurrency).toBeLessThanOrEqual(4);
  expect(() => new GitHubAccount({ concurrency: 101 })).toThrow("from 1 to 100");
});

it.each([
  ["900 requests", "REST", 0, 1000, 900],
  ["900 of the 2,000 points", "GraphQL", 0, 1000, 900],
  ["90 s of the server's time", "REST", 3000, 100, 30],
  ["60 s of the server's time", "GraphQL", 3000, 100, 20],
])("takes at most %s in a minute for %s", async (_rule, api, costMs, count, most) => {
  // Time moves only when everything waits, so that the requests overlap as they would on a slow server.
  let now = 0;
  const sleepers = new Set();
  const sleep = (ms, signal) =>
    new Promise((wake) => {
      const sleeper = { until: now + ms, wake };
      sleepers.add(sleeper);
      signal?.addEventListener("abort", () => sleepers.delete(sleeper));
    });
  const starts = [];
  async function transport() {
    starts.push(now);
    await sleep(costMs);
    return { status: 200, headers: {}, body: Buffer.from("{}") };
  }
  const account = new GitHubAccount({
    apiUrl: "https://localhost",
    transport,
    clock: { now: () => now, sleep },
  });
  const client = account.client();
  let left = count;
  for (let made = 0; made < count; made++) void ASK[api](client).then(() => left--);
  while (left > 0) {
    await new Promise(setImmediate);
    const [next] = [...sleepers].sort((a, b) => a.until - b.until);
    sleepers.delete(next);
    now = next?.until ?? now;
    next?.wake();
  }
  const busiest = Math.max(
    ...starts.map((from) => starts.filter((at) => at >= from && at < from + MINUTE).length),
  );
  expect(busiest).toBeLessThanOrEqual(most);
  expect(busiest).toBeGreaterThan(most * 0.7);
});

it("ends a sync whole although GraphQL meets a secondary limit inside a 200", async () => {
  const secondaryLimits = { requestsPerMinute: 1, retryAfterSeconds: null, queriesGet200: true };
  const { sync, server, expectMirrored, status } = await setUp(
    adapter,
    { issues: 1, reviews: 1 },
    { secondaryLimits },
  );
  await sync({ concurrency: 1 });
  expectMirrored();
  const [refused, again] = server.log.matching("/graphql");
  expect([again.body, again.at - refused.at, status().gaps]).toEqual([refused.body, MINUTE, []]);
});

describe("the quota of those without a login", () => {
  it.each([
    ["a 401, as the first answer", { status: 401 }, 0],
    ["a 401", { status: 401 }, 1],
    ["a 404, as the first answer", { status: 404 }, 0],
    ["a 502", { status: 502 }, 1],
    [
      "a 403 that says it is spent",
      { status: 403, body: { message: "API rate limit exceeded for 127.0.0.1." } },
      1,
    ],
    ["a 200", {}, 1],
  ])("is neither obeyed nor saved when it comes with %s", async (_name, fault, after) => {
    const { server, client, quota } = await connected();
    server.inject({ ...fault, after, headers: quota(60, 0) });
    for (let made = 0; made < 2; made++) await ASK.REST(client).catch(() => undefined);
    await ASK.REST(client);
    expect([client.limiter.quota.limit, client.limiter.save().quota]).toEqual([5000, undefined]);
  });

  it("does not stop a sync or the next one", async () => {
    const { server, project, sync, quota, expectMirrored } = await connected();
    project.seed({ issues: 3 });
    server.inject({ status: 401, after: 2, headers: quota(60, 1) });
    expect([(await sync()).state, (await sync()).state]).toEqual(["complete", "complete"]);
    expectMirrored();
  });
});
