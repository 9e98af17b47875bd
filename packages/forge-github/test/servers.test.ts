// Gateways, lacking permissions, and answers that cannot be right.
import { setUp } from "@x/forge-suite";
import { DAY } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { githubNormaliser } from "../src/index.js";
import { adapter, expectExtras, listener } from "./adapter.js";

describe("behind a gateway", () => {
  it.each([
    ["whose Link names the back end", { backEndUrl: "http://back-end.invalid:8080/api/v3" }, undefined],
    ["that drops Link", {}, { headers: { link: null }, times: Infinity }],
    [
      "that drops Link after the first page",
      {},
      { match: /after=|page=2/, headers: { link: null }, times: Infinity },
    ],
  ])("%s, every list is whole", async (_name, options, fault) => {
    const world = await setUp(adapter, {}, options);
    const { sync, project, server, read } = world;
    const pull = project.openReview({ files: 130 });
    for (let n = 0; n < 230; n++) project.comment(pull, `Comment ${n}`);
    project.labels.push(...Array.from({ length: 130 }, (_, n) => `label-${n}`));
    if (fault) server.inject(fault);
    await sync();
    world.expectMirrored([pull]);
    expect(read("labels.json")).toHaveLength(project.labels.length);

    // The quota ends this run soon after it has listed the items.
    for (let n = 0; n < 204; n++) project.openIssue();
    server.setRemaining(12, server.token);
    await sync();
    expect(read("index.json")).toHaveLength(205);
  });
});

it("asks for ever smaller pages of a list that keeps failing", async () => {
  const { sync, project, server, expectMirrored } = await setUp(adapter, { issues: 12 });
  project.openReview({ files: 12 });
  const isHeavy = ({ url, query }) => /state=open|\/files/.test(url) && Number(query.get("per_page")) > 5;
  server.inject({ match: isHeavy, status: 500, times: Infinity });
  await sync();
  expectMirrored();
});

it("keeps a pull request whose timeline fails, with its comments from their own list", async () => {
  const world = await setUp(adapter, { reviews: 1 });
  const { sync, project, server, meta, expectMirrored } = world;
  const [pull] = project.openItems();
  project.comment(pull);
  const fault = server.inject({ match: "/timeline", status: 500, times: Infinity });
  await sync();
  expectMirrored();
  expect(meta(pull).incomplete).toEqual({ "events.json": "unavailable" });
  fault.remove();
  await sync();
  expectExtras(world, pull);
});

describe("an empty list that a count contradicts", () => {
  it.each([
    ["a token", {}],
    ["no token", { token: undefined }],
  ])("replaces no file of a pull request, with %s", async (_name, login) => {
    const { sync, project, server, snapshot, meta, expectMirrored } = await setUp(adapter, {});
    const pull = project.openReview();
    project.comment(pull);
    project.reviewComment(pull);
    project.review(pull, "changes_requested");
    await sync(login);
    const lists = /\/(issue-comments|review-comments|reviews|commits|files|events)\.json/;
    const kept = snapshot(lists);
    project.push(pull);
    const fault = server.inject({ match: /\/\d+\/\w+\?/, status: 200, body: [], times: Infinity });
    expect((await sync(login)).state).toBe("complete");
    expect(snapshot(lists)).toEqual(kept);
    expect(Object.keys(meta(pull).incomplete)).toHaveLength(6);
    fault.remove();
    await sync(login);
    expectMirrored();
  });

  it("replaces no review comments when one is edited", async () => {
    const { sync, project, server, bundle } = await setUp(adapter, {});
    const pull = project.openReview();
    const id = project.reviewComment(pull, "Before");
    await sync();
    await sync();
    project.editComment(pull, id, "After");
    server.inject({ match: /\/\d+\/comments/, status: 200, body: [], times: Infinity });
    await sync();
    expect(bundle(pull)["review-comments.json"]).toMatchObject([{ body: "Before" }]);
  });
});

describe("labels, milestones and releases", () => {
  it("come after the items in the first sync, and then weekly", async () => {
    const { sync, project, server, read } = await setUp(adapter);
    project.addMilestone("Done", { closed: true });
    await sync();
    const urls = server.log.requests.map(({ url }) => url);
    expect(urls.findIndex((url) => url.includes("/labels"))).toBeGreaterThan(
      urls.findLastIndex((url) => url.includes("/timeline")),
    );
    expect(read("labels.json").map(({ name }) => name)).toEqual(project.labels);
    expect(read("milestones.json")).toMatchObject([{ title: "Done", state: "closed" }]);
    project.addRelease("v1");
    await sync({ afterMs: 6 * DAY });
    expect(read("releases.json")).toEqual([]);
    await sync({ afterMs: DAY });
    expect(read("releases.json")).toMatchObject([{ tag_name: "v1" }]);
  });

  it("keep a draft release from readers", async () => {
    const { sync, project, read } = await setUp(adapter, {});
    project.addRelease("v1");
    project.addRelease("v2", { draft: true });
    await sync();
    const rows = read("releases.json");
    expect(rows).toHaveLength(2);
    expect(githubNormaliser.releases.parse(rows)).toMatchObject([{ tag: "v1", prerelease: false }]);
  });
});

