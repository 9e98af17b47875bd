import { expect, it } from "vitest";
import { MINUTE } from "../src/index.js";
import { setUp } from "./client.js";

const iids = (rows) => rows.map(({ iid }) => iid);

it("pages by offset, 20 to 100 rows, and drops the totals of a long list", async () => {
  const { forge, project, get, base } = await setUp("gitlab");
  project.seed({ issues: 101 });
  expect((await get(`${base}/issues`)).headers).toMatchObject({ "x-total": "101", "x-total-pages": "6" });
  expect(await get(`${base}/issues?per_page=500&page=2`)).toMatchObject({
    json: [{ iid: 1 }],
    headers: { "x-next-page": "" },
  });
  forge.options.totalsLimit = 100;
  const { headers } = await get(`${base}/issues`);
  expect([headers["x-total"], headers["x-total-pages"], headers["x-next-page"]]).toEqual([
    undefined,
    undefined,
    "2",
  ]);
  expect(headers.link).not.toContain("last");
  expect((await get(`${base}/issues?per_page=100&page=501`)).status).toBe(405);
  expect((await get(`${base}/merge_requests?per_page=100&page=501`)).status).toBe(200);
});

it("names its configured host in Link", async () => {
  const { get, base } = await setUp("gitlab", { externalOrigin: "https://localhost" });
  expect((await get(`${base}/issues`)).headers.link).toMatch(
    /^<https:\/\/localhost\/api\/v4\/projects\/acme%2Fwidgets\//,
  );
});

it("filters and sorts lists, with inclusive bounds in milliseconds", async () => {
  const { forge, project, get, base } = await setUp("gitlab");
  for (const by of ["sample-one", forge.login, "sample-one"]) {
    forge.clock.advance(1);
    project.openIssue({ by });
  }
  forge.clock.advance(1);
  project.close({ kind: "issue", number: 1 });
  const list = async (query) => iids((await get(`${base}/issues?${query}`)).json);
  expect(await list("")).toEqual([3, 2, 1]);
  expect(await list("state=opened&sort=asc")).toEqual([2, 3]);
  expect(await list("order_by=updated_at&updated_after=2026-05-04T10:00:00.003Z")).toEqual([1, 3]);
  expect(await list("created_before=2026-05-04T10:00:00.002Z")).toEqual([2, 1]);
  expect(await list("iids[]=1&iids[]=3")).toEqual([3, 1]);
  expect(await list("scope=created_by_me")).toEqual([2]);
  expect((await get(`${base}/issues?updated_after=2026-05-04T10:00:00+00:00`)).status).toBe(400);
  expect((await get(`${base}/issues?state=open`)).status).toBe(400);
});

it("lets a note move updated_at only once that is over a minute old", async () => {
  const { forge, project } = await setUp("gitlab");
  const review = project.openReview();
  forge.clock.advance(MINUTE);
  project.comment(review);
  expect(project.expectedRow("review", 1)).toMatchObject({
    updated_at: "2026-05-04T10:00:00.000Z",
    user_notes_count: 0,
  });
  forge.clock.advance(1);
  project.comment(review);
  expect(project.expectedRow("review", 1)).toMatchObject({
    updated_at: "2026-05-04T10:01:00.001Z",
    user_notes_count: 2,
  });
});

it("filters discussions and label events after paging", async () => {
  const { project, walk, base } = await setUp("gitlab");
  const issue = project.openIssue();
  project.addHidden(issue, "discussions", 3);
  project.addHidden(issue, "label-events", 2);
  project.comment(issue);
  project.label(issue, "bug");
  for (const part of ["discussions", "resource_label_events"]) {
    expect((await walk(`${base}/issues/1/${part}?per_page=2`)).map((page) => page.length)).toEqual([0, 1]);
  }
});

it("groups replies in one resolvable thread, and records approvals", async () => {
  const { project } = await setUp("gitlab");
  const review = project.openReview();
  const id = project.reviewComment(review, "Why?");
  project.reviewComment(review, "Because.", { replyTo: id });
  project.resolveThread(review, id);
  project.approve(review);
  expect(project.expectedBundle("review", 1)).toMatchObject({
    "approvals.json": { approved: true, approved_by: [{ user: { username: "sample-reviewer" } }] },
    "discussions.json": [
      { individual_note: false, notes: [{ id, resolved: true }, { body: "Because." }] },
      { notes: [{ system: true, body: "resolved all threads" }] },
      { notes: [{ system: true, body: "approved this merge request" }] },
    ],
  });
});

it("finds a fork's pipeline only in the fork, and a private fork's or a lost one nowhere", async () => {
  const { project, get, base } = await setUp("gitlab");
  const statuses = async (fork, lose = false) => {
    const review = project.openReview({ fork });
    project.startChecks(review);
    if (lose) project.losePipeline(review);
    const { id, project_id } = (await get(`${base}/merge_requests/${review.number}`)).json.head_pipeline;
    const status = async (owner) => (await get(`/projects/${owner}/pipelines/${id}`)).status;
    const { unavailable } = project.expectedBundle("review", review.number)["pipeline.json"];
    return [await status(project.id), await status(project_id), unavailable];
  };
  expect(await statuses(undefined)).toEqual([200, 200, undefined]);
  expect(await statuses("public")).toEqual([404, 200, undefined]);
  expect(await statuses("private")).toEqual([404, 404, "not_found"]);
  expect(await statuses(undefined, true)).toEqual([404, 404, "not_found"]);
});

