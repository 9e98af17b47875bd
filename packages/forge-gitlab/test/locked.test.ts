import { setUp } from "@x/forge-suite";
import { DAY } from "@x/test-forge";
import { expect, it } from "vitest";
import { adapter } from "./adapter.js";

// `state=opened` does not list a merge request that is being merged, and one can stay so for good.
async function withReview() {
  const world = await setUp(adapter, { issues: 1, reviews: 1 });
  const review = world.project.openReview();
  const inIndex = () =>
    world.read("index.json").filter(({ raw_paths }) => raw_paths[0].startsWith(`${review.dir}/`));
  function expectState(state) {
    expect(inIndex()).toMatchObject([{ state, details: "current" }]);
    expect(world.read("open-merge-requests.json")).toContainEqual(
      expect.objectContaining({ iid: review.number, state }),
    );
    expect(world.status({ deep: true })).toMatchObject({ state: "complete", problems: [] });
  }
  return { ...world, review, inIndex, expectState };
}

it.each([
  ["before the first sync", false, false],
  ["between two syncs", true, false],
  ["without a new updated_at", true, true],
])("keeps a merge request in the index that was locked %s", async (_when, wasMirrored, isSilent) => {
  const { project, review, sync, clock, expectState } = await withReview();
  if (wasMirrored) await sync();
  clock.advance(DAY);
  if (isSilent) project.silently(() => project.setBeingMerged(review));
  else project.setBeingMerged(review);
  for (const afterMs of [DAY, DAY, DAY, 7 * DAY, DAY]) {
    await sync({ afterMs });
    expectState("locked");
  }
});

it("follows a locked merge request back to open, and to its merge", async () => {
  const { project, review, sync, inIndex, expectState } = await withReview();
  project.setBeingMerged(review);
  await sync();
  project.setBeingMerged(review, false);
  await sync();
  expectState("opened");
  project.setBeingMerged(review);
  await sync();
  project.merge(review);
  await sync();
  expect(inIndex()).toEqual([]);
});

it("looks a merge request up that stays locked, and fetches none of its files again", async () => {
  const { project, review, sync, server, requestsFor } = await withReview();
  await sync();
  project.setBeingMerged(review);
  for (let run = 0; run < 3; run++) await sync();
  expect(server.log.matching("iids")).toHaveLength(1);
  expect(server.log.matching(requestsFor(review))).toEqual([]);
});
