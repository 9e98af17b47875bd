import { DAY, HOUR, MINUTE, people } from "@x/test-forge";
import { expect, it } from "vitest";
import { BUNDLES, setUp } from "./world.js";

export function changes(adapter) {
  it("rewrites nothing but the manifest when nothing changed", async () => {
    const { sync, snapshot } = await setUp(adapter);
    await sync();
    const before = snapshot();
    expect(await sync()).toMatchObject({ state: "complete", itemsChanged: 0 });
    expect(await sync({ reconcile: true })).toMatchObject({ state: "complete", itemsChanged: 0 });
    expect(snapshot()).toEqual(before);
  });

  it.each([
    ["a comment", (project, issue) => project.comment(issue, "New")],
    ["a title", (project, issue) => project.retitle(issue, "New")],
    ["a label", (project, issue) => project.label(issue, "new")],
    ["a new issue", (project) => project.openIssue()],
    ["a new review", (project) => project.openReview()],
    ["a push", (project, _issue, review) => project.push(review)],
    ["a forced push", (project, _issue, review) => project.push(review, { force: true })],
    ["an approval", (project, _issue, review) => project.approve(review, { by: people.reviewer })],
    ["a review comment", (project, _issue, review) => project.reviewComment(review, "New")],
  ])("picks up %s, and touches no other item", async (_name, change) => {
    const { sync, project, expectMirrored, read, manifest } = await setUp(adapter);
    await sync();
    change(project, project.openItems("issue")[0], project.openItems("review")[0]);
    expect((await sync()).itemsChanged).toBe(1);
    expectMirrored();
    const { changed_issues, changed_reviews } = manifest().counts;
    expect([read("changed-items.json").length, changed_issues + changed_reviews]).toEqual([1, 1]);
  });

  it("keeps the last state of what closes, and takes it back when it reopens", async () => {
    const { sync, project, expectMirrored } = await setUp(adapter);
    await sync();
    const [[issue], [review]] = [project.openItems("issue"), project.openItems("review")];
    project.close(issue);
    project.merge(review);
    await sync();
    expectMirrored(project.items());
    project.reopen(issue);
    await sync();
    expectMirrored(project.items());
  });

  it("mirrors an item that opened and closed between two runs", async () => {
    const { sync, project, expectMirrored } = await setUp(adapter);
    await sync();
    project.close(project.openIssue());
    await sync();
    expectMirrored(project.items());
  });

  it("notices a second change that shares the first one's timestamp", async () => {
    const { sync, project, expectMirrored, server, requestsFor } = await setUp(adapter);
    const [issue] = project.openItems("issue");
    const comment = project.comment(issue, "First");
    await sync({ afterMs: 0 });
    const { updatedAt } = project.item(issue);
    project.editComment(issue, comment, "Second");
    expect(project.item(issue).updatedAt).toBe(updatedAt);
    await sync({ afterMs: 3 * HOUR });
    expectMirrored();
    await sync();
    expect(server.log.matching(requestsFor(issue))).toEqual([]);
  });

  it("notices a change that became visible after the time it carries", async () => {
    const { sync, project, clock, expectMirrored } = await setUp(adapter);
    await sync();
    project.at(clock.now() - 4 * MINUTE, () => project.close(project.openItems()[0]));
    await sync();
    expectMirrored(project.items());
  });

  it("takes its cursor from the server, however wrong the local clock is", async () => {
    const { sync, project, clock, expectMirrored } = await setUp(adapter);
    const ahead = { now: () => clock.now() + 2 * DAY, sleep: (ms, signal) => clock.sleep(ms, signal) };
    await sync({ clock: ahead });
    project.close(project.openItems()[0]);
    await sync({ clock: ahead });
    expectMirrored(project.items());
  });

  it("follows checks to their end, though the review's timestamp stays", async () => {
    const { sync, project, expectMirrored, expectBundle, server, requestsFor, bundle } = await setUp(adapter);
    const [review] = project.openItems("review");
    project.push(review);
    project.startChecks(review);
    await sync();
    expectBundle(review);
    const checks = adapter.layout.kinds.find(({ isReview }) => isReview).files.at(-1);
    for (const change of [
      () => project.finishChecks(review, "failure"),
      () => project.startChecks(review),
      () => project.finishChecks(review, "success"),
    ]) {
      change();
      await sync();
      expect(bundle(review)[checks]).toEqual(project.expectedBundle("review", review.number)[checks]);
    }
    expectMirrored();
    await sync();
    await sync();
    expect(server.log.matching(/check-runs|pipelines\/\d/)).toEqual([]);
    expect(server.log.matching(requestsFor(review))).toEqual([]);
  });

  it("finds silent changes in the weekly reconciliation", async () => {
    const { sync, project, expectMirrored, snapshot, manifest, clock } = await setUp(adapter);
    const [issue] = project.openItems("issue");
    const comment = project.comment(issue, "Before");
    await sync();
    const before = snapshot(BUNDLES);
    project.silently(() => project.editComment(issue, comment, "After"));
    await sync({ afterMs: 6 * DAY });
    if (!adapter.hasCommentFeed) expect(snapshot(BUNDLES)).toEqual(before);
    await sync({ afterMs: DAY });
    expectMirrored();
    expect(manifest().reconciliation_in_progress).toBe(false);
    expect(Date.parse(manifest().last_reconciliation_at)).toBe(clock.now());
  });

  it("backfills closed items once", async () => {
    const { sync, project, expectMirrored, server } = await setUp(adapter, { issues: 2, closed: 6 });
    expect(await sync({ closed: true })).toMatchObject({ state: "complete", backfillInProgress: false });
    expectMirrored(project.items());
    await sync({ closed: true });
    expect(server.log.total).toBeLessThanOrEqual(7);
  });
}
