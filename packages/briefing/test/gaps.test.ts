import { DAY } from "@x/test-forge";
import { expect, test } from "vitest";
import { briefingText } from "../src/index.js";
import { me, newcomer, reviewer, setUp } from "./world.js";

test.each([
  ["github", /check-runs/, 403],
  ["github", /\/status\b/, 403],
  ["gitlab", /pipelines\/\d+/, 403],
])("on %s, checks are unknown and never passed when %s gives %i", async (provider, match, status) => {
  const { project, server, sync, entry, briefing, greenReview } = await setUp(provider);
  const ref = greenReview();
  if (provider === "github") project.setStatus(ref, "legacy", "success");
  project.approve(ref, { by: me });
  server.inject({ match, status, times: Infinity });
  await sync();
  expect(entry(ref)).toMatchObject({
    section: "changed",
    reason: expect.stringMatching(/\(checks unknown\)$/),
  });
  expect(briefing().sources[0].unknown).toEqual(["checks of 1 item unknown"]);
  expect(briefingText(briefing())).toMatch(/^.*checks of 1 item unknown\n/);
  expect(briefing({ sinceMs: project.now() }).headline).toBe("Nothing found so far.");
});

test("a diff that the forge refuses is called unknown, and keeps nothing from being ready", async () => {
  const { project, server, sync, entry, briefing, greenReview } = await setUp("gitlab");
  const ref = greenReview();
  project.approve(ref);
  server.inject({ match: /\/changes/, status: 500, times: Infinity });
  await sync();
  expect(entry(ref)).toMatchObject({
    section: "ready",
    reason: expect.stringMatching(/\(changed files unknown\)$/),
  });
  expect(briefing().sources[0].unknown).toEqual(["changed files of 1 item unknown"]);
});

test("without its reviews, an item is neither unanswered nor in need of one", async () => {
  const { sync, entry, edit, greenReview } = await setUp("github");
  const ref = greenReview({ by: newcomer });
  await sync();
  expect(entry(ref).reasons).toEqual(["unanswered", "needs_review", "opened"]);
  edit(`${ref.dir}/sync-meta.json`, (meta) => ({ ...meta, incomplete: { "reviews.json": "unavailable" } }));
  expect(entry(ref)).toMatchObject({ reasons: ["opened"], reason: "opened (reviews unknown)" });
});

test("a check counts by its latest run, and a status counts as a check", async () => {
  const { project, sync, entry, greenReview, tick } = await setUp("github");
  const [rerun, legacy] = [project.openReview({ by: me }), greenReview({ by: me })];
  for (const result of ["failure", "success"]) {
    project.startChecks(rerun, ["build"]);
    project.finishChecks(rerun, result);
    tick();
  }
  project.setStatus(legacy, "ci/legacy", "failure");
  for (const ref of [rerun, legacy]) project.approve(ref);
  await sync();
  expect(entry(rerun).section).toBe("ready");
  expect(entry(legacy)).toMatchObject({
    section: "blocked",
    reason: "failing: ci/legacy",
    file: `${legacy.dir}/statuses.json`,
  });
});

test("a discussion is in a briefing only while it is my turn there", async () => {
  const { project, sync, briefing, tick } = await setUp("github");
  project.openIssue();
  await sync();
  const before = briefing();
  const [, asked] = [1, 2].map(() => project.discussions.open({ by: newcomer }));
  await sync({ reconcile: true });
  const gist = ({ headline, up_next, sections, charts, bots, sources }) => [
    headline,
    up_next,
    sections,
    charts,
    bots,
    sources[0].open,
  ];
  expect(gist(briefing())).toEqual(gist(before));
  project.discussions.comment(asked, `@${me} do you know?`, { by: reviewer });
  await sync({ reconcile: true });
  expect(briefing().sections.your_turn).toMatchObject([
    { kind: "discussion", reason: `mentioned by ${reviewer}` },
  ]);
  tick(40 * DAY);
  expect(briefing().sections).toMatchObject({ your_turn: [], backlog: [], stale: [] });
});
