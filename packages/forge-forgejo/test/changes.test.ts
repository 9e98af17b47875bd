import { httpsTransport } from "@x/forge-http";
import { setUp } from "@x/forge-suite";
import { readEarlier } from "@x/mirror";
import { DAY, HOUR, MINUTE, people } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { ForgejoAccount } from "../src/index.js";
import { adapter, giteaAdapter } from "./adapter.js";

describe.each([
  ["Forgejo", adapter],
  ["Gitea", giteaAdapter],
])("on %s", (_name, flavour) => {
  it("finds an edited comment in the next run, on an open or a closed item", async () => {
    const { sync, project, expectMirrored } = await setUp(flavour, {});
    const items = [project.openIssue(), project.openReview(), project.openIssue(), project.openReview()];
    const comments = items.map((item) => project.comment(item, "Before"));
    items.slice(2).forEach((item) => project.close(item));
    await sync({ afterMs: DAY });
    items.forEach((item, at) => project.editComment(item, comments[at], "After"));
    expect((await sync()).itemsChanged).toBe(4);
    expectMirrored(items);
  });

  it("finds deleted comments in the weekly pass, also where the count stays the same", async () => {
    const { sync, project, dir, kindOf, expectMirrored } = await setUp(flavour, {});
    const items = [project.openIssue(), project.openIssue(), project.openReview()];
    const comments = items.map((item) => project.comment(item, "Soon deleted"));
    project.approve(items[2]);
    items.slice(1).forEach((item) => project.close(item));
    await sync({ afterMs: DAY });
    items.forEach((item, at) => project.deleteComment(item, comments[at]));
    expect(project.expectedRow("review", items[2].number).comments).toBe(1);
    await sync({ afterMs: 7 * DAY });
    expectMirrored(items);
    for (const item of items)
      expect(readEarlier(dir, { ...item, kind: kindOf(item) })).toMatchObject([{ text: "Soon deleted" }]);
  });

  it("finds edited code comments and resolved threads by a pass, on a merged pull request too", async () => {
    const { sync, project, expectMirrored } = await setUp(flavour, {});
    const pulls = [project.openReview(), project.openReview()];
    const remarks = pulls.map((pull) => project.reviewComment(pull, "Before"));
    project.merge(pulls[1]);
    await sync({ afterMs: DAY });
    pulls.forEach((pull, at) => {
      project.editComment(pull, remarks[at], "After");
      project.resolveThread(pull, remarks[at]);
    });
    await sync({ reconcile: true });
    expectMirrored(pulls);
  });

  it("does not take a deleted comment for a contradiction, though the listed row still counts it", async () => {
    const { sync, project, server, status, expectBundle } = await setUp(flavour, {});
    const issue = project.openIssue();
    const comment = project.comment(issue);
    server.beforeRequest = ({ url }) => {
      if (!url.includes("timeline")) return;
      server.beforeRequest = undefined;
      project.deleteComment(issue, comment);
    };
    await sync();
    expectBundle(issue);
    expect(status().gaps).toEqual([]);
  });

  it("reads a timeline past pages that hold only code comments or hidden references", async () => {
    const { sync, project, expectMirrored } = await setUp(flavour, {});
    const [pull, issue, sparse] = [project.openReview(), project.openIssue(), project.openIssue()];
    const first = project.reviewComment(pull);
    for (let n = 0; n < 100; n++) project.reviewComment(pull, "A reply", { replyTo: first });
    project.label(pull, "late");
    project.hiddenReferences(issue, 100);
    project.comment(issue, "Late");
    project.label(sparse, "early");
    project.hiddenReferences(sparse, 50);
    project.label(sparse, "late");
    project.comment(sparse, "Late");
    await sync();
    expectMirrored();
  });

  it("never stores a pending review, and reads on past the places of other people's", async () => {
    const { sync, project, everything, expectMirrored } = await setUp(flavour, {});
    const pull = project.openReview();
    project.startReview(pull, 2, { by: people.maintainer });
    for (let n = 0; n < 50; n++) project.startReview(pull, 0, { by: `sample-user-${n}` });
    project.approve(pull);
    await sync();
    expectMirrored();
    expect(everything()).not.toMatch(/PENDING|Not submitted/);
  });

  it.each([
    ["drops the paging headers", { match: /./, headers: { link: null, "x-total-count": null } }],
    ["hides the server's page limit", { match: "/settings/api", status: 404 }],
  ])("misses nothing behind a gateway that %s", async (_what, fault) => {
    const { sync, project, server, expectMirrored } = await setUp(flavour, { issues: 47 });
    const pull = project.openReview({ commits: 60, files: 60 });
    project.startChecks(
      pull,
      Array.from({ length: 60 }, (_, at) => `job ${at}`),
    );
    server.inject({ ...fault, times: Infinity });
    await sync();
    expectMirrored();
  });
});

it("looks again at a pull request that was not mergeable just after a push", async () => {
  const { sync, project, expectMirrored } = await setUp(adapter, {});
  const pull = project.openReview();
  project.setMergeable(pull, null);
  await sync({ afterMs: MINUTE });
  project.setMergeable(pull, true);
  await sync({ afterMs: HOUR });
  expectMirrored();
});

it("rewrites nothing when only stars, followers or downloads have changed", async () => {
  const { sync, project } = await setUp(adapter);
  project.attach(project.openItems()[0], "log.txt", "text");
  await sync();
  project.popularity++;
  expect((await sync({ reconcile: true })).itemsChanged).toBe(0);
});

