import { existsSync } from "node:fs";
import { join } from "node:path";
import { httpsTransport } from "@x/forge-http";
import { expect, it } from "vitest";
import { before, BUNDLES, setUp } from "./world.js";

const DETAIL = /\/(issues|pulls|merge_requests)\/\d/;

export function faults(adapter) {
  it.each([
    ["a reset", { network: "reset" }],
    ["a cut body", { network: "cut" }],
    ["an HTML 502", { status: 502, body: "<html>Bad gateway</html>" }],
    ["half a JSON document", { body: '[{"id": 1' }],
    ["a plain-text 429", { status: 429, headers: { "retry-after": "30" }, body: "Retry later" }],
  ])("retries %s", async (_name, fault) => {
    const { sync, server, expectMirrored } = await setUp(adapter);
    const injected = [/\/issues\?/, DETAIL].map((match) => server.inject({ ...fault, match, times: 2 }));
    await sync();
    expect(injected.map(({ hits }) => hits)).toEqual([2, 2]);
    expectMirrored();
  });

  it.each(["hang", "stall"])("retries a response that times out (%s)", async (network) => {
    const { sync, server, expectMirrored } = await setUp(adapter, { issues: 1 });
    const fault = server.inject({ network, match: DETAIL });
    await sync({ transport: httpsTransport({ ca: server.ca, timeoutMs: 1000 }) });
    expect(fault.hits).toBe(1);
    expectMirrored();
  });

  it("asks for smaller pages when large ones always arrive cut", async () => {
    const { sync, server, status, expectMirrored } = await setUp(adapter, { issues: 7, reviews: 1 });
    const match = ({ query }) => Number(query.get("per_page") ?? query.get("limit")) > 10;
    server.inject({ match, network: "cut", times: Infinity });
    await sync();
    expectMirrored();
    expect(status().gaps).toEqual([]);
  });

  it("finishes the other items when one fails, names it, and owes it", async () => {
    const { sync, project, server, requestsFor, manifest, bundle, read, expectBundle, expectMirrored } =
      await setUp(adapter);
    await sync();
    const { cursor, last_complete_at } = manifest();
    const [bad, ...others] = [...project.openItems("issue"), ...project.openItems("review")];
    const kept = bundle(bad);
    [bad, ...others].forEach((item) => project.comment(item, "New"));
    const fault = server.inject({ match: requestsFor(bad), status: 500, times: Infinity });
    await expect(sync()).rejects.toMatchObject({
      code: "ERR_ITEMS_FAILED",
      message: expect.stringContaining(bad.dir),
    });
    others.forEach(expectBundle);
    expect(bundle(bad)).toEqual(kept);
    expect(manifest()).toMatchObject({
      state: "failed",
      last_complete_at,
      owed: [bad.dir],
      caught_up: true,
    });
    expect(Date.parse(manifest().cursor.next_safe)).toBeGreaterThan(Date.parse(cursor.next_safe));
    expect(read("index.json").filter(({ details }) => details !== "current")).toMatchObject([
      { number: bad.number, details: "stale" },
    ]);

    fault.remove();
    await sync();
    expectMirrored();
    expect(others.flatMap((item) => server.log.matching(requestsFor(item)))).toEqual([]);
  });

  it("keeps the failure to one clean line of 300 characters", async () => {
    const { sync, server, manifest } = await setUp(adapter);
    const body = `{"message": "\u001b[2J\n\u202e${"x".repeat(900)}"}`;
    server.inject({ match: DETAIL, status: 400, body, times: Infinity });
    await expect(sync()).rejects.toThrow(/400/);
    expect(manifest().failure).toMatch(/^[^\p{Cc}\u202e]{100,300}$/u);
  });

  it.each([
    ["no list", { message: "Sign in" }],
    [
      "a row whose number is a path",
      [{ id: 1, number: "../..", iid: "../..", updated_at: "2026-03-02T09:00:00Z" }],
    ],
  ])("refuses a listing that is %s, and loses nothing", async (_name, body) => {
    const { sync, server, snapshot } = await setUp(adapter);
    await sync();
    const kept = snapshot(/^(index|open-|[a-z-]+\/)/);
    server.inject({ match: /\/issues\?/, status: 200, body, times: Infinity });
    await expect(sync()).rejects.toMatchObject({ code: "ERR_BAD_RESPONSE" });
    expect(snapshot(/^(index|open-|[a-z-]+\/)/)).toEqual(kept);
  });

  it("refuses a response that nests too deep", async () => {
    const { sync, server } = await setUp(adapter, { issues: 1 });
    server.inject({ match: DETAIL, body: "[".repeat(1e6) + "]".repeat(1e6), times: Infinity });
    await expect(sync()).rejects.toThrow(/nests deeper than the limit of 100/);
  });

  it.each([
    ["listing", /\/issues\?/],
    ["collection", adapter.pagesTimelineBlindly ? /\/reviews\?/ : /\/(timeline|discussions)/],
  ])("refuses a %s whose pages never end", async (_name, match) => {
    const { sync, server, status } = await setUp(
      adapter,
      adapter.pagesTimelineBlindly ? { reviews: 1 } : { issues: 1 },
    );
    const fault = { match, headers: { "x-next-page": "2" }, times: Infinity };
    server.inject(fault);
    server.beforeRequest = ({ url }) => {
      if (match.test(url)) fault.headers.link = `<${server.origin}${url}>; rel="next"`;
    };
    const reason = await sync().then(
      () => status().gaps[0]?.reason,
      ({ message }) => message,
    );
    expect(reason).toMatch(/go round in a loop/);
    expect(server.log.total).toBeLessThan(250);
  });

  it.each([
    ["first run", false],
    ["reconciliation", true],
  ])("fetches no finished bundle again after an interrupted %s", async (_name, reconcile) => {
    const { sync, project, server, dir, snapshot, requestsFor, expectMirrored, manifest, meta } = await setUp(
      adapter,
      { issues: 30, reviews: 4 },
    );
    // With no pulse to spare them, the pass has requests left to make.
    server.inject({ match: "/graphql", status: 404, times: Infinity });
    if (reconcile) await sync();
    const stop = new AbortController();
    const done = new Set();
    const onEvent = ({ type, path }) => type === "item" && done.add(path).size === 6 && stop.abort();
    const report = await sync({ signal: stop.signal, onEvent, reconcile, concurrency: 1 });
    expect(report).toMatchObject({
      state: reconcile ? "complete" : "partial",
      stopped: { reason: "aborted" },
    });
    expect(manifest().reconciliation_in_progress).toBe(reconcile);
    const finished = project.items().filter((item) => done.has(item.dir));
    expect(finished.every((item) => existsSync(join(dir, item.dir, "sync-meta.json")))).toBe(true);
    // Which items finish first depends on the disk. A review is rightly asked for again if its checks still run,
    // or if it lacks the threads that only GraphQL gives.
    const unwatched = finished.filter((item) => !meta(item).watch && !meta(item).gaps);
    expect(unwatched.length).toBeGreaterThan(1);
    const kept = snapshot(BUNDLES);

    await sync();
    expectMirrored();
    expect(server.log.matching(DETAIL).length).toBeGreaterThan(10);
    expect(unwatched.flatMap((item) => server.log.matching(requestsFor(item)))).toEqual([]);
    expect(snapshot(BUNDLES)).toMatchObject(kept);
    expect(manifest().reconciliation_in_progress).toBe(false);
  });

  it("goes on with a backfill where it stopped, and retries the item that failed", async () => {
    const { sync, project, server, requestsFor, expectMirrored } = await setUp(adapter, {
      issues: 1,
      closed: 12,
    });
    const [bad, ...others] = project.items().filter(({ state }) => state !== "open");
    project.comment(bad);
    const fault = server.inject({ match: requestsFor(bad), status: 500, times: Infinity });
    await expect(sync({ closed: true })).rejects.toThrow(bad.dir);
    fault.remove();
    await sync({ closed: true });
    expectMirrored(project.items());
    expect(others.flatMap((item) => server.log.matching(requestsFor(item)))).toEqual([]);
  });

  it("stops at once when the token is revoked", async () => {
    const { sync, server } = await setUp(adapter, { issues: 40 });
    before(server, DETAIL, () => server.revokeToken(server.token));
    await expect(sync({ concurrency: 1 })).rejects.toMatchObject({ code: "ERR_NO_ACCESS" });
    // The items under way finish their requests, and one more for the project shows that the token is at fault.
    expect(server.log.total).toBeLessThanOrEqual(30);
  });
}
