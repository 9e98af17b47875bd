import { setUp } from "@x/forge-suite";
import { people } from "@x/test-forge";
import { expect, it } from "vitest";
import { forgejoNormaliser } from "../src/index.js";
import { giteaAdapter } from "./adapter.js";

it.each([people.maintainer, people.reviewer])(
  "the text of a pending review by %s is not stored",
  async (by) => {
    const { project, sync, expectMirrored } = await setUp(giteaAdapter, {});
    const pull = project.openReview();
    project.approve(pull);
    project.startReview(pull, 1, { by, body: "A private draft." });
    await sync();
    expectMirrored([pull]);
  },
);

// The timeline has one row for a review that was drafted in the browser, and one more for each saving through the API.
it.each([0, 1, 2])("a review that was saved %i times is dated by its sending", (savings) => {
  const minute = (count) => `2026-03-02T09:0${count}:00.000Z`;
  const user = { id: 1, login: "a" };
  const files = {
    "reviews.json": [{ id: 3, user, state: "COMMENT", body: "Done.", submitted_at: minute(0) }],
    "review-comments.json": [{ id: 6, user, pull_request_review_id: 3, created_at: minute(0) }],
    "events.json": [...[0, 1].slice(0, savings), 5].map((count) => ({
      type: "review",
      review_id: 3,
      created_at: minute(count),
    })),
  };
  const [, pull] = forgejoNormaliser.layout.kinds;
  const { entries } = forgejoNormaliser.item(pull, { state: "open" }, (file) => files[file]);
  expect(entries.map(({ published_at }) => published_at)).toEqual([minute(5), minute(5)]);
});
