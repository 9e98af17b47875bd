import { expect, it } from "vitest";
import { people, withoutCounters } from "../src/index.js";
import { setUp } from "./client.js";

const numbers = (rows) => rows.map(({ number }) => number);

it("pages issues by cursor under /repositories, at most 100 at a time, with no last link", async () => {
  const { project, get, walk, base } = await setUp("github");
  project.seed({ issues: 150, reviews: 60, closed: 20 });
  const { headers, next, json } = await get(`${base}/issues`);
  expect(json).toHaveLength(30);
  expect(next).toMatch(new RegExp(`/repositories/${project.id}/issues\\?.*after=`));
  expect(headers.link).not.toContain("last");
  const pages = await walk(`${base}/issues?per_page=500`);
  expect(pages.map((page) => page.length)).toEqual([100, 100, 10]);
  expect(numbers(pages.flat())).toEqual(numbers(project.openItems()).reverse());
  const previous = /<([^>]+)>; rel="prev"/.exec((await get(next)).headers.link)[1];
  expect((await get(previous)).json).toEqual(json);
  expect((await get(`${base}/issues?per_page=100&page=100`)).status).toBe(422);
});

it.each([
  ["cursor", [2, 1]],
  ["offset", [1]],
])("with %s paging, an item closed mid-walk leaves %j on the second page", async (paging, expected) => {
  const { project, get, base } = await setUp("github", { paging });
  const issues = [1, 2, 3, 4].map(() => project.openIssue());
  const { next } = await get(`${base}/issues?per_page=2&sort=updated`);
  project.close(issues[3]);
  expect(numbers((await get(next)).json)).toEqual(expected);
});

it("filters by since in whole seconds, at or after unless told otherwise", async () => {
  const { forge, project, get, base } = await setUp("github");
  project.seed({ issues: 3 });
  forge.clock.advance(900);
  project.close({ kind: "issue", number: 2 });
  const url = `${base}/issues?state=all&since=2026-05-04T10:00:00Z`;
  expect((await get(url)).json).toMatchObject([{ number: 2, updated_at: "2026-05-04T10:00:00Z" }]);
  forge.options.sinceExclusive = true;
  expect((await get(url)).json).toEqual([]);
});

it("ignores case in a name, and redirects an old one at a charge", async () => {
  const { forge, project, get } = await setUp("github");
  expect((await get("/repos/ACME/Widgets")).json.full_name).toBe("acme/widgets");
  project.rename("acme/gadgets");
  expect(await get("/repos/acme/widgets/issues?state=all")).toMatchObject({
    status: 301,
    headers: { location: `${forge.apiUrl}/repositories/${project.id}/issues?state=all` },
  });
  expect(forge.log.charged).toBe(2);
});

it("answers 410 for a deleted issue, and 301 or 404 for a transferred one, listing neither", async () => {
  const { forge, project, get, base } = await setUp("github");
  const other = forge.addProject("acme/secret", { private: true });
  project.delete(project.openIssue());
  project.transfer(project.openIssue({ title: "Moving" }), other);
  expect((await get(`${base}/issues/1`)).status).toBe(410);
  expect((await get((await get(`${base}/issues/2`)).headers.location)).json).toMatchObject({
    title: "Moving",
    number: 1,
  });
  expect((await get(`${base}/issues/2`, { token: null })).status).toBe(404);
  expect((await get(`${base}/issues?state=all`)).json).toEqual([]);
});

it("answers 410 with issues off, 404 with pull requests off and 451 when blocked", async () => {
  const { project, get, base } = await setUp("github");
  project.openIssue();
  project.openReview();
  project.disable("issues");
  expect((await get(`${base}/issues/1`)).status).toBe(410);
  expect(numbers((await get(`${base}/issues`)).json)).toEqual([2]);
  project.disable("reviews");
  expect((await get(`${base}/pulls/comments`)).status).toBe(404);
  project.legallyBlocked = true;
  expect((await get(`${base}/issues`)).status).toBe(451);
});