it.each([
  ["/releases", "releases.json", "Contents"],
  ["/pulls/comments", "changed review comments", "Pull requests"],
])("goes on when %s is forbidden, and names the permission once", async (match, path, name) => {
  const { sync, server, status } = await setUp(adapter);
  server.inject({ match, status: 403, times: Infinity });
  const heard = listener();
  for (let run = 0; run < 2; run++) expect((await sync(heard)).state).toBe("complete");
  const reason = `The token lacks the permission "${name}: read".`;
  expect([status().gaps, heard.warnings.length]).toEqual([[{ path, gap: "unavailable", reason }], 1]);
});

it("notes the visibility after storing something, with one conditional request", async () => {
  const { sync, project, server, manifest } = await setUp(adapter);
  const [issue] = project.openItems("issue");
  await sync();
  const looks = () => server.log.matching(/widgets$/).map(({ headers }) => "if-none-match" in headers);
  expect(server.log.matching(/widgets$/).map(({ status }) => status)).toEqual([200, 304]);
  await sync();
  expect([looks(), manifest().visibility]).toEqual([[], "public"]);
  project.options.private = true;
  project.comment(issue);
  await sync();
  expect([looks(), manifest().visibility]).toEqual([[true], "private"]);
});

it("keeps the 1,000 releases that GitHub lists, and the older ones that it had, and asks again only weekly", async () => {
  const { sync, project, server, read, status } = await setUp(adapter, { issues: 1 });
  project.addRelease("first");
  await sync();
  for (let count = 1; count <= 1005; count++) project.addRelease(`v${count}`);
  await sync({ afterMs: 8 * DAY });
  const tags = read("releases.json").map(({ tag_name: tag }) => tag);
  expect([tags.length, tags[0], tags.at(-1)]).toEqual([1001, "v1005", "first"]);
  expect(status().gaps).toEqual([
    { path: "releases.json", gap: "unavailable", reason: "GitHub lists only the newest 1,000 releases." },
  ]);
  await sync({ afterMs: 2 * DAY });
  expect(server.log.matching("/releases")).toEqual([]);
});

it("costs only the threads of the pull requests that trip GraphQL up, and shows them as gaps", async () => {
  const { sync, project, server, status, read } = await setUp(adapter, {});
  const pulls = Array.from({ length: 6 }, () => project.openReview());
  for (const pull of pulls) {
    project.reviewComment(pull);
    project.merge(pull);
  }
  const bad = pulls.slice(-2);
  const ids = bad.map(({ number }) => project.expectedRow("review", number).node_id);
  const body = { data: null, errors: [{ message: "Something went wrong while executing your query." }] };
  const match = (request) =>
    request.body.includes("PullPulse") && ids.some((id) => request.body.includes(id));
  server.inject({ match, status: 200, body, times: Infinity });
  for (let run = 0; run < 2; run++) await sync({ closed: true });
  expect(status().gaps).toEqual(
    bad.map(({ dir }) => ({
      path: `${dir}/threads.json`,
      gap: "unavailable",
      reason: expect.stringContaining("Something went wrong"),
    })),
  );
  for (const { dir } of pulls.slice(0, -2)) expect(read(`${dir}/threads.json`)).toHaveLength(1);
});

it("believes an empty list of reviews when the timeline has none either, as after an account is flagged", async () => {
  const { sync, project, server, read, status } = await setUp(adapter, {});
  const pull = project.openReview();
  project.approve(pull);
  await sync({ token: undefined });
  const timeline = read(`${pull.dir}/events.json`).filter(({ event }) => event !== "reviewed");
  server.inject({ match: /reviews/, status: 200, body: [], times: Infinity });
  server.inject({
    match: /timeline/,
    status: 200,
    body: [...timeline, { event: "locked" }],
    times: Infinity,
  });
  await sync({ token: undefined, reconcile: true });
  expect([read(`${pull.dir}/reviews.json`), status().gaps]).toEqual([[], []]);
});
