import { chmodSync, lstatSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { addSampleContent, people } from "@x/test-forge";
import { expect, it } from "vitest";
import { setUp } from "./world.js";

export function format(adapter) {
  it("mirrors every open item as one request for each file would", async () => {
    const { project, sync, expectMirrored, server } = await setUp(adapter, {
      issues: 6,
      reviews: 6,
      closed: 3,
    });
    addSampleContent(project);
    expect(await sync()).toMatchObject({ state: "complete", itemsPending: 0, stopped: null });
    expectMirrored();
    expect(server.log.matching(({ method, path }) => method !== "GET" && path !== "/graphql")).toEqual([]);
  });

  it("mirrors an empty project", async () => {
    const { sync, read, expectMirrored } = await setUp(adapter, {});
    await sync();
    expectMirrored();
    expect(read("changed-items.json")).toEqual([]);
  });

  it("writes the manifest", async () => {
    const { sync, manifest, project, server, forge } = await setUp(adapter);
    await sync({ programVersion: "1.2.3" });
    expect(manifest()).toMatchObject({
      schema_version: 1,
      program_version: "1.2.3",
      provider: adapter.layout.provider,
      identity: project.identity,
      state: "complete",
      started_at: "2026-03-02T09:10:00Z",
      finished_at: "2026-03-02T09:10:00Z",
      last_complete_at: "2026-03-02T09:10:00Z",
      cursor: { used: "2026-03-02T09:05:00Z", next_safe: "2026-03-02T09:10:00Z" },
      reconciliation_in_progress: false,
      last_reconciliation_at: "2026-03-02T09:10:00Z",
      requests_completed: server.log.total,
      counts: { open_issues: 3, open_reviews: 2, changed_issues: 0, changed_reviews: 0 },
      failure: null,
      api_url: forge().apiUrl,
      authenticated: true,
    });
  });

  it("says partial and authenticated before the first request", async () => {
    const { sync, manifest, server } = await setUp(adapter);
    let first;
    server.beforeRequest = () => void (first ??= manifest());
    await sync();
    expect(first).toMatchObject({ state: "partial", authenticated: true, finished_at: null });
  });

  it("writes an index row in the same words for every forge", async () => {
    const { sync, read, project, kindOf } = await setUp(adapter, {});
    const by = people.reviewer;
    const review = project.openReview({ title: "Cache", by, draft: true, labels: ["bug"], assignees: [by] });
    project.requestReview(review, people.maintainer);
    const sha = project.push(review);
    await sync();
    const { created_at, updated_at, html_url, web_url } = project.expectedRow("review", review.number);
    expect(read("index.json")).toEqual([
      {
        provider: adapter.layout.provider,
        kind: kindOf(review).name,
        number: review.number,
        state: expect.stringMatching(/^open/),
        title: expect.stringContaining("Cache"),
        author: by,
        draft: true,
        created_at,
        updated_at,
        url: html_url ?? web_url,
        labels: ["bug"],
        assignees: [by],
        reviewers: [people.maintainer],
        head_sha: sha,
        raw_paths: kindOf(review).files.map((file) => `${review.dir}/${file}`),
        details: "current",
      },
    ]);
  });

  it("indents every file by two spaces and ends it with a newline", async () => {
    const { sync, files, dir } = await setUp(adapter);
    await sync();
    const published = files().filter((path) => /^[^.].*\.json$/.test(path));
    expect(published.length).toBeGreaterThan(25);
    for (const path of published) {
      const text = readFileSync(join(dir, path), "utf8");
      expect(text, path).toBe(`${JSON.stringify(JSON.parse(text), null, 2)}\n`);
    }
  });

  it("stores every page of a collection as one array", async () => {
    const { sync, project, server, expectMirrored } = await setUp(adapter, {});
    const items = [project.openIssue(), project.openReview({ commits: 120, files: 130 })];
    for (const item of items) for (let n = 0; n < 205; n++) project.comment(item, `Comment ${n}`);
    await sync();
    expectMirrored();
    const pages = server.log.matching(/[?&]page=[23]/).map(({ url }) => url);
    expect(pages).toEqual([...new Set(pages)]);
  });

  it("copes with deleted accounts and forks", async () => {
    const { sync, project, server, expectMirrored } = await setUp(adapter, {});
    const by = people.reviewer;
    const review = project.openReview({ by, fork: "deleted" });
    project.review(review, "approved", { by });
    project.reviewComment(review, "Why?", { by });
    project.comment(project.openIssue({ by }), "Me too", { by });
    server.deleteAccount(by);
    await sync();
    expectMirrored();
  });

  it.each([
    ["new", undefined, 0o700, 0o600],
    ["0700", 0o700, 0o700, 0o600],
    ["0750", 0o750, 0o750, 0o640],
    ["0770", 0o770, 0o770, 0o660],
  ])("takes every mode from a %s root", async (_name, root, directory, file) => {
    const { sync, dir, paths } = await setUp(adapter);
    if (root) mkdirSync(dir);
    if (root) chmodSync(dir, root);
    await sync();
    const wrong = [".", ...paths()].filter((path) => {
      const stats = lstatSync(join(dir, path));
      return (stats.mode & 0o777) !== (stats.isDirectory() ? directory : file);
    });
    expect(wrong).toEqual([]);
  });

  it("never stores the token", async () => {
    const { sync, everything, server } = await setUp(adapter);
    await sync();
    expect(everything()).not.toContain(server.token);
  });

  // Only a token that the client knows can be found in an answer.
  it.runIf(!adapter.keepsOwnToken)("hides a token that the server repeats", async () => {
    const { sync, everything, server } = await setUp(adapter);
    server.inject({ status: 400, body: { message: `Bad token ${server.token}` } });
    const error = await sync().catch((thrown) => thrown);
    expect(error.message).toContain("Bad token");
    expect(error.message + everything()).not.toContain(server.token);
  });
}
