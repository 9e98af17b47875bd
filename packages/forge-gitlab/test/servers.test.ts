// Servers, gateways and logins as people really have them.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { httpsTransport } from "@x/forge-http";
import { setUp } from "@x/forge-suite";
import { syncMirror } from "@x/mirror";
import { DAY } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { GitLabAccount, gitlabProvider, listProjects } from "../src/index.js";
import { adapter, throughGlab } from "./adapter.js";

const SMALL = { issues: 1, reviews: 1 };

function warningsOf() {
  const warnings = [];
  return { warnings, onEvent: (event) => event.type === "warning" && warnings.push(event.message) };
}

it("keeps the to-dos while they are forbidden, and says so once", async () => {
  const { sync, project, server, read, status } = await setUp(adapter, SMALL);
  project.addTodo(project.openItems()[0]);
  await sync();
  const fault = server.inject({ match: "/todos", status: 403, times: Infinity });
  const { warnings, onEvent } = warningsOf();
  for (let run = 0; run < 2; run++) expect((await sync({ onEvent })).state).toBe("complete");
  expect(warnings).toEqual([expect.stringMatching(/^todos.json is unavailable.*read_api/)]);
  expect([read("todos.json"), status().gaps.map(({ path }) => path)]).toEqual([
    project.expectedTodos(),
    ["todos.json"],
  ]);
  fault.remove();
  await sync();
  expect([read("todos.json"), status().gaps]).toEqual([project.expectedTodos(), []]);
});

it("names a role that may not read diffs once, and fetches them all once it may", async () => {
  const { sync, server, status, expectMirrored } = await setUp(adapter, { reviews: 3 });
  const fault = server.inject({ match: /changes|commits/, status: 403, times: Infinity });
  const { warnings, onEvent } = warningsOf();
  expect((await sync({ onEvent })).state).toBe("complete");
  expect(warnings).toEqual(Array(2).fill(expect.stringContaining("the role Reporter")));
  fault.remove();
  await sync();
  expectMirrored();
  expect(status().gaps).toEqual([]);
});

it.each([
  ["issue", "resource_state_events", "resource-state-events.json", []],
  ["issue", "resource_label_events", "resource-label-events.json", []],
  ["review", "discussions", "discussions.json", []],
  ["review", "commits", "commits.json", []],
  ["review", "changes", "changes.json", { changes_count: "3", changes: [], overflow: false }],
])("keeps an %s's %s when an empty list cannot be right", async (kind, route, file, body) => {
  const { sync, project, server, bundle, meta, expectMirrored } = await setUp(adapter, {});
  const item = kind === "issue" ? project.openIssue() : project.openReview();
  project.comment(item, "Worth keeping");
  project.label(item, "bug");
  project.close(item);
  project.reopen(item);
  await sync();
  const before = bundle(item)[file];
  if (kind === "issue") project.retitle(item, "New");
  else project.push(item);
  const fault = server.inject({ match: `/${route}`, body, times: Infinity });
  await sync();
  expect([bundle(item)[file], meta(item).incomplete]).toEqual([before, { [file]: "unavailable" }]);
  fault.remove();
  await sync();
  expectMirrored();
});

it.each([
  ["a 500", { status: 500 }],
  ["a gateway's 504", { status: 504, body: "<html>" }],
])("asks for smaller pages of every list after %s", async (_name, fault) => {
  const { sync, project, server, status, expectMirrored } = await setUp(adapter, { issues: 23, reviews: 1 });
  for (let made = 0; made < 30; made++) project.comment(project.openItems()[0]);
  const match = ({ query, path }) => query.get("per_page") > 20 && !/issues\/(?!1\/)\d/.test(path);
  server.inject({ ...fault, match, times: Infinity });
  await sync();
  expectMirrored();
  expect(status().gaps).toEqual([]);
});

describe("behind a gateway that drops the paging headers", () => {
  const gateway = { dropsPagingHeaders: true };

  it("reads every discussion, also past a page that is short", async () => {
    const { sync, project, expectMirrored } = await setUp(adapter, {}, { gateway });
    const [full, short] = [project.openIssue(), project.openIssue()];
    project.addHidden(short, "discussions", 40);
    for (let made = 0; made < 130; made++) for (const item of [full, short]) project.comment(item);
    await sync();
    expectMirrored();
  });

  it("lists every item", async () => {
    const { project, forge } = await setUp(adapter, { issues: 200 }, { gateway });
    const connection = forge().connect({ signal: new AbortController().signal, cache: new Map() });
    await connection.start();
    const [listing] = connection.list("open");
    const pages = [await listing.read(undefined)];
    while (pages.at(-1).next) pages.push(await listing.read(pages.at(-1).next));
    const numbers = new Set(pages.flatMap(({ items }) => items.map(({ number }) => number)));
    expect(numbers.size).toBe(project.items().length);
  });
});

