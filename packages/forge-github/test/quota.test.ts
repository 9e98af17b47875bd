import { setUp } from "@x/forge-suite";
import { DAY, HOUR, MINUTE, writeRustMirror } from "@x/test-forge";
import { expect, it } from "vitest";
import { adapter } from "./adapter.js";

const anonymous = { token: undefined };
const tiny = { quota: { anonymous: 8 } };

it("lists everything in the first anonymous run, and stops with two requests left", async () => {
  const { sync, server, read, manifest } = await setUp(adapter, { issues: 150, reviews: 20 });
  expect(await sync(anonymous)).toMatchObject({ state: "partial", stopped: { reason: "quota" } });
  expect(server.log.charged).toBe(58);
  expect(read("index.json")).toHaveLength(170);
  expect(new Set(read("index.json").map(({ details }) => details))).toEqual(new Set(["current", "missing"]));
  expect(manifest()).toMatchObject({
    authenticated: false,
    cursor: { next_safe: null },
    rate_limit: { limit: 60, remaining: 2 },
  });

  expect(await sync(anonymous)).toMatchObject({ state: "partial", stopped: { reason: "quota" } });
  expect(server.log.charged).toBe(0);
});

it("makes progress in every window, and finishes", async () => {
  const { sync, expectMirrored } = await setUp(adapter, { issues: 12, reviews: 4 }, tiny);
  let runs = 1;
  while ((await sync({ ...anonymous, afterMs: HOUR })).state !== "complete") expect(++runs).toBeLessThan(20);
  expect(runs).toBeGreaterThan(5);
  expectMirrored();
});

it("finishes an item that takes more than one window's quota", async () => {
  const { sync, project, expectMirrored } = await setUp(adapter, {}, tiny);
  const issue = project.openIssue();
  for (let n = 0; n < 900; n++) project.comment(issue, `Comment ${n}`);
  await sync({ ...anonymous, wait: true });
  expectMirrored();
});

it("finishes a listing that takes more than one window's quota, with what changed meanwhile", async () => {
  const { sync, project, server, read, expectIndex } = await setUp(
    adapter,
    { issues: 420 },
    { quota: { anonymous: 5 } },
  );
  await sync(anonymous);
  expect(read("index.json")).toHaveLength(200);
  const items = project.openItems();
  for (const item of items.filter((_item, at) => at % 40 === 0)) project.close(item);
  project.openIssue();
  server.options.quota = false;
  await sync({ ...anonymous, afterMs: HOUR });
  expectIndex();
});

it("finishes though a wave of listed spam was deleted", async () => {
  const { sync, project, server, expectMirrored } = await setUp(adapter, {});
  await sync(anonymous);
  const spam = Array.from({ length: 30 }, () => project.openIssue());
  server.setRemaining(6);
  await sync(anonymous);
  spam.forEach((item) => project.delete(item));
  let runs = 1;
  while ((await sync({ ...anonymous, afterMs: HOUR })).state !== "complete") expect(++runs).toBeLessThan(6);
  await sync({ reconcile: true });
  expectMirrored();
});

it("is complete when only watched checks run out, and polls each in its turn", async () => {
  const { sync, project, server, bundle } = await setUp(adapter, {}, tiny);
  const pulls = Array.from({ length: 8 }, () => project.openReview());
  pulls.forEach((pull) => project.startChecks(pull));
  await sync();
  project.finishChecks(pulls.at(-1), "success");
  for (let run = 0; run < 4; run++) {
    expect((await sync({ ...anonymous, afterMs: HOUR })).state).toBe("complete");
    expect(server.log.charged).toBe(6);
  }
  expect(bundle(pulls.at(-1))["check-runs.json"][0].conclusion).toBe("success");
});

it("goes on with the Rust tool's unfinished first sync, and fetches each item once", async () => {
  const { sync, project, server, dir, expectMirrored } = await setUp(adapter, { issues: 30 });
  expect((await writeRustMirror(project, dir, { token: null })).state).toBe("partial");
  await sync();
  const timelines = server.log.matching("timeline").map(({ path }) => path);
  expect(timelines).toEqual([...new Set(timelines)]);
  expectMirrored();
});

it("sleeps to the reset with wait, and goes on", async () => {
  const { sync, server, expectMirrored } = await setUp(adapter, { issues: 70 });
  const waits = [];
  await sync({ ...anonymous, wait: true, onEvent: ({ type, ms }) => type === "wait" && waits.push(ms) });
  expect(waits).toEqual([HOUR + 1000]);
  expect(server.log.requests.filter(({ status }) => status !== 200)).toEqual([]);
  expectMirrored();
});

it("is complete when only the reconciliation or the backfill runs out", async () => {
  const { sync, server, status, project, expectMirrored } = await setUp(adapter, { issues: 20, closed: 20 });
  await sync();
  server.setRemaining(12);
  expect(await sync({ ...anonymous, closed: true, reconcile: true })).toMatchObject({
    state: "complete",
    reconciliationInProgress: true,
    backfillInProgress: true,
    stopped: { reason: "quota" },
  });
  expect(status().state).toBe("complete");
  await sync({ ...anonymous, closed: true, wait: true });
  expectMirrored(project.items());
});

it("is partial, not failed, when other tools have spent the quota", async () => {
  const { sync, server } = await setUp(adapter);
  server.setRemaining(0, server.token);
  expect(await sync()).toMatchObject({ state: "partial", stopped: { reason: "quota" } });
  expect(server.log.total).toBe(1);
});

it("stays authenticated for good", async () => {
  const { sync, manifest } = await setUp(adapter);
  const seen = [];
  for (const options of [anonymous, {}, anonymous]) {
    await sync({ ...options, afterMs: DAY });
    seen.push(manifest().authenticated);
  }
  expect(seen).toEqual([false, true, true]);
});

it.each([
  [4, {}],
  [2, { concurrency: 2 }],
])("has %i requests under way at most", async (peak, options) => {
  const { sync, server } = await setUp(adapter, { issues: 10, reviews: 5 }, { latencyMs: 15 });
  await sync(options);
  expect(server.log.peakConcurrency).toBeLessThanOrEqual(peak);
  expect(server.log.connections).toBeLessThanOrEqual(peak);
  expect(server.log.peakConcurrency).toBeGreaterThan(1);
});

it.each([
  [45_000, { retryAfterSeconds: 45 }],
  [MINUTE, { retryAfterSeconds: null, status: 429 }],
])("rests for %i ms after a secondary limit", async (ms, limits) => {
  const secondaryLimits = { requestsPerMinute: 10, ...limits };
  const { sync, server, expectMirrored } = await setUp(adapter, { issues: 12 }, { secondaryLimits });
  await sync({ concurrency: 1 });
  const { requests } = server.log;
  const refused = requests.findIndex(({ status }) => status >= 400);
  expect(requests[refused + 1].at - requests[refused].at).toBeGreaterThanOrEqual(ms);
  expectMirrored();
});
