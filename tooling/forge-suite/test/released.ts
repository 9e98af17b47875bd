import { chmodSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readEarlier } from "@x/mirror";
import { DAY, MINUTE } from "@x/test-forge";
import { expect, it } from "vitest";
import { BUNDLES, setUp } from "./world.js";

/** `fixtures/` holds mirrors that commit 559d774 wrote, of the project that is made again here. */
export function released(adapter) {
  const fixture = join(import.meta.dirname, "fixtures", adapter.layout.provider);

  async function setUpReleased() {
    const world = await setUp(adapter, {});
    const { project, dir, server, files, manifest, clock } = world;
    const issue = project.openIssue({ title: "An issue", body: "Its body" });
    const comment = project.comment(issue, "A comment");
    const review = project.openReview({ title: "A review", body: "Its body", commits: 1, files: 1 });
    project.reviewComment(review, "A remark");
    clock.advance(20 * MINUTE);
    cpSync(fixture, dir, { recursive: true });
    chmodSync(dir, 0o700);
    // The test forge has another port each time.
    const { host } = new URL(manifest().api_url);
    for (const path of files().map((file) => join(dir, file)))
      writeFileSync(path, readFileSync(path, "utf8").replaceAll(host, server.host));
    return { ...world, issue, comment, review };
  }

  it("opens a released mirror whole, and rewrites none of its items", async () => {
    const { sync, status, snapshot } = await setUpReleased();
    expect(status({ deep: true })).toMatchObject({ state: "complete", problems: [], gaps: [] });
    const before = snapshot(BUNDLES);
    await sync();
    expect(snapshot(BUNDLES)).toEqual(before);
    expect(status({ deep: true })).toMatchObject({ state: "complete", problems: [] });
  });

  it("keeps a released mirror's text when it is edited, and takes no other for an edit", async () => {
    const { sync, project, dir, issue, comment, review, kindOf, expectMirrored } = await setUpReleased();
    project.editComment(issue, comment, "Other words");
    await sync({ afterMs: 7 * DAY, reconcile: "full" });
    expectMirrored();
    const kept = (item) =>
      readEarlier(dir, { kind: kindOf(item), number: item.number }).map(({ text }) => text);
    expect([kept(issue), kept(review)]).toEqual([["A comment"], []]);
  });
}
