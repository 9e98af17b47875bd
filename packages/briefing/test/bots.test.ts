// Projects in which bots with ordinary accounts assign, label and merge, and people work in teams.
import { expect, test } from "vitest";
import { contributor, me, reviewer, setUp } from "./world.js";

test("a bot's words ask nothing, but its choice of a reviewer and a change that comes back do", async () => {
  const { project, sync, tick, entry, greenReview } = await setUp("github");
  const say = (ref, by, text) => (tick(), project.comment(ref, text, { by }));
  const stories = {
    "- bors confirms": (ref) => (say(ref, me, "@bors r+"), say(ref, "bors", "It is now in the queue.")),
    "- a configured bot answers": (ref) => (
      say(ref, me, "I will look."),
      say(ref, "ferris", "It conflicts.")
    ),
    "- thanks": (ref) => (say(ref, me, "I will look."), say(ref, contributor, `Thanks a lot @${me}! 🎉`)),
    "Review: assigned": (ref) => project.assign(ref, me, { by: "rustbot" }),
    "Review: handed back"(ref) {
      project.assign(ref, me, { by: "rustbot" });
      say(ref, me, "@rustbot author");
      project.label(ref, "S-waiting-on-author", { by: "rustbot" });
      say(ref, contributor, "@rustbot ready");
      project.unlabel(ref, "S-waiting-on-author", { by: "rustbot" });
    },
    "Answer: is it safe?": (ref) => (say(ref, contributor, `@${me} is it safe?`), say(ref, me, "/retest")),
    "Answer: is it sound?": (ref) => (
      say(ref, contributor, `@${me} is it sound?`),
      say(ref, reviewer, `cc @${me}`)
    ),
    ...Object.fromEntries(
      ["Same here.", "I wondered too."].map((remark, at) => [
        `Answer: 2.${at}`,
        (ref) => (
          say(ref, me, "Which version?"),
          say(ref, reviewer, remark),
          say(ref, contributor, `Version 2.${at}`)
        ),
      ]),
    ),
  };
  const refs = Object.entries(stories).map(([title, story]) => {
    const ref = greenReview({ title });
    story(ref);
    return ref;
  });
  await sync();
  for (const [at, title] of Object.keys(stories).entries()) {
    const { section, wanted, quote } = entry(refs[at], { bots: ["@Ferris"] }) ?? {};
    expect(section === "your_turn" ? wanted : "-", title).toBe(title.split(/[: ]/)[0]);
    if (wanted === "Answer") expect(quote.text).toContain(title.slice("Answer: ".length));
  }
});

test("a team of mine that nobody has called on is not taken for a misspelt login", async () => {
  const { project, sync, briefing } = await setUp("github");
  project.openIssue({ by: me });
  await sync();
  expect(briefing({ me: [me, "acme/core"] }).warnings).toEqual([]);
});

test("what a bot merges once it is approved is not ready for me, but still needs its review", async () => {
  const { project, sync, entry, greenReview } = await setUp("github");
  const approved = [["automerge"], ["lgtm", "approved"], ["DNM"], [], ["lgtm"]].map((labels) =>
    greenReview({ labels }),
  );
  for (const ref of approved) project.approve(ref);
  project.comment(approved[3], "@dependabot squash and merge", { by: reviewer });
  const unreviewed = greenReview({ labels: ["automerge"] });
  await sync();
  expect(approved.map((ref) => entry(ref).section === "ready")).toEqual([false, false, false, false, true]);
  expect(entry(unreviewed).reasons).toContain("needs_review");
});