describe("behind a proxy that decodes %2F", () => {
  const gateway = { decodesSlashes: true };

  it.each(["acme/tools/widgets", "sample-user/widgets"])(
    "finds %s, and then asks by its id",
    async (name) => {
      const { sync, server, manifest } = await setUp(adapter, {}, { gateway });
      server.addProject(`${name}-old`);
      const { id } = server.addProject(name).seed(SMALL);
      await sync({ name });
      expect(manifest()).toMatchObject({ state: "complete", project: { id } });
      await sync({ name });
      expect([server.log.total, server.log.matching("%2F")]).toEqual([7, []]);
    },
  );

  it("finds a project whose group cannot be listed", async () => {
    const { sync, server, expectMirrored } = await setUp(adapter, SMALL, { gateway });
    server.inject({ match: /groups|users/, status: 403, times: Infinity });
    await sync();
    expectMirrored();
  });

  it("follows a rename without its caches, and still refuses a project that took the name", async () => {
    const { sync, server, project, dir, expectMirrored } = await setUp(adapter, SMALL, { gateway });
    await sync();
    rmSync(join(dir, ".forge-sync/cache"), { recursive: true });
    project.rename("acme/gizmos");
    await sync({ reconcile: true });
    expectMirrored();
    server.addProject("acme/widgets");
    await expect(sync()).rejects.toMatchObject({ code: "ERR_OTHER_PROJECT" });
  });

  it("still says that a wrong name cannot be read", async () => {
    const { sync } = await setUp(adapter, {}, { gateway });
    await expect(sync({ name: "acme/widget" })).rejects.toMatchObject({ code: "ERR_NO_ACCESS" });
  });
});

describe.each([{}, { decodesSlashes: true }])("a wildcard, with the gateway %j", (gateway) => {
  async function list(namespace) {
    const { server } = await setUp(adapter, {}, { gateway });
    server.addProject("acme/tools/one");
    server.addProject("acme/toolshed/two");
    server.addProject("sample-user/copy", { fork: true });
    server.addProject("sample-user/old", { archived: true });
    const { token, apiUrl, ca } = server;
    const account = new GitLabAccount("localhost", { token, apiUrl, transport: httpsTransport({ ca }) });
    return listProjects(namespace, account);
  }

  it("works on a personal namespace, and tells forks and archived projects", async () => {
    expect(await list("sample-user")).toMatchObject([
      { name: "sample-user/copy", fork: true, archived: false },
      { name: "sample-user/old", fork: false, archived: true },
    ]);
  });

  it("works on a subgroup", async () => {
    expect(await list("acme/tools")).toMatchObject([{ name: "acme/tools/one" }]);
  });

  it.each(["nobody", "acme/nothing"])("refuses %s", async (namespace) => {
    await expect(list(namespace)).rejects.toMatchObject({ code: "ERR_NO_ACCESS" });
  });
});

it("gets through all of that with glab too", async () => {
  const gateway = { decodesSlashes: true, dropsPagingHeaders: true };
  const { sync, project, server, meta, bundle } = await setUp(adapter, {}, { gateway });
  const review = project.openReview();
  for (let made = 0; made < 30; made++) project.comment(review);
  server.inject({ match: "/todos", status: 403, times: Infinity });
  server.inject({ match: "/changes", status: 500, times: Infinity });
  server.inject({ match: /discussions\?per_page=100/, status: 502, body: "<html>", times: Infinity });
  server.inject({ match: "/approvals", status: 401 });
  expect((await sync(throughGlab(server, { version: "1.79", withholdsToken: true }))).state).toBe("complete");
  expect(meta(review).incomplete).toEqual({ "changes.json": "unavailable" });
  expect(bundle(review)["discussions.json"]).toHaveLength(30);
});

