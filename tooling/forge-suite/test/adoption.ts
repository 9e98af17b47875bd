import { DAY, MINUTE, writeRustMirror } from "@x/test-forge";
import { expect, it } from "vitest";
import { setUp } from "./world.js";

export function adoption(adapter) {
  it("adopts the Rust tool's mirror, and fetches only what changed since", async () => {
    const world = await setUp(adapter, { issues: 4, reviews: 3, closed: 2 });
    const { sync, project, server, dir, status, requestsFor, expectMirrored } = world;
    await writeRustMirror(project, dir);
    expect(status({ deep: true }).state).toBe("complete");
    const [changed, ...others] = project.openItems();
    project.comment(changed, "New");
    await sync();
    expectMirrored();
    // One item is looked up, to prove that the project is the same.
    expect(others.flatMap((item) => server.log.matching(requestsFor(item))).length).toBeLessThanOrEqual(1);
    await sync({ afterMs: 7 * DAY });
    expect(others.filter((item) => server.log.matching(requestsFor(item)).length === 0)).toEqual([]);
    expectMirrored();
  });

  it("drops the closed rows that the Rust tool leaves in the index", async () => {
    const { sync, project, dir, clock, expectMirrored } = await setUp(adapter);
    await writeRustMirror(project, dir);
    project.close(project.openItems()[0]);
    clock.advance(20 * MINUTE);
    await writeRustMirror(project, dir);
    await sync();
    expectMirrored(project.items());
  });

  it.each(["open", "closed"])(
    "refuses the Rust tool's mirror of an earlier project of that name, all %s",
    async (state) => {
      const { sync, project, dir, snapshot, clock } = await setUp(adapter);
      await writeRustMirror(project, dir);
      if (state === "closed") {
        project.openItems().forEach((item) => project.close(item));
        clock.advance(20 * MINUTE);
        await writeRustMirror(project, dir);
      }
      const kept = snapshot(/\/(?!sync-meta)[^/]+$/);
      clock.advance(DAY);
      project.replace().seed({ issues: 3, reviews: 2 });
      await expect(sync()).rejects.toMatchObject({ code: "ERR_OTHER_PROJECT" });
      expect(snapshot(/^[^.].*\/(?!sync-meta)[^/]+$/)).toEqual(kept);
    },
  );
}