it("mirrors the pull requests of a repository whose issues are on another tracker", async () => {
  const { sync, project, manifest, expectMirrored } = await setUp(adapter, { reviews: 2 });
  project.disable("issues");
  project.hasExternalTracker = true;
  await sync();
  expectMirrored();
  expect(manifest().unsupported_resources).toEqual(["issues"]);
  project.disable("reviews");
  expect(await sync()).toMatchObject({ state: "complete", counts: { open_reviews: 0 } });
});

it("shows a row that the server could not load as a gap, and finds its item in the next run", async () => {
  const { sync, project, server, manifest, expectMirrored } = await setUp(adapter, { issues: 1 });
  await sync();
  project.openIssue();
  project.comment(project.openItems()[0]);
  const body = [{ id: 0, number: 0 }, project.expectedRow("issue", 1)];
  server.inject({ match: "state=all&since", status: 200, body });
  await sync();
  expect(Object.keys(manifest().gaps)).toEqual(["a row of changed items"]);
  await sync();
  expectMirrored();
  expect(manifest().gaps).toBeUndefined();
});

it("goes on past a row that the server could not load", async () => {
  const { sync, project, server, read } = await setUp(adapter, { issues: 1 });
  const body = [{ id: 0, number: 0 }, project.expectedRow("issue", 1)];
  server.inject({ match: "state=open", status: 200, body });
  await sync();
  expect(read("index.json")).toMatchObject([{ number: 1, details: "current" }]);
});

it("keeps the labels, the closed milestones too, and the releases", async () => {
  const { sync, project, read } = await setUp(adapter, {});
  project.addMilestone("Past", { closed: true });
  project.addRelease("v1");
  project.addRelease("v2", { draft: true });
  await sync();
  expect(read("labels.json").map(({ name }) => name)).toEqual(project.labels);
  expect(read("milestones.json")).toMatchObject([{ title: "Past" }]);
  expect(read("releases.json")).toHaveLength(2);
});

it("lists every item on a server whose pages hold two rows", async () => {
  const { sync, project, expectMirrored } = await setUp(adapter, {}, { maxItems: 2 });
  for (let n = 0; n < 7; n++) project.openIssue();
  await sync({ afterMs: DAY });
  expectMirrored();
});

it("keeps a pull request's comments when they and its timeline come back empty, and reviews could explain the count", async () => {
  const { sync, project, server, read, meta } = await setUp(adapter, {});
  const pull = project.openReview();
  project.comment(pull, "Still there");
  project.approve(pull);
  await sync();
  server.inject({ match: /issues\/\d+\/(comments|timeline)/, status: 200, body: [], times: Infinity });
  await sync({ reconcile: true });
  expect(read(`${pull.dir}/issue-comments.json`)).toMatchObject([{ body: "Still there" }]);
  expect(meta(pull).incomplete).toEqual({
    "issue-comments.json": "unavailable",
    "events.json": "unavailable",
  });
});

it("believes an empty timeline once its only label is deleted, which takes the label's events along", async () => {
  const { sync, project, server, status } = await setUp(adapter, {});
  const issue = project.openIssue({ labels: ["bug"] });
  await sync();
  project.unlabel(issue, "bug");
  server.inject({ match: "/timeline", status: 200, body: "null", times: Infinity });
  await sync();
  expect(status().gaps).toEqual([]);
});

it("keeps a diff that comes back empty although files are changed", async () => {
  const { sync, project, server, read, meta } = await setUp(adapter, {});
  const pull = project.openReview();
  await sync();
  project.push(pull);
  server.inject({ match: ".diff", status: 200, body: "" });
  await sync();
  expect(read(`${pull.dir}/diff.json`).diff).toMatch(/^diff --git/);
  expect(meta(pull).incomplete).toEqual({ "diff.json": "unavailable" });
});

it("marks a deleted open issue in the next run, and lists only once for a count that is wrong", async () => {
  const { sync, project, server, meta, expectMirrored } = await setUp(adapter, { issues: 3 });
  await sync();
  const [issue] = project.openItems();
  project.delete(issue);
  await sync();
  expect(meta(issue).gone.reason).toBe("deleted");
  expectMirrored();

  const { data } = await new ForgejoAccount(server.hostname, {
    apiUrl: server.apiUrl,
    transport: httpsTransport({ ca: server.ca }),
  })
    .client()
    .get("repos/acme/widgets");
  server.inject({ match: /widgets$/, body: { ...data, open_issues_count: 0 }, times: Infinity });
  const listings = [];
  for (let run = 0; run < 2; run++)
    listings.push(await sync().then(() => server.log.matching("state=open").length));
  expect(listings).toEqual([1, 0]);
});

it("takes another order of the requested reviewers for no change", async () => {
  const { sync, project, server, snapshot } = await setUp(adapter, {});
  const review = project.openReview();
  for (const login of ["sample-reviewer", "sample-maintainer"]) project.requestReview(review, login);
  await sync();
  const before = snapshot(/^pulls/);

  const direct = httpsTransport({ ca: server.ca });
  let reversed = 0;
  async function transport(url, ...rest) {
    const response = await direct(url, ...rest);
    if (!url.pathname.endsWith(`/pulls/${review.number}`)) return response;
    const pull = JSON.parse(response.body);
    reversed = pull.requested_reviewers.reverse().length;
    return { ...response, body: Buffer.from(JSON.stringify(pull)) };
  }
  await sync({ reconcile: true, transport });
  expect(reversed).toBe(2);
  expect(snapshot(/^pulls/)).toEqual(before);
});