it("runs the token command again when its token ends in mid-run", async () => {
  const { server, scratch, dir, clock, expectMirrored } = await setUp(adapter);
  const [file, first] = [join(scratch, "token"), server.addToken()];
  writeFileSync(file, first);
  server.beforeRequest = () => {
    if (server.log.total !== 12) return;
    server.revokeToken(first);
    writeFileSync(file, server.token);
  };
  const settings = { host: "localhost", apiUrl: server.apiUrl, tokenCommand: `cat '${file}'` };
  const transport = httpsTransport({ ca: server.ca });
  const account = await gitlabProvider.connect(settings, { transport, clock });
  await syncMirror(dir, account.project("acme/widgets", settings), { clock });
  expectMirrored();
  expect(server.log.requests.some(({ status }) => status === 401)).toBe(true);
});

it("goes on with a first listing that is longer than a turn, and lists no page twice", async () => {
  const { sync, server, read } = await setUp(adapter, { issues: 900, reviews: 150 });
  const listed = [];
  for (let turn = 0; turn < 6; turn++) {
    const stop = new AbortController();
    server.beforeRequest = () => void (server.log.total === 12 && stop.abort());
    await sync({ signal: stop.signal, concurrency: 1 });
    listed.push(
      ...server.log.requests
        .slice(0, 11)
        .map(({ url }) => url)
        .filter((url) => url.includes("state=opened")),
    );
  }
  expect(read("index.json")).toHaveLength(1050);
  expect(server.log.matching("/discussions").length).toBeGreaterThan(0);
  expect(listed).toEqual([...new Set(listed)]);
});

it("fetches nothing again for a new field in the list rows", async () => {
  const { sync, server } = await setUp(adapter, { issues: 2, reviews: 2, closed: 6 });
  await sync();
  server.options.newRowFields = { health_status: null };
  await sync();
  expect(server.log.total).toBe(7);
  await sync({ afterMs: 8 * DAY });
  expect(server.log.matching("/discussions")).toHaveLength(4);
});

it.each([
  [{}, "public"],
  [{ visibility: "internal" }, "private"],
  [{ issues_access_level: "private" }, "private"],
])("notes the visibility after storing something, given %j", async (change, visibility) => {
  const { sync, project, server, read, manifest } = await setUp(adapter, SMALL);
  await sync();
  project.comment(project.openItems()[0]);
  const body = { ...read("project.json"), ...change };
  server.inject({ match: /projects\/\d+$/, after: 1, status: 200, body });
  await sync();
  expect(manifest().visibility).toBe(visibility);
  expect(server.log.matching(/projects\/\d+$/).map(({ headers }) => "if-none-match" in headers)).toEqual([
    false,
    true,
  ]);
});

it("notes that the project has turned private in an idle run too, at no cost", async () => {
  const { sync, project, server, manifest } = await setUp(adapter, SMALL);
  await sync();
  project.options.private = true;
  await sync();
  expect([manifest().visibility, server.log.total]).toEqual(["private", 7]);
});

it("saves labels, milestones and releases in the first sync, and then weekly", async () => {
  const { sync, project, read } = await setUp(adapter, SMALL);
  project.addMilestone("Done", { closed: true });
  project.addRelease("v1");
  await sync();
  expect(read("labels.json").map(({ name }) => name)).toEqual(project.labels.toSorted());
  expect(read("milestones.json")).toMatchObject([{ title: "Done", state: "closed" }]);
  project.addRelease("v2");
  await sync({ afterMs: 6 * DAY });
  expect(read("releases.json")).toMatchObject([{ tag_name: "v1" }]);
  await sync({ afterMs: DAY });
  expect(read("releases.json")).toMatchObject([{ tag_name: "v2" }, { tag_name: "v1" }]);
});

it("mirrors the issues for a guest, who may not read merge requests, and those once the role allows", async () => {
  const { sync, project, server, status, expectBundle, expectMirrored } = await setUp(adapter, {
    issues: 2,
    reviews: 2,
    closed: 2,
  });
  const fault = server.inject({ match: "/merge_requests", status: 403, times: Infinity });
  for (const afterMs of [0, 8 * DAY]) expect((await sync({ afterMs })).state).toBe("complete");
  project.items("issue").forEach(expectBundle);
  expect(status().gaps).toContainEqual(
    expect.objectContaining({
      path: "open merge requests",
      reason: expect.stringContaining("role Reporter"),
    }),
  );
  fault.remove();
  await sync();
  expectMirrored(project.items());

  // A member who is made a guest keeps what was mirrored.
  server.inject({ match: "/merge_requests", status: 403, times: Infinity });
  expect((await sync({ afterMs: 8 * DAY })).state).toBe("complete");
  expectMirrored(project.items());
});
