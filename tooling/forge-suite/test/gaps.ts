import { rmSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR, MINUTE, people } from "@x/test-forge";
import { expect, it } from "vitest";
import { before, setUp } from "./world.js";

const DIFF = /\/(files|changes)(\?|$)/;
const DETAIL = /\/(issues|pulls|merge_requests)\/\d/;
const COMMENTS = /\/issues\/\d+\/(timeline|discussions|comments)/;

export function gaps(adapter) {
  const parts = adapter.layout.kinds.find(({ isReview }) => isReview).files;
  const diffFile = parts.find((file) => /^(files|changes)\.json$/.test(file));

  async function withBrokenDiff() {
    const world = await setUp(adapter, { issues: 1, reviews: 1 });
    await world.sync();
    const [review] = world.project.openItems("review");
    const earlier = world.bundle(review)[diffFile];
    world.project.push(review, { files: 5 });
    world.project.startChecks(review);
    world.project.finishChecks(review, "success");
    const fault = world.server.inject({ match: DIFF, status: 500, times: Infinity });
    return { ...world, review, earlier, fault };
  }

  it("keeps the earlier content of a part that fails, marks it, and says so once", async () => {
    const { sync, review, earlier, bundle, meta, status } = await withBrokenDiff();
    const warnings = [];
    const onEvent = (event) => event.type === "warning" && warnings.push(event.message);
    expect((await sync({ onEvent })).state).toBe("complete");
    expect((await sync({ onEvent })).state).toBe("complete");
    expect(bundle(review)[diffFile]).toEqual(earlier);
    expect(meta(review).incomplete).toEqual({ [diffFile]: "unavailable" });
    expect(warnings).toEqual([expect.stringContaining(`${review.dir}/${diffFile} is unavailable`)]);
    expect(status({ deep: true })).toMatchObject({
      state: "complete",
      gaps: [
        { path: `${review.dir}/${diffFile}`, gap: "unavailable", reason: expect.stringContaining("500") },
      ],
    });
  });

  it("asks for such a part in the next run, then at growing intervals, until it is whole", async () => {
    const { sync, server, review, fault, meta, expectMirrored } = await withBrokenDiff();
    await sync();
    const asked = [];
    for (let run = 0; run < 9; run++) {
      await sync({ afterMs: 10 * MINUTE });
      asked.push(server.log.matching(DIFF).length > 0);
    }
    expect(asked).toEqual([true, false, true, false, false, true, false, false, false]);
    fault.remove();
    await sync({ afterMs: HOUR });
    expect(meta(review).incomplete).toBeUndefined();
    expectMirrored();
  });

  it.each([404, 500])("asks for a part within a day, however long it has answered %i", async (status) => {
    const { sync, server, fault, expectMirrored } = await withBrokenDiff();
    fault.remove();
    const lasting = server.inject({ match: DIFF, status, times: Infinity });
    for (let day = 0; day < 12; day++) await sync({ afterMs: DAY });
    lasting.remove();
    await sync({ afterMs: DAY });
    expectMirrored();
  });

  it("asks again for a closed item's part too", async () => {
    const { sync, project, review, fault, expectMirrored } = await withBrokenDiff();
    project.merge(review);
    await sync();
    fault.remove();
    await sync();
    expectMirrored([review]);
  });

  it.each(["its cache was deleted", "the run that met it was killed"])(
    "asks again for a closed item's part although %s",
    async (how) => {
      const { sync, project, server, dir, meta, killPoint, expectMirrored } = await setUp(adapter, {
        reviews: 1,
      });
      await sync();
      const review = project.openReview();
      project.merge(review);
      const fault = server.inject({ match: DIFF, status: 500, times: Infinity });
      let kill;
      await sync({
        afterMs: HOUR,
        onEvent: ({ path }) => void (path === review.dir && (kill ??= killPoint())),
      });
      if (how.endsWith("killed")) kill();
      else rmSync(join(dir, ".forge-sync/cache"), { recursive: true });
      expect(meta(review).gaps).toBeDefined();
      fault.remove();
      await sync();
      expect(meta(review).gaps).toBeUndefined();
      expectMirrored([review]);
    },
  );

  it("calls an outage a failure, and makes no gaps of it", async () => {
    const { sync, server, status, expectMirrored } = await setUp(adapter, { reviews: 12 });
    let outage;
    before(server, DIFF, () => void (outage = server.inject({ status: 503, times: Infinity })));
    await expect(sync()).rejects.toThrow(/503/);
    expect(status().gaps.filter(({ gap }) => gap === "unavailable")).toEqual([]);
    outage.remove();
    await sync();
    expectMirrored();
  });

  it("goes on without a feed that fails, and later reads what it would have shown", async () => {
    const { sync, project, server, status, expectMirrored } = await setUp(adapter, { issues: 1, reviews: 1 });
    const [[issue], [review]] = [project.openItems("issue"), project.openItems("review")];
    const comment = project.reviewComment(review, "Before");
    const comments = project.comment(issue, "Before");
    await sync();
    await sync();
    if (adapter.hasCheckFeed) {
      project.startChecks(review);
      project.finishChecks(review, "success");
    } else if (adapter.hasCommentFeed) project.editComment(issue, comments, "After");
    else project.editComment(review, comment, "After");
    const match = /\/(pulls\/comments|issues\/comments|pipelines)\?/;
    const fault = server.inject({ match, status: 502, times: Infinity });
    for (let run = 0; run < 2; run++) {
      project.openIssue();
      expect((await sync()).state).toBe("complete");
    }
    expect(status().gaps).toContainEqual(expect.objectContaining({ reason: expect.stringContaining("502") }));
    fault.remove();
    await sync();
    expectMirrored();
    expect(status().gaps).toEqual([]);
  });

  it.each([
    ["open", () => undefined],
    ["closed", (project, item) => project.close(item)],
  ])("owes an %s item that fails, however far the cursor moves", async (_name, change) => {
    const { sync, project, server, requestsFor, status, manifest, expectMirrored } = await setUp(adapter);
    await sync();
    const [bad, other] = project.openItems("issue");
    project.comment(bad, "New");
    change(project, bad);
    const fault = server.inject({ match: requestsFor(bad), status: 500, times: Infinity });
    for (let run = 0; run < 3; run++) {
      project.comment(other, "Moves the cursor");
      await expect(sync({ afterMs: HOUR })).rejects.toThrow(bad.dir);
    }
    expect(status().gaps).toEqual([{ path: bad.dir, gap: "owed", reason: expect.stringContaining("500") }]);
    fault.remove();
    await sync();
    expectMirrored(project.items());
    expect(manifest().owed).toBeUndefined();
  });

  it("keeps stored comments when an empty list contradicts the item's count", async () => {
    const { sync, project, server, bundle, status, expectMirrored } = await setUp(adapter, {});
    const issue = project.openIssue();
    project.comment(issue, "Worth keeping");
    await sync();
    project.retitle(issue, "New");
    const fault = server.inject({ match: COMMENTS, status: 200, body: [], times: Infinity });
    expect((await sync()).state).toBe("complete");
    expect(status().gaps).toContainEqual(
      expect.objectContaining({ gap: "unavailable", reason: expect.stringContaining("empty list") }),
    );
    expect(JSON.stringify(bundle(issue))).toContain("Worth keeping");
    fault.remove();
    await sync();
    expectMirrored();
    expect(status().gaps).toEqual([]);
  });

  it("says when most open items vanish at once, and finds them again unaided", async () => {
    const { sync, project, server, read, meta, manifest, expectMirrored } = await setUp(adapter, {
      issues: 4,
    });
    await sync();
    const [closing, ...others] = project.openItems();
    const blind = [
      server.inject({ match: /\/issues\?/, status: 200, body: [], times: Infinity }),
      server.inject({ match: DETAIL, status: 404, times: Infinity }),
    ];
    const warnings = [];
    await sync({
      reconcile: true,
      onEvent: (event) => event.type === "warning" && warnings.push(event.message),
    });
    expect(warnings).toContainEqual(expect.stringContaining("4 of 4 open items vanished at once"));
    expect(read("index.json")).toEqual([]);
    project.close(closing);
    await sync({ afterMs: HOUR });
    blind.forEach((fault) => fault.remove());
    await sync({ afterMs: DAY });
    expectMirrored(project.items());
    expect([closing, ...others].filter((item) => meta(item).gone)).toEqual([]);
    expect(manifest().vanished_at).toBeUndefined();
  });

  it.each([
    ["a verdict", (project, review) => project.approve(review, { by: people.reviewer })],
    ["a comment", (project, review) => project.comment(review, "LGTM, thanks", { by: people.reviewer })],
  ])("looks daily at a review that was approved by %s", async (_name, approve) => {
    const { sync, project, server, requestsFor, expectBundle, meta } = await setUp(adapter, {});
    const [review, unreviewed] = [project.openReview(), project.openReview()];
    for (const item of [review, unreviewed]) {
      project.startChecks(item);
      project.finishChecks(item, "success");
    }
    approve(project, review);
    await sync();
    await sync({ afterMs: 2 * HOUR });
    expect([meta(review).watch?.reason, meta(unreviewed).watch]).toEqual(["approved", undefined]);
    await sync({ afterMs: MINUTE });
    expect(server.log.matching(requestsFor(review))).toEqual([]);
    project.startChecks(review);
    project.finishChecks(review, "failure");
    project.setMergeable(review, false);
    await sync({ afterMs: DAY });
    expectBundle(review);
  });
}
