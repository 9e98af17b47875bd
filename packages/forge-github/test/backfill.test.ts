import { existsSync } from "node:fs";
import { join } from "node:path";
import { setUp } from "@x/forge-suite";
import { HOUR } from "@x/test-forge";
import { expect, it } from "vitest";
import { adapter } from "./adapter.js";

const closed = { closed: true };
const CONVERSATION = { issue: ["comments.json"], review: ["issue-comments.json", "review-comments.json"] };

function expectConversations({ project, read, dir, kindOf }) {
  for (const item of project.items()) {
    const expected = project.expectedBundle(item.kind, item.number);
    const [main] = kindOf(item).files;
    expect(read(`${item.dir}/${main}`).body).toBe(expected[main].body);
    for (const file of CONVERSATION[item.kind])
      expect(existsSync(join(dir, item.dir, file)) ? read(`${item.dir}/${file}`) : []).toEqual(
        expected[file],
      );
  }
}

it("writes every closed item's conversation first, beyond the feeds' limit, and then the rest", async () => {
  const world = await setUp(adapter, { closed: 60 }, { feedLimit: 100, sinceExclusive: true });
  const { sync, server, project, status } = world;
  server.setRemaining(20, server.token);
  expect(await sync(closed)).toMatchObject({ state: "complete", backfillInProgress: true });
  expect(server.log.matching("/issues/comments").length).toBeGreaterThan(2);
  expectConversations(world);
  expect(status({ deep: true })).toMatchObject({ state: "complete", problems: [], gaps: [] });

  await sync({ ...closed, afterMs: HOUR });
  expect(server.log.matching(/\/issues\/comments|\/issues\/\d+$/)).toEqual([]);
  world.expectMirrored(project.items());
});

it("reads on through comments that all share one second", async () => {
  const world = await setUp(adapter, {});
  const issues = [1, 2, 3].map(() => world.project.openIssue());
  for (let n = 0; n < 210; n++) world.project.comment(issues[n % 3], `Comment ${n}`);
  issues.forEach((issue) => world.project.close(issue));
  world.server.setRemaining(16, world.server.token);
  await world.sync(closed);
  expectConversations(world);
});

it("does without a feed that fails", async () => {
  const { sync, server, project, status, expectMirrored } = await setUp(
    adapter,
    { closed: 8 },
    { quota: { token: 60 } },
  );
  const fault = server.inject({ match: "/issues/comments", status: 502, times: Infinity });
  await sync({ ...closed, wait: true });
  expect([fault.hits > 0, status().gaps]).toEqual([true, []]);
  expectMirrored(project.items());
});

it("reads no feed for a few items that this run will fetch anyway", async () => {
  const { sync, server } = await setUp(adapter, { closed: 4 });
  await sync(closed);
  expect(server.log.matching(/state=closed|direction=asc/)).toHaveLength(1);
});

it("refetches no closed item for a new field in GitHub's rows, and updates the open ones", async () => {
  const { sync, server, project, requestsFor, expectMirrored } = await setUp(adapter, {
    issues: 2,
    closed: 6,
  });
  await sync(closed);
  server.options.newIssueFields = { type: null, sub_issues_summary: { total: 0 } };
  await sync({ ...closed, reconcile: true });
  const shut = project.items().filter(({ state }) => state !== "open");
  expect(shut.flatMap((item) => server.log.matching(requestsFor(item)))).toEqual([]);
  expectMirrored();
});

it("reads no repository-wide comments on a server without a quota", async () => {
  const { sync, server, project, expectMirrored } = await setUp(adapter, { closed: 110 }, { quota: false });
  await sync({ closed: true });
  expectMirrored(project.items());
  expect(server.log.matching(/\/issues\/comments\?/)).toEqual([]);
  expect(server.log.matching(/\/issues\?.*state=closed/)).toHaveLength(2);
});
