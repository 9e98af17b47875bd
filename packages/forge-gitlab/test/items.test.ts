import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setUp } from "@x/forge-suite";
import { httpsTransport } from "@x/forge-http";
import { DAY, MINUTE, people, writeRustMirror } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { GitLabAccount, listProjects } from "../src/index.js";
import { adapter } from "./adapter.js";

it("mirrors closed and merged items in the first run, and makes 7 calls when idle", async () => {
  const { sync, project, server, expectMirrored } = await setUp(adapter, {
    issues: 3,
    reviews: 3,
    closed: 6,
  });
  await sync();
  expectMirrored(project.items());
  await sync();
  expect(server.log.total).toBe(7);
});

it("reads on past short and empty pages", async () => {
  const { sync, project, expectMirrored } = await setUp(adapter, {});
  const issue = project.openIssue();
  project.comment(issue, "First");
  project.addHidden(issue, "discussions", 250);
  project.addHidden(issue, "label-events", 120);
  project.comment(issue, "Last");
  project.label(issue, "bug");
  await sync();
  expectMirrored();
});

it("needs no totals, and no Link that leads to it", async () => {
  const options = { totalsLimit: 50, externalOrigin: "https://localhost:1" };
  const { sync, expectIndex } = await setUp(adapter, { issues: 120 }, options);
  await sync();
  expectIndex();
});

it("lists beyond the deepest offset that the server allows", async () => {
  const { project, forge } = await setUp(adapter, { issues: 5400 }, { offsetLimit: 5200 });
  const connection = forge().connect({ signal: new AbortController().signal, cache: new Map() });
  await connection.start();
  const [listing] = connection.list("open");
  const numbers = new Set();
  for (let page = { items: [] }, first = true; first || page.next; first = false) {
    page = await listing.read(page.next);
    page.items.forEach(({ number }) => numbers.add(number));
  }
  expect(numbers.size).toBe(project.items().length);
});

it("notices a note within a minute of the last, which leaves updated_at alone", async () => {
  const { sync, project, clock, expectMirrored } = await setUp(adapter);
  const [issue] = project.openItems("issue");
  const note = project.comment(issue, "First");
  await sync({ afterMs: 30_000 });
  clock.advance(29_000);
  project.editComment(issue, note, "Second");
  await sync({ afterMs: DAY });
  expectMirrored();
});

it("notices a push that left updated_at alone", async () => {
  const { sync, project, expectMirrored } = await setUp(adapter);
  await sync();
  project.silently(() => project.push(project.openItems("review")[0]));
  await sync();
  expectMirrored();
});

it.each([
  ["listing", /pipelines\?/],
  ["details", /discussions/],
])("notices such a push after a run that failed in its %s", async (_name, match) => {
  const { sync, project, server, expectMirrored } = await setUp(adapter);
  await sync();
  const [review] = project.openItems("review");
  project.comment(review, "New");
  const fault = server.inject({ match, status: 400 });
  await sync().catch(() => undefined);
  expect(fault.hits).toBe(1);
  project.silently(() => project.push(review));
  await sync();
  expectMirrored();
});

it("follows a rename whose redirect names the server's configured host", async () => {
  const { sync, project, server, expectMirrored } = await setUp(adapter);
  await sync();
  project.rename("acme/gizmos");
  const location = `https://localhost:1/api/v4/projects/${project.id}`;
  server.inject({ match: /projects\/acme/, status: 301, headers: { location }, times: Infinity });
  await sync({ reconcile: true });
  expectMirrored();
});

it("notices a deletion in the next run", async () => {
  const { sync, project, meta, expectMirrored } = await setUp(adapter);
  await sync();
  const [issue] = project.openItems("issue");
  project.delete(issue);
  await sync();
  expect(meta(issue).gone.reason).toBe("deleted");
  expectMirrored();
});

it("records a truncated diff", async () => {
  const { sync, project, meta } = await setUp(adapter, {});
  const [large, small] = [project.openReview({ files: 1001 }), project.openReview()];
  await sync();
  expect([meta(large).incomplete, meta(small).incomplete]).toEqual([
    { "changes.json": "truncated" },
    undefined,
  ]);
});

it("copes with null diff_refs", async () => {
  const { sync, project, expectMirrored } = await setUp(adapter);
  const [review] = project.openItems("review");
  project.dropDiffRefs(review);
  await sync();
  project.push(review);
  await sync();
  expectMirrored();
});

