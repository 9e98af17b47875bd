import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { expect, it } from "vitest";
import { addSampleContent, people, seededRng } from "../src/index.js";
import { setUp } from "./client.js";

// The package's entry point would load every description, hundreds of megabytes.
const file = createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json");
const description = JSON.parse(readFileSync(file, "utf8"), (key, value) => {
  if (key === "examples" || key === "example") return undefined;
  // `/user` may match both of its alternatives, which only a discriminator tells apart.
  if (value?.oneOf) value = { ...value, oneOf: undefined, anyOf: value.oneOf };
  if (value?.nullable !== true) return value;
  return { anyOf: [{ type: "null" }, { ...value, nullable: undefined }] };
});
const ajv = addFormats(new Ajv({ strict: false, logger: false, validateSchema: false, inlineRefs: false }));
ajv.addSchema({ components: { schemas: description.components.schemas } }, "github");

const compiled = new Map();
function problems(route, body) {
  if (!compiled.has(route)) {
    const { schema } = description.paths[route].get.responses[200].content["application/json"];
    compiled.set(route, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/', '"github#/'))));
  }
  const validate = compiled.get(route);
  return validate(body)
    ? []
    : validate.errors.map((error) => `${route} ${error.instancePath} ${error.message}`);
}

// The description lets almost any event pass as a change of state, so each is held to its own schema too.
const EVENT_SCHEMAS = {
  labeled: "labeled-issue-event",
  unlabeled: "unlabeled-issue-event",
  renamed: "renamed-issue-event",
  review_requested: "review-requested-issue-event",
  locked: "locked-issue-event",
  commented: "timeline-comment-event",
  "cross-referenced": "timeline-cross-referenced-event",
  committed: "timeline-committed-event",
  reviewed: "timeline-reviewed-event",
  assigned: "timeline-assigned-issue-event",
  unassigned: "timeline-unassigned-issue-event",
  closed: "state-change-issue-event",
};

it("answers every route as GitHub's OpenAPI description says", async () => {
  const { project, base, get } = await setUp("github");
  project.seed({ issues: 4, reviews: 8, closed: 4 });
  const { stale } = addSampleContent(project);
  project.lock(stale);
  project.assign(stale, people.reviewer);
  project.unassign(stale, people.reviewer);
  project.openReview({ fork: "public", files: 30, draft: true });
  project.setStatus(project.openItems("review")[0], "ci/build", "success");
  project.setMilestone(stale, project.addMilestone("1.0"));
  project.addRelease("v0.9");
  project.addRelease("v1.0", { draft: true });
  const rng = seededRng(3);
  for (let step = 0; step < 250; step++)
    project.randomChange(rng, { except: ["delete", "openIssue", "openReview"] });

  const found = [];
  const check = async (route, path) => {
    const { json, status } = await get(`${path}?per_page=100&state=all`);
    expect(status, path).toBe(200);
    found.push(...problems(route, json));
    return json;
  };
  const repository = "/repos/{owner}/{repo}";
  for (const path of ["/rate_limit", "/user", "/user/repos"]) await check(path, path);
  await check("/orgs/{org}/repos", "/orgs/acme/repos");
  await check("/users/{username}", "/users/acme");
  await check("/users/{username}/repos", "/users/acme/repos");
  for (const tail of [
    "",
    "/issues",
    "/issues/comments",
    "/pulls/comments",
    "/labels",
    "/milestones",
    "/releases",
  ])
    await check(repository + tail, base + tail);
  const seen = new Set();
  for (const { kind, number } of project.items()) {
    const issue = (tail) =>
      check(`${repository}/issues/{issue_number}${tail}`, `${base}/issues/${number}${tail}`);
    const pull = (tail) =>
      check(`${repository}/pulls/{pull_number}${tail}`, `${base}/pulls/${number}${tail}`);
    await issue("");
    await issue("/comments");
    for (const event of (await issue("/timeline")).filter(({ event }) => event in EVENT_SCHEMAS)) {
      seen.add(event.event);
      const valid = ajv.validate(`github#/components/schemas/${EVENT_SCHEMAS[event.event]}`, event);
      if (!valid) found.push(`${event.event}: ${ajv.errorsText()}`);
    }
    if (kind === "issue") continue;
    const { head } = await pull("");
    for (const tail of ["/comments", "/reviews", "/commits", "/files"]) await pull(tail);
    await check(`${repository}/commits/{ref}/check-runs`, `${base}/commits/${head.sha}/check-runs`);
    await check(`${repository}/commits/{ref}/status`, `${base}/commits/${head.sha}/status`);
  }
  expect([...new Set(found)].slice(0, 10)).toEqual([]);
  expect([...seen].sort()).toEqual(Object.keys(EVENT_SCHEMAS).sort());
});

it("departs from the description where recordings do: a deleted fork is null", async () => {
  const { project, base, get } = await setUp("github");
  project.openReview({ fork: "deleted", by: people.newcomer });
  expect(problems("/repos/{owner}/{repo}/pulls/{pull_number}", (await get(`${base}/pulls/1`)).json)).toEqual([
    expect.stringContaining("/head/repo must be object"),
  ]);
});
