import { HOUR } from "@x/test-forge";
import { describe, expect, test } from "vitest";
import { labelOf } from "../src/conventions.js";
import { contributor, FORGES, me, newcomer, reviewer, setUp, titles } from "./world.js";

describe.each([...FORGES, "forgejo"])("%s", (provider) => {
  test("what is conflicted, unfinished, parked or left to a bot is neither to review nor ready", async () => {
    const { project, sync, briefing, greenReview, tick } = await setUp(provider);
    const labelled = (label) => (ref) => project.label(ref, label);
    const told =
      (body, by = reviewer) =>
      (ref) =>
        project.comment(ref, body, { by });
    const stories = {
      plain: () => undefined,
      "Draft mode for the editor": () => undefined,
      "a blocker": labelled("release-blocker"),
      "told by its author": told("/merge", contributor),
      "told and cancelled": (ref) => (told("bors merge")(ref), tick(), told("bors cancel")(ref)),
      "- conflicts": (ref) => project.setMergeable(ref, false),
      "- [DNM] a trial": () => undefined,
      "- parked": labelled("Parked"),
      "- unfinished": labelled("status: WIP"),
      "- blocked": labelled("S-blocked"),
      "- queued": labelled("S-waiting-on-bors"),
      "- told": told("@merge-bot merge"),
    };
    for (const [title, story] of Object.entries(stories)) {
      story(greenReview({ title }));
      const approved = greenReview({ title });
      project.approve(approved, { by: reviewer });
      story(approved);
    }
    await sync();
    const { sections } = briefing({ maintainers: [contributor] });
    const expected = Object.keys(stories).filter((title) => !title.startsWith("-"));
    expect(titles(sections.needs_review).sort()).toEqual(expected.sort());
    expect(titles(sections.ready).sort()).toEqual(expected);
    expect([sections.needs_review[0].wanted, sections.ready[0].wanted]).toEqual(["Review", "Merge"]);
    const own = briefing({
      maintainers: [contributor],
      parkedLabels: ["*blocker"],
      mergingLabels: [],
    }).sections;
    expect(titles(own.ready)).toEqual(expect.arrayContaining(["- parked", "- queued"]));
    expect(titles(own.ready)).not.toContain("a blocker");
  });

  test("a colleague with write access is no outsider, and their reply is an answer", async () => {
    const { project, sync, briefing, tick } = await setUp(provider);
    project.openReview({ by: contributor });
    const fork = { fork: "public" };
    const own = project.openIssue({ by: "labels-later" });
    project.openIssue({ title: "labelled by a template", by: "uses-template", labels: ["bug"] });
    project.requestReview(project.openReview({ by: me }), reviewer, { by: "asks-reviewers" });
    tick(HOUR);
    project.label(own, "bug", { by: "labels-later" });
    for (const by of [contributor, "labels-later", "asks-reviewers"]) {
      project.openIssue({ by });
      project.comment(project.openIssue({ by: newcomer }), "Confirmed.", { by });
    }
    project.openReview({ title: "from a fork", by: newcomer, ...fork });
    await sync();
    expect(titles(briefing().sections.unanswered).sort()).toEqual(["from a fork", "labelled by a template"]);
  });
});

test("a word of a label counts only as a whole", () => {
  const parked = ["WIP", "status:wip", "🚧 WIP 🚧", "workflow::blocked", "Blocked by upstream", "on-hold"];
  const others = ["swipe", "unblocked", "blocker", "draft-js", "threshold"];
  expect([...parked, ...others].filter((label) => labelOf("parkedLabels", [label], {}))).toEqual(parked);
});
