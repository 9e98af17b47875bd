import { readdirSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR, MINUTE } from "@x/test-forge";
import { expect, it } from "vitest";
import { setUp } from "./world.js";

const OPEN = {
  issue: (project, title) => project.openIssue({ title }),
  review: (project, title) => project.openReview({ title }),
};
const KINDS = Object.keys(OPEN);

export function rollback(adapter) {
  /** A mirrored project, and a dump of its server. */
  async function afterDump() {
    const world = await setUp(adapter, {});
    const { project, clock, dir, read } = world;
    const old = { issue: project.openIssue({ title: "Old" }), review: project.openReview({ title: "Old" }) };
    const restore = project.dump();
    clock.advance(HOUR);
    const bundles = () =>
      adapter.layout.kinds.flatMap(({ directory, files: [main] }) =>
        world.paths().includes(directory)
          ? readdirSync(join(dir, directory)).map((number) => ({
              dir: `${directory}/${number}`,
              title: read(`${directory}/${number}/${main}`).title,
              gone: read(`${directory}/${number}/sync-meta.json`).gone?.reason,
            }))
          : [],
      );
    return {
      ...world,
      old,
      rollBack() {
        restore();
        clock.advance(HOUR);
      },
      bundles,
      /** The titles of the bundles that are gone, with the reason of each. */
      gone: () => Object.fromEntries(bundles().flatMap(({ title, gone }) => (gone ? [[title, gone]] : []))),
      textOf: ({ dir: path }) =>
        JSON.stringify(readdirSync(join(dir, path)).map((file) => read(`${path}/${file}`))),
    };
  }

  const cases = KINDS.flatMap((lost) =>
    KINDS.flatMap((successor) =>
      ["open", "closed"].flatMap((state) =>
        ["at once", "after a sync that missed it"].map((when) => ({ lost, successor, state, when })),
      ),
    ),
  );
  // Where issues and reviews are numbered apart, one cannot take the other's number.
  const possible = cases.filter(
    ({ lost, successor }) => lost === successor || adapter.layout.provider !== "gitlab",
  );

  it.each(possible)("keeps a lost $state $lost whose number a new $successor takes $when", async (each) => {
    const { sync, project, rollBack, bundles, gone, textOf, paths, status, expectMirrored } =
      await afterDump();
    const lost = OPEN[each.lost](project, "Lost");
    project.comment(lost, "Only the mirror has this");
    if (each.state === "closed") project.close(lost);
    await sync({ closed: true });
    rollBack();
    if (each.when !== "at once") await sync({ closed: true, reconcile: true });
    expect(OPEN[each.successor](project, "New").number).toBe(lost.number);

    await expect(sync({ closed: true })).rejects.toMatchObject({
      code: "ERR_ROLLED_BACK",
      message: expect.stringMatching(new RegExp(`lost all or part of [a-z ]+ ${lost.number}\\.`)),
      hint: expect.stringContaining("--state lost"),
    });
    expect(status({ deep: true })).toMatchObject({ problems: [], manifest: { caught_up: true } });
    expect(gone()).toEqual({ Lost: "lost" });
    expect(textOf(bundles().find(({ title }) => title === "Lost"))).toContain("Only the mirror has this");
    // Neither item passes for an edit of the other.
    expect(paths().filter((path) => /earlier.*json/.test(path))).toEqual([]);

    await sync({ closed: true });
    expectMirrored(project.items());
    await sync({ closed: true, afterMs: 8 * DAY });
    expect(gone()).toEqual({ Lost: "lost" });
  });

  it("finds all that was lost at the first sign, and is quiet when their numbers are given out", async () => {
    const { sync, project, clock, rollBack, gone, expectMirrored } = await afterDump();
    const [first, closed, spam] = ["First", "Closed", "Spam", "Last"].map((title) =>
      project.openIssue({ title }),
    );
    await sync();
    project.delete(spam);
    project.close(closed);
    await sync({ reconcile: true });
    clock.advance(MINUTE);
    project.comment(first, "Written after the deletion");
    await sync();
    rollBack();
    project.openIssue();
    await expect(sync()).rejects.toMatchObject({ code: "ERR_ROLLED_BACK" });
    const expected = { First: "lost", Closed: "lost", Spam: "deleted", Last: "lost" };
    expect(gone()).toEqual(expected);
    for (let left = 3; left > 0; left--) project.openIssue();
    await sync();
    expectMirrored();
    expect(gone()).toEqual(expected);
  });

  it.each(KINDS.flatMap((kind) => [false, true].map((isReused) => [kind, isReused])))(
    "keeps the newer state of the %s that has lost a comment (its id given out again: %s)",
    async (kind, isReused) => {
      const { sync, project, old, rollBack, bundles, textOf, expectMirrored } = await afterDump();
      project.comment(old[kind], "Only the mirror has this");
      await sync();
      rollBack();
      if (isReused) project.comment(old[kind], "Something else");
      await expect(sync({ reconcile: !isReused })).rejects.toMatchObject({ code: "ERR_ROLLED_BACK" });
      const copies = bundles().filter(({ gone }) => gone === "lost");
      expect(copies.map(textOf)).toEqual([expect.stringContaining("Only the mirror has this")]);
      await sync();
      expectMirrored();
    },
  );

  it("notices that a new comment has a lower id than one that has gone", async () => {
    const { sync, project, old, rollBack, bundles, textOf } = await afterDump();
    project.comment(old.review, "This takes an id");
    project.deleteComment(old.review, project.comment(old.review, "And so does this"));
    project.comment(old.issue, "Only the mirror has this");
    await sync();
    rollBack();
    project.comment(old.issue, "Something else");
    await expect(sync()).rejects.toMatchObject({ code: "ERR_ROLLED_BACK" });
    expect(lostText(bundles(), textOf)).toContain("Only the mirror has this");
  });

  it.each(["before", "after"])(
    "keeps a lost edit of an item that is fetched %s the first sign",
    async (when) => {
      const { sync, project, clock, old, rollBack, bundles, textOf } = await afterDump();
      project.editBody(old.issue, "Only the mirror has this");
      project.openIssue({ title: "Lost" });
      await sync();
      rollBack();
      const changes = [() => project.label(old.issue, "bug"), () => project.openIssue()];
      for (const change of when === "after" ? changes : changes.reverse()) {
        change();
        clock.advance(2 * MINUTE);
      }
      await expect(sync({ concurrency: 1 })).rejects.toThrow(/part of issue 1, issue \d\./);
      expect(lostText(bundles(), textOf)).toContain("Only the mirror has this");
    },
  );

  it("does not take an item that was deleted before the dump for lost", async () => {
    const { sync, project, clock, gone } = await afterDump();
    const spam = project.openIssue({ title: "Spam" });
    project.close(spam);
    await sync({ closed: true });
    project.delete(spam);
    const restore = project.dump();
    clock.advance(HOUR);
    project.openIssue({ title: "Lost" });
    await sync({ closed: true, reconcile: true, afterMs: HOUR });
    restore();
    clock.advance(HOUR);
    project.openIssue();
    await expect(sync({ closed: true })).rejects.toMatchObject({ code: "ERR_ROLLED_BACK" });
    expect(gone()).toEqual({ Spam: "deleted", Lost: "lost" });
  });

  it("keeps both items when one number is lost twice", async () => {
    const { sync, project, rollBack, gone } = await afterDump();
    project.openIssue({ title: "First" });
    await sync();
    for (const title of ["Second", "Third"]) {
      rollBack();
      project.openIssue({ title });
      await expect(sync()).rejects.toThrow(/all or part of issue \d\.$/);
    }
    expect(gone()).toEqual({ First: "lost", Second: "lost" });
  });

  it("loses nothing, and still raises the alarm, if it is killed at any request", async () => {
    for (let killAt = 1, isKilled = true; isKilled; killAt += 3) {
      const { sync, project, server, rollBack, gone, killPoint, expectMirrored } = await afterDump();
      for (const title of ["First", "Second"]) project.openIssue({ title });
      await sync();
      rollBack();
      project.openIssue();
      let [requests, rewind] = [0, undefined];
      server.beforeRequest = () => {
        if (++requests === killAt) rewind = killPoint();
      };
      await expect(sync({ concurrency: 1 })).rejects.toMatchObject({ code: "ERR_ROLLED_BACK" });
      server.beforeRequest = undefined;
      isKilled = rewind !== undefined;
      rewind?.();
      if (isKilled) await expect(sync()).rejects.toMatchObject({ code: "ERR_ROLLED_BACK" });
      expect(gone()).toEqual({ First: "lost", Second: "lost" });
      await sync();
      expectMirrored();
    }
  });
}

function lostText(bundles, textOf) {
  return bundles
    .filter(({ gone }) => gone === "lost")
    .map(textOf)
    .join();
}
