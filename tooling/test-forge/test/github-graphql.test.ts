import { once } from "node:events";
import { request } from "node:https";
import { json } from "node:stream/consumers";
import { expect, it } from "vitest";
import { setUp } from "./client.js";

async function setUpGraphql(options) {
  const world = await setUp("github", options);
  const { forge } = world;
  const headers = { "user-agent": "test", authorization: `Bearer ${forge.token}` };
  async function ask(query, variables) {
    const sent = request(`${forge.origin}/graphql`, { method: "POST", ca: forge.ca, headers });
    const [response] = await once(sent.end(JSON.stringify({ query, variables })), "response");
    return { ...(await json(response)), headers: response.headers };
  }
  const idOf = ({ kind, number }) => world.project.expectedRow(kind, number).node_id;
  return { ...world, ask, idOf };
}

const ofPulls = (fields) =>
  `query($ids: [ID!]!) { rateLimit { cost } nodes(ids: $ids) { ... on PullRequest { ${fields} } } }`;

it("fails the test that sends a query which GitHub's schema does not allow", async () => {
  const { forge, ask } = await setUpGraphql();
  await expect(ask(ofPulls("noSuchField"), { ids: [] })).rejects.toThrow();
  await expect(forge.close()).rejects.toThrow("noSuchField");
});

it("prices a query by its connections, and answers an exhausted quota with status 200", async () => {
  const { forge, project, ask, idOf, get, base } = await setUpGraphql({ quota: { graphql: 5 } });
  const query = ofPulls(
    "reviews { totalCount } reviewThreads(first: 50) { nodes { comments(first: 1) { totalCount } } }",
  );
  const ids = Array(10).fill(idOf(project.openReview()));
  expect(await ask(query, { ids })).toMatchObject({
    data: { rateLimit: { cost: 5 } },
    headers: { "x-ratelimit-resource": "graphql", "x-ratelimit-remaining": "0" },
  });
  expect((await ask(query, { ids })).errors).toMatchObject([{ type: "RATE_LIMIT" }]);
  expect([(await get(base)).status, forge.points]).toEqual([200, 5]);
});

it("gives errors beside good data, for an unknown id and for a missing permission", async () => {
  const { forge, project, ask, idOf } = await setUpGraphql();
  const pull = project.openReview();
  project.startChecks(pull);
  forge.denied.add("checks");
  const query = ofPulls("number commits(last: 1) { nodes { commit { statusCheckRollup { state } } } }");
  expect(await ask(query, { ids: ["unknown", idOf(pull)] })).toMatchObject({
    data: { nodes: [null, { number: 1, commits: { nodes: [{ commit: { statusCheckRollup: null } }] } }] },
    errors: [{ type: "NOT_FOUND", path: ["nodes", 0] }, { type: "FORBIDDEN" }],
  });
});

it("works out mergeability only once either API has been asked", async () => {
  const { project, ask, idOf, get, base } = await setUpGraphql();
  const pull = project.openReview();
  const viaRest = async () => (await get(`${base}/pulls/1`)).json.mergeable;
  const viaGraphql = async () =>
    (await ask(ofPulls("mergeable"), { ids: [idOf(pull)] })).data.nodes[0].mergeable;
  project.forgetMergeability(pull);
  expect([await viaRest(), await viaGraphql()]).toEqual([null, "MERGEABLE"]);
  project.forgetMergeability(pull);
  expect([await viaGraphql(), await viaRest()]).toEqual(["UNKNOWN", true]);
});