describe("pipelines", () => {
  it.each(["public", "private"])("are followed to their end in a %s fork", async (fork) => {
    const { sync, project, server, bundle, expectMirrored } = await setUp(adapter, {});
    const review = project.openReview({ fork });
    project.startChecks(review);
    await sync();
    await sync();
    expect(server.log.total).toBe(8);
    project.finishChecks(review, "success");
    await sync();
    expectMirrored();
    expect(bundle(review)["merge-request.json"].head_pipeline.status).toBe("success");
    expect(bundle(review)["pipeline.json"]).toMatchObject(
      fork === "public" ? { status: "success" } : { unavailable: "not_found" },
    );
  });

  it("are fetched again after a crash that replaced only the merge request's own file", async () => {
    const { sync, project, dir, expectMirrored } = await setUp(adapter, {});
    const review = project.openReview();
    project.startChecks(review);
    await sync();
    project.finishChecks(review, "success");
    const { "merge-request.json": request } = project.expectedBundle("review", review.number);
    writeFileSync(join(dir, review.dir, "merge-request.json"), JSON.stringify(request));
    await sync();
    expectMirrored();
  });

  it("are marked when GitLab has lost them, and null when there is none", async () => {
    const { sync, project, bundle } = await setUp(adapter, {});
    const [lost, none] = [project.openReview(), project.openReview()];
    project.startChecks(lost);
    project.losePipeline(lost);
    await sync();
    const { id } = bundle(lost)["merge-request.json"].head_pipeline;
    expect([bundle(lost)["pipeline.json"], bundle(none)["pipeline.json"]]).toEqual([
      { id, unavailable: "not_found" },
      null,
    ]);
  });
});

it.each([
  ["issues", "issues"],
  ["reviews", "merge requests"],
  ["ci", "pipelines"],
])(
  "lists %s that are turned off as unsupported, and mirrors them once they are back",
  async (feature, name) => {
    const { sync, project, manifest, expectMirrored } = await setUp(adapter, {
      issues: 2,
      reviews: 2,
      closed: 4,
    });
    project.disable(feature);
    await sync();
    expect(manifest().unsupported_resources).toEqual([name]);
    expectMirrored(project.items());
    project.enable(feature);
    await sync({ reconcile: feature === "ci" });
    expect(manifest().unsupported_resources).toEqual([]);
    expectMirrored(feature === "ci" ? undefined : project.items());
  },
);

describe("secrets", () => {
  it("stores this project's to-dos alone, even if the server sends more", async () => {
    const { sync, project, server, read } = await setUp(adapter);
    const other = server.addProject("acme/secret");
    other.addTodo(other.openIssue());
    project.addTodo(project.openItems()[0]);
    server.inject({ match: "/todos", body: [...other.expectedTodos(), ...project.expectedTodos()] });
    await sync();
    expect(read("todos.json")).toEqual(project.expectedTodos());
    expect(read("todos.json")).toHaveLength(1);
  });

  it("drops where the project was imported from, which can hold a login", async () => {
    const { sync, server, read } = await setUp(adapter, {});
    await sync();
    const project = read("project.json");
    const source = "https://git.example/widgets.git?private_token=secret";
    const body = { ...project, import_url: source, import_error: `Could not clone ${source}` };
    const fault = server.inject({ match: /projects\/\d+$/, body });
    await sync();
    expect([fault.hits, read("project.json")]).toEqual([1, project]);
  });

  it("drops runners_token, also from the Rust tool's mirror", async () => {
    const { sync, project, dir, everything } = await setUp(adapter);
    await writeRustMirror(project, dir);
    expect(everything()).toContain(project.runnersToken);
    await sync();
    expect(everything()).not.toContain(project.runnersToken);
  });
});

it.each([true, false])("keeps within a limit per minute (headers: %s)", async (headers) => {
  const { sync, server, clock, expectMirrored } = await setUp(
    adapter,
    { issues: 12 },
    { rateLimit: { perMinute: 20, headers } },
  );
  const start = clock.now();
  await sync({ afterMs: 0 });
  expectMirrored();
  expect(clock.now() - start).toBeGreaterThanOrEqual(2 * MINUTE);
  expect(server.log.requests.some(({ status }) => status === 429)).toBe(!headers);
});

it("mirrors a project in nested subgroups with an OAuth token, and lists its group", async () => {
  const { sync, server, manifest } = await setUp(adapter);
  const name = "acme/tools/deep/widgets.js";
  server.addProject(name, { private: true, members: [people.maintainer] }).seed({ issues: 1 });
  const token = server.addOAuthToken();
  await sync({ name, token });
  expect(manifest()).toMatchObject({ identity: `localhost/${name}`, state: "complete" });
  const account = new GitLabAccount("localhost", {
    token,
    apiUrl: server.apiUrl,
    transport: httpsTransport({ ca: server.ca }),
  });
  expect((await listProjects("acme", account)).map((project) => project.name)).toEqual([
    "acme/widgets",
    name,
  ]);
});
