import { DAY } from "@x/test-forge";
import { describe, expect, test } from "vitest";
import { contributor, FORGES, me, reviewer, setUp, titles } from "./world.js";

describe.each(FORGES)("%s", (provider) => {
  test("my draft is my turn, after what others wait for, until it is blocked or stale", async () => {
    const { project, sync, briefing, look, entry, tick } = await setUp(provider);
    const asked = project.openIssue({ body: `@${me} is this intended?` });
    await sync();
    look().acknowledge();
    const [mine, failing] = [1, 2].map(() => project.openReview({ by: me, draft: true }));
    project.startChecks(failing, ["test"]);
    project.finishChecks(failing, { test: "failure" });
    const theirs = project.openReview({ draft: true, fork: "public" });
    await sync();
    expect(briefing().sections.your_turn).toMatchObject([
      { kind: "issue", number: asked.number },
      { number: mine.number, reason: "your draft", reasons: ["draft", "opened"] },
    ]);
    expect([failing, theirs].map((ref) => entry(ref).section)).toEqual(["blocked", "unanswered"]);
    look().acknowledge();
    tick(15 * DAY);
    expect(entry(mine)).toMatchObject({ section: "stale", reasons: ["stale"] });
  });

  test("a change that I am working on stays up next when its news is read", async () => {
    const { project, sync, briefing, look, entry, tick } = await setUp(provider);
    const [mine, reviewed, theirs] = [{ title: "mine", by: me }, { title: "reviewed" }, {}].map((options) => {
      const ref = project.openReview(options);
      project.startChecks(ref, ["test"]);
      tick();
      project.approve(ref, { by: reviewer });
      return ref;
    });
    const issue = project.openIssue();
    tick();
    for (const ref of [reviewed, issue]) project.comment(ref, "I will try this on Monday.", { by: me });
    await sync();
    expect(entry(reviewed).section).toBe("changed");
    expect(entry(reviewed).reasons).not.toContain("in_progress");
    look().acknowledge();

    const known = { maintainers: [reviewer] };
    const { up_next, sections, headline } = briefing(known);
    expect(titles(sections.in_progress)).toEqual(["reviewed", "mine"]);
    expect(titles(up_next).sort()).toEqual(["mine", "reviewed"]);
    expect(headline).toBe("Nothing needs you.");
    expect(entry(mine).reason).toBe("yours, in progress");
    expect(entry(reviewed)).toMatchObject({
      reasons: ["in_progress"],
      quote: { author: contributor },
    });
    expect([entry(theirs, known), entry(issue)]).toEqual([undefined, undefined]);
    tick(8 * DAY);
    expect(entry(reviewed).section).toBe("stale");
  });
});
