// Responses that GitHub really sent, as recorded by Octokit, replayed from loopback.
import { createRequire } from "node:module";
import { setUp } from "@x/forge-suite";
import { expect, it } from "vitest";
import { adapter } from "./adapter.js";

const recording = (name) =>
  createRequire(import.meta.url)(
    `@octokit/fixtures/scenarios/api.github.com/${name}/normalized-fixture.json`,
  ).filter(({ method }) => method === "get");

function replay(server, match, { status, headers, response }) {
  const local = (text) => String(text).replaceAll("https://api.github.com", server.origin);
  const kept = Object.entries(headers).filter(([name]) => !/^(content-length|connection)$/.test(name));
  const overlay = Object.fromEntries(kept.map(([name, value]) => [name, local(value)]));
  server.inject({ match, status, headers: overlay, body: response, times: Infinity });
}

/** The recordings have no timelines and no changes. */
function answerTheRest(server) {
  server.inject({
    match: /timeline|since=/,
    status: 200,
    body: [],
    headers: { date: null },
    times: Infinity,
  });
}

it("reads a repository's issues over five recorded pages", async () => {
  const { sync, server, read, manifest } = await setUp(adapter, {});
  const [first, ...later] = recording("paginate-issues");
  replay(server, /paginate-issues$/, recording("get-repository")[0]);
  replay(server, "/issues?state=open", first);
  for (const page of later)
    replay(server, new RegExp(`/repositories/1000/issues.*&page=${page.path.at(-1)}$`), page);
  answerTheRest(server);

  expect((await sync({ name: "octokit-fixture-org/paginate-issues" })).state).toBe("complete");
  const issues = [first, ...later].flatMap(({ response }) => response).reverse();
  expect(read("open-issues.json")).toEqual(issues);
  expect(read("issues/13/issue.json")).toEqual(issues[12]);
  expect(read("index.json")[12]).toMatchObject({
    number: 13,
    title: "Test issue 13",
    author: "octokit-fixture-user-a",
  });
  expect(manifest()).toMatchObject({
    cursor: { next_safe: "2017-10-10T16:00:00Z" },
    rate_limit: { limit: 5000 },
  });
});

it("follows a recorded rename, and asks the old name only once", async () => {
  const { sync, server } = await setUp(adapter, {});
  const [redirect, repository] = recording("rename-repository");
  replay(server, /\/rename-repository$/, redirect);
  replay(server, /\/repositories\/1000$/, repository);
  replay(server, "/repositories/1000/issues?state=open", recording("paginate-issues").at(-1));
  answerTheRest(server);

  expect(await sync({ name: "octokit-fixture-org/rename-repository" })).toMatchObject({
    state: "complete",
    counts: { open_issues: 1 },
  });
  expect(server.log.matching("rename-repository")).toHaveLength(1);
});