it("lists at most 250 commits and 3,000 files, and can fail on a diff", async () => {
  const { project, get, walk, base } = await setUp("github");
  const pull = project.openReview({ commits: 251, files: 3001 });
  expect((await get(`${base}/pulls/1`)).json).toMatchObject({ commits: 251, changed_files: 3001 });
  expect((await walk(`${base}/pulls/1/commits?per_page=100`)).flat()).toHaveLength(250);
  const last = await get(`${base}/pulls/1/files?per_page=100&page=30`);
  expect([last.json.length, last.next]).toEqual([100, undefined]);
  expect(last.json.some((file) => !("patch" in file))).toBe(true);
  project.breakDiff(pull);
  expect((await get(`${base}/pulls/1/files`)).status).toBe(422);
});

it("shows an edited review comment in the feed, of a closed pull request too", async () => {
  const { forge, project, get, base } = await setUp("github");
  const pull = project.seed({ reviews: 5 }).openReview();
  const id = project.reviewComment(pull);
  project.close(pull);
  forge.clock.advance(5000);
  const url = `${base}/pulls/comments?since=2026-05-04T10:00:01Z`;
  expect((await get(url)).json).toEqual([]);
  project.editComment(pull, id, "Edited");
  expect((await get(url)).json).toMatchObject([{ id, body: "Edited", updated_at: "2026-05-04T10:00:05Z" }]);
  expect((await get(`${base}/pulls/comments?per_page=100&page=301`)).status).toBe(422);
});

it("makes a commented event from the comment, plus event and actor", async () => {
  const { project } = await setUp("github");
  project.comment(project.openIssue());
  const bundle = project.expectedBundle("issue", 1);
  const [comment] = bundle["comments.json"];
  expect(bundle["events.json"]).toEqual([{ ...comment, event: "commented", actor: comment.user }]);
});

it("lists the checks of every suite, for the head commit only", async () => {
  const { project } = await setUp("github");
  const pull = project.openReview();
  const checks = () => project.expectedBundle("review", 1)["check-runs.json"];
  project.startChecks(pull, ["build", "test"]);
  project.finishChecks(pull, { build: "success", test: "failure" });
  project.startChecks(pull, ["test"]);
  expect(checks()).toMatchObject([
    { name: "test", status: "in_progress", conclusion: null },
    { name: "test", status: "completed", conclusion: "failure" },
    { name: "build", status: "completed", conclusion: "success" },
  ]);
  project.push(pull);
  expect(checks()).toEqual([]);
});

it("shows a deleted account as ghost on comments and as null on reviews, and knows bots and roles", async () => {
  const { forge, project } = await setUp("github");
  const pull = project.openReview({ by: project.bot });
  for (const by of [people.reviewer, people.maintainer, people.newcomer])
    project.comment(pull, "Hello", { by });
  project.reviewComment(pull);
  project.overcountComments(pull);
  forge.deleteAccount(people.reviewer);
  expect(project.expectedBundle("review", 1)).toMatchObject({
    "pull.json": { user: { type: "Bot" }, comments: 4 },
    "issue-comments.json": [
      { user: { login: "ghost" } },
      { author_association: "MEMBER" },
      { author_association: "NONE" },
    ],
    "reviews.json": [{ user: null }],
    "review-comments.json": [{ user: null }],
  });
});

it("lets the embedded repository's counters drift, and nothing else with them", async () => {
  const { project } = await setUp("github");
  const pull = project.openReview();
  const before = project.expectedBundle("review", 1);
  project.driftCounters();
  project.openIssue();
  expect(project.expectedBundle("review", 1)).not.toEqual(before);
  expect(withoutCounters(project.expectedBundle("review", 1))).toEqual(withoutCounters(before));
  project.moveBase(pull);
  expect(withoutCounters(project.expectedBundle("review", 1))).not.toEqual(withoutCounters(before));
});

it("lists a user's private repositories only under /user/repos", async () => {
  const { forge, get } = await setUp("github");
  forge.addProject("acme/secret", { private: true });
  forge.addProject(`${forge.login}/notes`, { private: true });
  const names = async (path, init) => (await get(path, init)).json.map(({ name }) => name);
  expect(await names("/orgs/acme/repos")).toEqual(["secret", "widgets"]);
  expect(await names("/orgs/acme/repos", { token: null })).toEqual(["widgets"]);
  expect(await names(`/users/${forge.login}/repos`)).toEqual([]);
  expect(await names("/user/repos?affiliation=owner")).toEqual(["notes"]);
  expect((await get(`/orgs/${forge.login}/repos`)).status).toBe(404);
  expect((await get("/users/acme")).json.type).toBe("Organization");
});
