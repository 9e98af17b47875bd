import { setUp } from "@x/forge-suite";
import { expect, it } from "vitest";
import { adapter } from "./adapter.js";

it("picks up an edited review comment, which moves no updated_at", async () => {
  const { sync, project, server, expectMirrored } = await setUp(adapter);
  const [pull] = project.openItems("review");
  const comment = project.reviewComment(pull, "Before");
  await sync();
  await sync();
  project.editComment(pull, comment, "After");
  await sync();
  expectMirrored();
  // Two feeds, the comments, and the repository's visibility.
  expect(server.log.total).toBe(4);
});

it("marks a transferred issue gone, and stores nothing of its new repository", async () => {
  const { sync, project, server, meta, bundle, expectMirrored } = await setUp(adapter);
  await sync();
  const [issue] = project.openItems("issue");
  const kept = bundle(issue);
  project.transfer(issue, server.addProject("acme/other"));
  await sync({ reconcile: true });
  expect([meta(issue).gone.reason, bundle(issue)]).toEqual(["transferred", kept]);
  expectMirrored();
});

it.each([422])("records a diff that answers %i, and tries it again in a reconciliation", async (status) => {
  const { sync, project, server, meta, bundle, expectMirrored } = await setUp(adapter);
  const [pull] = project.openItems("review");
  project.breakDiff(pull, status);
  expect((await sync()).state).toBe("complete");
  expect([meta(pull).incomplete, bundle(pull)["files.json"]]).toEqual([{ "files.json": "unavailable" }, []]);
  project.breakDiff(pull, null);
  project.comment(pull, "New");
  await sync();
  expect([meta(pull).incomplete, server.log.matching("/files")]).toEqual([
    { "files.json": "unavailable" },
    [],
  ]);
  await sync({ reconcile: true });
  expect(meta(pull).incomplete).toBeUndefined();
  expectMirrored();
});

it("tries a merged pull request's unavailable diff again in a reconciliation", async () => {
  const { sync, project, expectMirrored } = await setUp(adapter, {});
  await sync();
  const pull = project.openReview();
  project.merge(pull);
  project.breakDiff(pull, 503);
  await sync();
  project.breakDiff(pull, null);
  await sync({ reconcile: true });
  expectMirrored([pull]);
});

it("stores no clone token of an embedded repository", async () => {
  const { sync, project, server, everything, expectMirrored } = await setUp(adapter);
  const [[issue], [pull]] = [project.openItems("issue"), project.openItems("review")];
  project.crossReference(issue, pull);
  const secret = "AACLONETOKEN";
  const withToken = (json) =>
    JSON.stringify(json).replaceAll('"full_name"', `"temp_clone_token":"${secret}","full_name"`);
  const faults = [
    [new RegExp(`/pulls/${pull.number}$`), project.expectedBundle("review", pull.number)["pull.json"]],
    [`/issues/${issue.number}/timeline`, project.expectedBundle("issue", issue.number)["events.json"]],
  ].map(([match, json]) => server.inject({ match, body: withToken(json) }));
  await sync();
  expect(faults.map(({ hits }) => hits)).toEqual([1, 1]);
  expect(everything().includes(secret)).toBe(false);
  expectMirrored();
});

it("records the caps on commits and files", async () => {
  const { sync, project, meta } = await setUp(adapter, {});
  const [over, at] = [
    project.openReview({ commits: 251, files: 3001 }),
    project.openReview({ commits: 250 }),
  ];
  await sync();
  expect(meta(over).incomplete).toEqual({ "commits.json": "truncated", "files.json": "truncated" });
  expect(meta(at).incomplete).toBeUndefined();
});

it("keeps unknown events, null reviewers and counts that are too high", async () => {
  const { sync, project, server, read, expectBundle } = await setUp(adapter);
  const [[issue], [pull, other]] = [project.openItems("issue"), project.openItems("review")];
  project.addTimelineEvent(issue, { event: "not_invented_yet", actor: null });
  project.overcountComments(pull);
  const detail = project.expectedBundle("review", other.number)["pull.json"];
  const body = { ...detail, requested_reviewers: [null, { login: "sample-user-1" }] };
  server.inject({ match: new RegExp(`/pulls/${other.number}$`), body });
  await sync();
  [issue, pull].forEach(expectBundle);
  expect(read("index.json").at(-1).reviewers).toEqual(["sample-user-1"]);
});

