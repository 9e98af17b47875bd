import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR, MINUTE } from "@x/test-forge";
import { expect, it } from "vitest";
import { before, setUp } from "./world.js";

const DETAIL = /\/(issues|pulls|merge_requests)\/\d/;
const LATER_PAGE = /\/issues\?.*(after=|[?&]page=(?!1\b))/;
const LONG_PAUSE = { status: 429, headers: { "retry-after": "1800" } };

export function resumption(adapter) {
  it("does not ask again in every run for listed items that were deleted", async () => {
    const { sync, project, server, requestsFor, expectMirrored } = await setUp(adapter);
    await sync();
    const [bad] = project.openItems("issue");
    project.comment(bad, "New");
    const spam = [project.openIssue(), project.openIssue()];
    server.inject({ match: DETAIL, ...LONG_PAUSE });
    await sync({ concurrency: 1 });
    spam.forEach((item) => project.delete(item));
    const fault = server.inject({ match: requestsFor(bad), status: 400, times: Infinity });
    await expect(sync({ afterMs: HOUR })).rejects.toThrow(bad.dir);
    fault.remove();
    await sync();
    expect(spam.flatMap((item) => server.log.matching(requestsFor(item)))).toEqual([]);
    expectMirrored();
  });

  it.each([
    ["closed", (project, item) => project.silently(() => project.close(item))],
    ["deleted", (project, item) => project.delete(item)],
  ])("drops an item that a killed reconciliation had found %s", async (_name, change) => {
    const { sync, project, server, killPoint, expectMirrored } = await setUp(adapter);
    await sync();
    const [issue] = project.openItems("issue");
    before(server, /\/issues\?.*(since|updated_after)/, () => change(project, issue));
    let rewind;
    await sync({ reconcile: true, onEvent: ({ path }) => path === issue.dir && (rewind = killPoint()) });
    rewind();
    await sync();
    expectMirrored();
  });

  it("lists again when the checkpoint of an unfinished listing is lost", async () => {
    const { sync, server, dir, files, expectIndex } = await setUp(adapter, { issues: 203 });
    for (const after of [0, 1]) {
      server.inject({ match: LATER_PAGE, after, ...LONG_PAUSE });
      expect((await sync({ afterMs: HOUR })).state).toBe("partial");
    }
    for (const path of files().filter((name) => name.endsWith("bootstrap.json"))) rmSync(join(dir, path));
    await sync({ afterMs: HOUR });
    expectIndex();
  });

  it.each([
    ["a key", (text) => text.replace('"paths"', '"pbths"')],
    ["a digit", (text) => text.replace(/(?<="startedAt":)1/, "2")],
  ])("ignores a checkpoint in which %s is damaged", async (_name, damage) => {
    const { sync, project, server, dir, files, expectMirrored } = await setUp(adapter);
    await sync();
    const [first, second] = project.openItems("issue");
    project.comment(first, "New");
    server.inject({ match: DETAIL, ...LONG_PAUSE });
    await sync();
    const path = join(
      dir,
      files().find((name) => name.endsWith("delta.json")),
    );
    writeFileSync(path, damage(readFileSync(path, "utf8")));
    project.close(second);
    await sync({ afterMs: HOUR });
    expectMirrored(project.items());
  });

  it("reconciles every week, and backfills, though one item keeps failing", async () => {
    const { sync, project, server, requestsFor, expectBundle, expectMirrored } = await setUp(adapter, {
      issues: 2,
      closed: 2,
    });
    const [bad, good] = project.openItems("issue");
    const comment = project.comment(good, "Before");
    const fault = server.inject({ match: requestsFor(bad), status: 400, times: Infinity });
    const fails = (afterMs) => expect(sync({ afterMs, closed: true })).rejects.toThrow(bad.dir);
    await fails(HOUR);
    project
      .items()
      .filter(({ state }) => state !== "open")
      .forEach(expectBundle);
    for (const body of ["First week", "Second week"]) {
      project.silently(() => project.editComment(good, comment, body));
      await fails(7 * DAY);
      expectBundle(good);
    }
    fault.remove();
    await sync({ closed: true });
    expectMirrored(project.items());
  });

  it("restores a closed item's whole directory in a reconciliation", async () => {
    const { sync, project, dir, expectMirrored } = await setUp(adapter, { issues: 1, closed: 2 });
    await sync({ closed: true });
    rmSync(join(dir, project.items().find(({ state }) => state !== "open").dir), { recursive: true });
    await sync({ closed: true, reconcile: true });
    expectMirrored(project.items());
  });

  it("follows an item that closed just before issues were turned off for a while", async () => {
    const { sync, project, expectMirrored } = await setUp(adapter);
    await sync();
    project.close(project.openItems("issue")[0]);
    project.disable("issues");
    project.comment(project.openItems("review")[0], "Moves the cursor");
    await sync({ reconcile: true });
    project.enable("issues");
    await sync({ reconcile: true });
    expectMirrored(project.items());
  });

  it("follows a merged review's checks to their end without its cache", async () => {
    const { sync, project, dir, expectMirrored } = await setUp(adapter, {});
    const review = project.openReview({ fork: "public" });
    await sync();
    project.startChecks(review);
    project.merge(review);
    await sync();
    await sync();
    rmSync(join(dir, ".forge-sync/cache"), { recursive: true });
    project.finishChecks(review, "success");
    await sync({ afterMs: 7 * DAY });
    expectMirrored([review]);
  });

  it("follows checks that end days after the merge", async () => {
    const { sync, project, expectMirrored } = await setUp(adapter, {});
    await sync();
    const review = project.openReview();
    project.startChecks(review);
    project.merge(review);
    await sync();
    await sync({ afterMs: 2 * DAY });
    project.finishChecks(review, "success");
    await sync({ afterMs: adapter.hasCheckFeed ? MINUTE : DAY });
    expectMirrored([review]);
  });

  it("misses nothing that changed while a run was held up after its change query", async () => {
    const { sync, project, server, clock, expectMirrored } = await setUp(adapter);
    await sync();
    project.openIssue();
    let requests = 0;
    server.beforeRequest = () => {
      if (++requests !== 2) return;
      project.close(project.openItems()[0]);
      clock.advance(20 * MINUTE);
    };
    await sync();
    await sync();
    expectMirrored(project.items());
  });
}
