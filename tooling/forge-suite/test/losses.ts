import { rmSync, symlinkSync, truncateSync, writeFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { lockMirror } from "@x/mirror";
import { DAY } from "@x/test-forge";
import { expect, it } from "vitest";
import { before, BUNDLES, setUp } from "./world.js";

export function losses(adapter) {
  it("keeps a deleted item's bundle, and marks it gone", async () => {
    const { sync, project, bundle, meta, expectMirrored, clock } = await setUp(adapter);
    await sync();
    const [issue] = project.openItems("issue");
    const kept = bundle(issue);
    project.delete(issue);
    await sync({ reconcile: true });
    const { gone } = meta(issue);
    expect([gone.reason, Date.parse(gone.at)]).toEqual(["deleted", clock.now()]);
    await sync({ reconcile: true });
    expectMirrored();
    expect([bundle(issue), meta(issue).gone]).toEqual([kept, gone]);
  });

  it("does not go on believing the 404s of an item that is still listed", async () => {
    const { sync, project, server, meta, status, expectMirrored } = await setUp(adapter, {});
    const issue = project.openIssue();
    await sync();
    project.comment(issue);
    const match = ({ path, query }) =>
      new RegExp(`/issues/${issue.number}\\b`).test(path) || query.has("iids[]");
    server.inject({ match, status: 404, times: Infinity });
    for (let run = 0; run < 3; run++) await sync({ afterMs: DAY });
    expect(status().gaps).toMatchObject([
      { reason: expect.stringMatching(/lists issues\/1, but answers 404/) },
    ]);
    server.clearFaults();
    await sync();
    expect([meta(issue).gone, status().gaps]).toEqual([undefined, []]);
    expectMirrored();
  });

  it("marks a deleted closed item gone in the weekly pass, and asks for no other", async () => {
    const { sync, project, server, meta, requestsFor } = await setUp(adapter, {});
    const [deleted, kept] = [project.openIssue(), project.openIssue()];
    for (const issue of [deleted, kept]) project.close(issue);
    await sync({ closed: true });
    project.delete(deleted);
    await sync({ closed: true, afterMs: 8 * DAY });
    expect([meta(deleted).gone?.reason, meta(kept).gone]).toEqual(["deleted", undefined]);
    expect(server.log.matching(requestsFor(kept))).toEqual([]);
    await sync({ closed: true, afterMs: 8 * DAY });
    expect(server.log.matching(requestsFor(deleted))).toEqual([]);
  });

  it("finds a deleted closed item when the listing takes two runs", async () => {
    const { sync, project, meta } = await setUp(adapter, { closed: 110 });
    await sync({ closed: true });
    const deleted = project.items("issue").at(-1);
    project.delete(deleted);
    const stop = new AbortController();
    const onEvent = ({ type, listing }) => type === "page" && /^(closed|all) i/.test(listing) && stop.abort();
    await sync({ closed: true, afterMs: 8 * DAY, signal: stop.signal, onEvent });
    await sync({ closed: true });
    expect(project.items().filter((item) => meta(item).gone)).toEqual([]);
    expect(meta(deleted).gone?.reason).toBe("deleted");
  });

  it("checks the files of a deleted item too, which no sync can restore", async () => {
    const { sync, project, dir, kindOf, status } = await setUp(adapter);
    await sync();
    const [issue] = project.openItems("issue");
    project.delete(issue);
    await sync({ reconcile: true });
    const [main, comments] = kindOf(issue).files.map((file) => `${issue.dir}/${file}`);
    truncateSync(join(dir, main), 1);
    rmSync(join(dir, comments));
    expect(status({ deep: true }).problems).toEqual([
      { path: main, problem: "unreadable", irreplaceable: true },
      { path: comments, problem: "missing", irreplaceable: true },
    ]);
  });

  it.each([
    ["before a run", /./],
    ["during a run", /\/issues\/\d/],
  ])("marks nothing gone when access is lost %s", async (_name, moment) => {
    const { sync, project, server, snapshot, manifest, expectMirrored } = await setUp(adapter);
    await sync();
    const kept = snapshot(/^(index|open-|[a-z-]+\/)/);
    before(server, moment, () => project.revokeAccess());
    await expect(sync({ reconcile: "full" })).rejects.toMatchObject({ code: "ERR_NO_ACCESS" });
    expect(snapshot(/^(index|open-|[a-z-]+\/)/)).toEqual(kept);
    expect(manifest()).toMatchObject({ state: "failed", failure: expect.stringContaining("404") });
    project.restoreAccess();
    await sync();
    expectMirrored();
  });

  it.each([
    ["the same numbers", { issues: 3, reviews: 2 }],
    ["no items", {}],
  ])("refuses another project that took the name, with %s", async (_name, content) => {
    const { sync, project, snapshot } = await setUp(adapter);
    await sync();
    const kept = snapshot(BUNDLES);
    const other = project.replace().seed(content);
    other.openItems().forEach((item) => other.comment(item, "Other"));
    await expect(sync({ reconcile: true })).rejects.toMatchObject({ code: "ERR_OTHER_PROJECT" });
    expect(snapshot(BUNDLES)).toEqual(kept);
  });

  it("finds missing files, and restores them in the next run", async () => {
    const { sync, project, dir, kindOf, status, expectMirrored } = await setUp(adapter, {
      issues: 2,
      reviews: 1,
      closed: 1,
    });
    await sync({ closed: true });
    const lost = project.items().map((item) => `${item.dir}/${kindOf(item).files[1]}`);
    for (const path of lost) rmSync(join(dir, path));
    expect(status().state).toBe("inconsistent");
    expect(
      status()
        .problems.map(({ path }) => path)
        .sort(),
    ).toEqual(lost.sort());
    await sync();
    expectMirrored(project.items());
  });

  it.each(["index.json", "open-issues.json", "changed-items.json", "manifest.json", "issues", ".forge-sync"])(
    "rebuilds a deleted %s",
    async (path) => {
      const { sync, dir, expectMirrored } = await setUp(adapter);
      await sync();
      rmSync(join(dir, path), { recursive: true });
      await sync();
      expectMirrored();
    },
  );

  it("finds damaged files with a deep check, and repairs them in a reconciliation", async () => {
    const { sync, project, dir, files, status, expectMirrored } = await setUp(adapter, {
      issues: 2,
      reviews: 1,
      closed: 2,
    });
    await sync({ closed: true });
    const damaged = files().filter((path) => /^[^.].*\.json$/.test(path) && !/manifest|sync-meta/.test(path));
    for (const path of damaged) truncateSync(join(dir, path), 1);
    expect(status({ deep: true }).problems).toContainEqual({
      path: "issues/1/issue.json",
      problem: "unreadable",
    });
    await sync({ reconcile: true });
    expectMirrored(project.items());
  });

  it("writes through no symbolic link that was put in the mirror", async () => {
    const { sync, project, dir, scratch, expectMirrored } = await setUp(adapter);
    await sync();
    const [first, second] = project.openItems("issue");
    writeFileSync(join(scratch, "outside"), "mine");
    rmSync(join(dir, first.dir, "issue.json"));
    symlinkSync(join(scratch, "outside"), join(dir, first.dir, "issue.json"));
    project.retitle(first, "New");
    await sync();
    expectMirrored();
    expect(readFileSync(join(scratch, "outside"), "utf8")).toBe("mine");

    rmSync(join(dir, second.dir), { recursive: true });
    symlinkSync(scratch, join(dir, second.dir));
    await expect(sync()).rejects.toThrow(/symbolic link/);
    expect(() => readFileSync(join(scratch, "issue.json"))).toThrow(/ENOENT/);
  });

  it("writes no more once its lock is gone", async () => {
    const { sync, project, dir, server, snapshot, manifest } = await setUp(adapter);
    await sync();
    project.openItems().forEach((item) => project.comment(item, "New"));
    let kept;
    before(server, /\/(issues|pulls|merge_requests)\/\d/, () => {
      rmSync(join(dir, ".forge-sync/lock"), { recursive: true });
      kept = [snapshot(), manifest()];
    });
    await expect(sync({ concurrency: 1 })).rejects.toMatchObject({ code: "ERR_LOCK_LOST" });
    expect([snapshot(), manifest()]).toEqual(kept);
  });

  it("tells which paths changed, across runs", async () => {
    const { sync, project, dir } = await setUp(adapter);
    const withStore = async (use) => {
      const store = await lockMirror(dir);
      return Promise.resolve(use(store)).finally(() => store.close());
    };
    await sync();
    expect(await withStore((store) => store.changedPaths())).toBeUndefined();
    await withStore((store) => store.forgetChanges());
    const changed = project.openItems("issue").slice(0, 2);
    for (const issue of changed) {
      project.comment(issue, "New");
      await sync();
    }
    expect((await withStore((store) => store.changedPaths())).sort()).toEqual(
      [
        "changed-items.json",
        "index.json",
        "manifest.json",
        "open-issues.json",
        ...adapter.layout.projectFiles,
        ...changed.map((item) => item.dir),
      ].sort(),
    );
  });
}