it.each([
  ["issues", "review"],
  ["reviews", "issue"],
])("mirrors a repository whose %s are turned off", async (feature, left) => {
  const { sync, project, meta, expectMirrored } = await setUp(adapter);
  await sync();
  const all = project.items();
  project.disable(feature);
  await sync({ reconcile: "full" });
  expectMirrored(project.openItems(left));
  expect(all.filter((item) => meta(item).gone)).toEqual([]);
  project.enable(feature);
  await sync({ reconcile: "full" });
  expectMirrored();
});

it("names a legal block, and keeps the mirror", async () => {
  const { sync, project, snapshot } = await setUp(adapter);
  await sync();
  const kept = snapshot(/^(index|open-|[a-z-]+\/)/);
  project.legallyBlocked = true;
  await expect(sync()).rejects.toMatchObject({
    code: "ERR_NO_ACCESS",
    hint: expect.stringContaining("legal"),
  });
  expect(snapshot(/^(index|open-|[a-z-]+\/)/)).toEqual(kept);
});

it("tells an anonymous user how to reach a private repository", async () => {
  const { sync, server } = await setUp(adapter);
  server.addProject("acme/secret", { private: true });
  await expect(sync({ name: "acme/secret", token: undefined })).rejects.toMatchObject({
    hint: expect.stringContaining("--token-env NAME or --gh"),
  });
  expect((await sync({ name: "acme/secret" })).state).toBe("complete");
});

it.each([
  ["Enterprise Server", { enterprise: true }],
  ["a since that leaves out its own second", { sinceExclusive: true }],
  ["gzip", { gzip: true }],
])("works with %s", async (_name, options) => {
  const { sync, project, expectMirrored } = await setUp(adapter, { issues: 105, reviews: 2 }, options);
  await sync();
  project.close(project.openItems()[0]);
  await sync();
  expectMirrored(project.items());
});

it("follows cursors while items close between pages", async () => {
  const { sync, project, server, expectIndex } = await setUp(adapter, { issues: 130 });
  server.beforeRequest = ({ query }) => {
    if (query.has("after"))
      project
        .openItems()
        .slice(0, 20)
        .forEach((item) => project.close(item));
  };
  await sync();
  expect(project.openItems()).toHaveLength(110);
  expectIndex();
});

it("misses no change beyond the cap of the review comments' feed", async () => {
  const { sync, project, server, expectMirrored } = await setUp(adapter);
  await sync();
  const [pull] = project.openItems("review");
  for (let n = 0; n < 101; n++) project.reviewComment(pull, `Comment ${n}`);
  const cap = server.inject({ match: /pulls\/comments.*[?&]page=2/, status: 422 });
  await sync();
  expect(cap.hits).toBe(1);
  expectMirrored();
});

it("keeps the last good diff when the next is unavailable", async () => {
  const { sync, project, meta, bundle } = await setUp(adapter);
  await sync();
  const [pull] = project.openItems("review");
  const good = bundle(pull)["files.json"];
  project.push(pull);
  project.breakDiff(pull, 500);
  await sync();
  expect([bundle(pull)["files.json"], meta(pull).incomplete]).toEqual([
    good,
    { "files.json": "unavailable" },
  ]);
});

it.each(["cursor", "offset"])("asks for smaller pages when large ones end in a 502 (%s)", async (paging) => {
  const { sync, project, server, expectMirrored } = await setUp(adapter, { issues: 45 }, { paging });
  const [issue] = project.openItems();
  for (let n = 0; n < 45; n++) project.comment(issue, `Comment ${n}`);
  const heavy = ({ url, query }) =>
    /state=open|\/1\/timeline/.test(url) && Number(query.get("per_page")) > 20;
  server.inject({ match: heavy, status: 502, body: "<html>", times: Infinity });
  await sync();
  expectMirrored();
});

it.each([
  [
    "its checks pass",
    (project, pull) => project.startChecks(pull),
    (project, pull) => project.finishChecks(pull, "success"),
  ],
  [
    "GitHub has worked it out",
    (project, pull) => project.setMergeable(pull, null),
    (project, pull) => project.setMergeable(pull, true),
  ],
])("learns that an approved pull request is mergeable once %s", async (_name, before, after) => {
  const { sync, project, server, bundle } = await setUp(adapter, {});
  const pull = project.openReview();
  project.approve(pull);
  before(project, pull);
  await sync();
  expect(bundle(pull)["pull.json"].mergeable_state).not.toBe("clean");
  after(project, pull);
  await sync();
  expect(bundle(pull)["pull.json"].mergeable_state).toBe("clean");
  await sync();
  expect(server.log.total).toBe(2);
});
