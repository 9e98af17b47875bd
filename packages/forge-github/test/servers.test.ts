// Gateways, lacking permissions, and answers that cannot be right.
import { setUp } from "@x/forge-suite";
import { DAY } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { githubLayout, githubNormaliser } from "../src/index.js";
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

  it("keep a draft release from readers and from what is published", async () => {
    const { sync, project, read } = await setUp(adapter, {});
    project.addRelease("v1");
    project.addRelease("v2", { draft: true });
    await sync();
    const rows = read("releases.json");
    expect(rows).toHaveLength(2);
    expect(githubLayout.publishable("releases.json", rows)).toMatchObject([{ tag_name: "v1" }]);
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
