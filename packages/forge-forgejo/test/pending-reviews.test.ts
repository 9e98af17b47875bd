import { setUp } from "@x/forge-suite";
import { people } from "@x/test-forge";
import { it } from "vitest";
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