it("lists the pipelines updated after a time", async () => {
  const { forge, project, get, base } = await setUp("gitlab");
  const review = project.seed({ reviews: 3 }).openReview();
  const id = project.startChecks(review);
  forge.clock.advance(MINUTE);
  const url = `${base}/pipelines?updated_after=2026-05-04T10:00:30Z`;
  expect((await get(url)).json).toEqual([]);
  project.finishChecks(review, "failure");
  expect((await get(url)).json).toMatchObject([{ id, status: "failed" }]);
});

it("truncates a huge diff unless raw diffs are asked for", async () => {
  const { project, get, base } = await setUp("gitlab");
  project.openReview({ files: 1001 });
  const changes = async (query) => {
    const { json } = await get(`${base}/merge_requests/1/changes${query}`);
    return [json.changes.length, json.overflow, json.changes_count];
  };
  expect(await changes("")).toEqual([1000, true, "1000+"]);
  expect(await changes("?access_raw_diffs=true")).toEqual([1001, false, "1000+"]);
});

it("with features off, lists no issues and forbids merge requests and pipelines", async () => {
  const { project, get, base } = await setUp("gitlab");
  project.seed({ issues: 1, reviews: 1 });
  project.disable("ci");
  expect((await get(`${base}/pipelines`)).status).toBe(403);
  expect((await get(`${base}/merge_requests/1`)).json).not.toHaveProperty("head_pipeline");
  project.disable("issues");
  project.disable("reviews");
  expect((await get(`${base}/issues`)).json).toEqual([]);
  expect((await get(`${base}/merge_requests`)).status).toBe(403);
  expect((await get(base)).json).toMatchObject({ issues_enabled: false, merge_requests_enabled: false });
});

it("keeps discussions, to-dos, confidential issues and the runners' token from anonymous callers", async () => {
  const { project, get, base } = await setUp("gitlab");
  project.openIssue();
  project.makeConfidential(project.openIssue());
  const anonymous = (path) => get(path, { token: null });
  expect(iids((await anonymous(`${base}/issues`)).json)).toEqual([1]);
  expect((await anonymous(`${base}/issues/2`)).status).toBe(404);
  expect((await get(`${base}/issues/2`)).json.confidential).toBe(true);
  for (const path of [`${base}/issues/1/discussions`, "/todos"])
    expect((await anonymous(path)).status).toBe(401);
  expect((await anonymous(base)).body).not.toContain(project.runnersToken);
  expect((await get(base)).json.runners_token).toBe(project.runnersToken);
});

it("takes an OAuth token only as a bearer", async () => {
  const { forge, get } = await setUp("gitlab");
  const token = forge.addOAuthToken();
  expect((await get("/user", { token })).status).toBe(200);
  expect((await get("/user", { token: null, headers: { "private-token": token } })).status).toBe(401);
});

it("lists to-dos of all projects unless one is named, and projects of subgroups only when asked", async () => {
  const { forge, project, get } = await setUp("gitlab");
  const other = forge.addProject("acme/tools/deep/gadgets");
  const ids = [other.addTodo(other.openIssue()), project.addTodo(project.openReview())];
  project.finishTodo(project.addTodo(project.openIssue()));
  expect((await get("/todos")).json.map(({ id }) => id)).toEqual(ids.toReversed());
  expect((await get(`/todos?project_id=${project.id}`)).json).toMatchObject([{ id: ids[1] }]);
  expect((await get("/groups/acme/projects")).json).toHaveLength(1);
  expect((await get("/groups/acme/projects?include_subgroups=true")).json).toHaveLength(2);
  expect((await get("/groups/acme%2Ftools%2Fdeep/projects")).json).toMatchObject([{ id: other.id }]);
});

it("closes a moved issue and names its copy", async () => {
  const { forge, project } = await setUp("gitlab");
  const other = forge.addProject("acme/gadgets");
  const { id } = other.item(project.move(project.openIssue(), other));
  expect(project.expectedRow("issue", 1)).toMatchObject({ state: "closed", moved_to_id: id });
});

it("charges a 304, then answers 429 in plain text until the minute is over", async () => {
  const { forge, get, base } = await setUp("gitlab", { rateLimit: { perMinute: 2 } });
  const { etag } = (await get(base)).headers;
  expect(await get(base, { headers: { "if-none-match": etag } })).toMatchObject({
    status: 304,
    headers: { "ratelimit-limit": "2", "ratelimit-remaining": "0" },
  });
  forge.clock.advance(20_000);
  expect(await get(base)).toMatchObject({
    status: 429,
    body: "Retry later\n",
    headers: { "retry-after": "40" },
  });
  forge.clock.advance(40_000);
  expect((await get(base)).status).toBe(200);
});
