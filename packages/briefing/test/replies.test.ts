import { describe, expect, test } from "vitest";
import { contributor, FORGES, me, newcomer, reviewer, setUp, titles } from "./world.js";

describe.each([...FORGES, "forgejo"])("%s", (provider) => {
  test("a reply follows my words, quotes them, names me or is on my item", async () => {
    const { project, sync, briefing, entry, greenReview, tick } = await setUp(provider);
    const say = (ref, by, body = "Thanks. Which version is that? I tried two.") => (
      tick(),
      project.comment(ref, body, { by })
    );
    const inThread = (ref, by, replyTo) => (tick(), project.reviewComment(ref, "Why so?", { by, replyTo }));
    const stories = {
      "after my comment": (ref) => (say(ref, me), say(ref, contributor)),
      "in my thread": (ref) => inThread(ref, contributor, inThread(ref, me)),
      "approval with a remark": (ref) => {
        say(ref, me);
        tick();
        project.approve(ref, { body: "Fine, but the other overload needs the same change." });
      },
      "before others spoke": (ref) => (say(ref, me), say(ref, contributor), say(ref, reviewer)),
      "quotes me": (ref) => (
        say(ref, me, "The **cache** is never emptied."),
        say(ref, reviewer, `@${contributor} please rebase.`),
        say(ref, contributor, "> The cache is never emptied.\r\n\r\nIt is, on exit.")
      ),
      "names me": (ref) => (
        say(ref, me),
        say(ref, reviewer, `@${contributor} please rebase.`),
        say(ref, contributor, `I did as ${me} said.`)
      ),
      "answers my threads at once": (ref) => (inThread(ref, me), say(ref, contributor, "All are mended.")),
      "asks after my approval": (ref) => (project.approve(ref, { by: me }), say(ref, contributor)),
      "- thanks for my approval": (ref) => (
        project.approve(ref, { by: me }),
        say(ref, contributor, "Thanks for the review.")
      ),
      "- speaks to another": (ref) => (
        say(ref, me),
        say(ref, contributor, `@${reviewer} what do you think?`),
        say(ref, reviewer)
      ),
      "- quotes another": (ref) => (
        say(ref, reviewer, "The cache is never emptied."),
        say(ref, me),
        say(ref, contributor, "> The cache is never emptied.\n\nIt is, on exit.")
      ),
      "- an order to a bot": (ref) => (say(ref, me), say(ref, contributor, "/retest")),
      "- done with my thread": (ref) => (
        inThread(ref, contributor, inThread(ref, me)),
        tick(),
        project.approve(ref, { by: me })
      ),
      "- answered": (ref) => (say(ref, me), say(ref, contributor), say(ref, me)),
      "- in another thread": (ref) => (
        inThread(ref, me),
        inThread(ref, contributor, inThread(ref, reviewer))
      ),
      "- resolved": (ref) => project.resolveThread(ref, inThread(ref, contributor, inThread(ref, me))),
      "- from a bot": (ref) => (say(ref, me), say(ref, project.bot)),
      "- a bare approval": (ref) => (say(ref, me), say(ref, reviewer, "LGTM, thanks!")),
      "- no part of mine": (ref) => (say(ref, reviewer), say(ref, contributor)),
      "- closed": (ref) => (say(ref, me), say(ref, contributor), project.close(ref)),
    };
    for (const [title, story] of Object.entries(stories)) story(greenReview({ title }));
    const mine = project.openIssue({ title: "on my item", by: me });
    say(mine, newcomer);
    await sync();
    const turn = briefing().sections.your_turn;
    expect(titles(turn).sort()).toEqual(
      [...Object.keys(stories).filter((title) => !title.startsWith("-")), "on my item"].sort(),
    );
    expect(turn.find(({ title }) => title === "before others spoke").reason).toBe(
      `reply from ${contributor}`,
    );
    for (const { reasons } of turn) expect(reasons).toContain("replied");
    expect(entry(mine)).toMatchObject({
      reason: `reply from ${newcomer}`,
      quote: { author: newcomer, text: "Which version is that?" },
    });
  });

  test("a mention in a resolved thread is dealt with", async () => {
    const { project, sync, entry, greenReview } = await setUp(provider);
    const ref = greenReview();
    const thread = project.reviewComment(ref, `@${me} is this right?`);
    await sync();
    expect(entry(ref).section).toBe("your_turn");
    project.resolveThread(ref, thread);
    await sync({ reconcile: true });
    expect(entry(ref).section).not.toBe("your_turn");
  });
});
