// The fixtures are the acknowledgements that the first release wrote for the project of `beforeUpgrade`.
import { cpSync } from "node:fs";
import { DAY } from "@x/test-forge";
import { expect, test } from "vitest";
import { FORGES, me, reviewer, setUp } from "./world.js";

async function beforeUpgrade(provider) {
  const world = await setUp(provider);
  const { project, sync, edit } = world;
  const [read, discussed, closed] = ["read", "discussed", "closed"].map((title) =>
    project.openIssue({ title }),
  );
  const review = project.openReview({ title: "review" });
  for (const ref of [read, discussed, review]) project.comment(ref, "Seen.", { by: reviewer });
  project.review(review, "commented", { by: me });
  await sync();
  // An acknowledgement's file is named after the forge's id of the project.
  const pinId = () =>
    edit("manifest.json", (manifest) => ({
      ...manifest,
      project: { id: 7, created_at: "2020-01-01T00:00:00Z" },
    }));
  return { ...world, discussed, closed, pinId };
}

test.each(FORGES)("what the first release acknowledged on %s stays read", async (provider) => {
  const { project, sync, briefing, look, places, tick, discussed, closed, pinId } =
    await beforeUpgrade(provider);
  tick(DAY);
  project.comment(discussed, "New.", { by: reviewer });
  project.close(closed);
  await sync();
  pinId();
  const news = () =>
    Object.values(briefing().sections)
      .flat()
      .flatMap(({ title, changes }) => changes.map((change) => `${title}: ${change}`))
      .sort();
  expect(news()).toContain("read: opened");
  cpSync(new URL("fixtures/released-state", import.meta.url), places.stateDir, { recursive: true });
  expect(news()).toEqual(["closed: closed", "discussed: discussed"]);
  look().acknowledge();
  expect(news()).toEqual([]);
});
