// The rarer ways in which a comment could be taken for read, or a call on me for answered.
import { DAY, HOUR } from "@x/test-forge";
import { describe, expect, test } from "vitest";
import { briefingText, conversationText, markRead, readItem, snooze } from "../src/index.js";
import { contributor, me, reviewer, setUp } from "./world.js";

async function reading(provider) {
  const world = await setUp(provider);
  const options = () => ({ ...world.places, nowMs: world.clock.now() });
  const name = (ref) => `${ref.kind === "review" ? "!" : "#"}${ref.number}`;
  const read = (ref) => readItem(world.open(), name(ref), options());
  return {
    ...{ ...world, read },
    snooze: (ref, untilMs) => snooze(world.open(), name(ref), { ...options(), untilMs }),
    mark: (ref) => markRead(world.open(), read(ref).offer(), world.places),
    unread: (ref) =>
      read(ref).item.conversation.flatMap((step) => (step.new && step.type !== "event" && step.body) || []),
  };
}

test.each(["github", "forgejo"])(
  "a review that was drafted before what I have read is new once sent, on %s",
  async (provider) => {
    const { project, sync, tick, edit, entry, mark, unread, snooze } = await reading(provider);
    const ref = project.openReview();
    const draftedAt = new Date(project.now()).toISOString();
    tick();
    project.reviewComment(ref, "Read already.", { line: 1 });
    tick();
    project.comment(ref, "Take your time.", { by: me });
    await sync();
    mark(ref);
    snooze(ref);
    const drafted = `@${me} does this delete data?`;
    project.reviewComment(ref, drafted, { line: 2 });
    await sync();
    const backdate = (file, field) =>
      edit(`${ref.dir}/${file}`, (rows) => [...rows.slice(0, -1), { ...rows.at(-1), [field]: draftedAt }]);
    backdate("review-comments.json", "created_at");
    // Forgejo dates the review itself by its first draft.
    if (provider === "forgejo") backdate("reviews.json", "submitted_at");
    expect(unread(ref)).toEqual([drafted]);
    expect(entry(ref)).toMatchObject({
      section: "your_turn",
      news: [{ count: 1, quotes: [{ text: drafted }] }],
    });
  },
);

describe.each(["github", "gitlab", "forgejo"])("%s", (provider) => {
  test("a run of nits neither pushes out the comment before it nor goes uncounted", async () => {
    const { project, sync, tick, look, briefing } = await reading(provider);
    const ref = project.openReview();
    await sync();
    look().acknowledge();
    for (const text of ["This deletes my settings.", ...[1, 2, 3, 4, 5].map((n) => `nit: space ${n}`)]) {
      project.comment(ref, text, { by: reviewer });
      tick();
    }
    await sync();
    expect(briefingText(briefing())).toMatch(
      /deletes my settings.*space 5.*sample-reviewer, \dm ago: 3 more comments/s,
    );
  });

  test("closing an item does not answer a comment that mentions me, unless I close it", async () => {
    const { project, sync, tick, look, entry } = await reading(provider);
    const refs = [project.openIssue(), project.openIssue(), project.openIssue()];
    const texts = [`@${me} can you backport this?`, `@${me} can you backport this?`, `Thanks @${me}!`];
    for (const [at, ref] of refs.entries()) project.comment(ref, texts[at]);
    tick(HOUR);
    for (const [at, ref] of refs.entries()) project.close(ref, { by: at === 1 ? me : contributor });
    await sync();
    look().acknowledge();
    expect(refs.map((ref) => entry(ref)?.quote.text)).toEqual([texts[0], undefined, undefined]);
  });

  test("a long snooze keeps its news, even for somebody who has never marked anything", async () => {
    const { project, sync, tick, entry, unread, snooze } = await reading(provider);
    const ref = project.openIssue({ by: reviewer });
    project.comment(ref, "It is worse now.");
    await sync();
    snooze(ref, project.now() + 10 * DAY);
    tick(11 * DAY);
    expect([unread(ref), entry(ref).news.length]).toEqual([["It is worse now."], 1]);
  });
});

test("Undo takes back no later marking, though that marked the same", async () => {
  const { project, sync, mark, unread } = await reading("github");
  const ref = project.openIssue();
  project.comment(ref, "News.");
  await sync();
  const undo = mark(ref);
  mark(ref);
  undo();
  expect(unread(ref)).toEqual([]);
});

test("a new comment that is cut short counts as not shown", async () => {
  const { project, sync, read } = await reading("github");
  const ref = project.openIssue();
  project.comment(ref, "One. Two.");
  await sync();
  const { item, unshown } = read(ref);
  const cut = { ...item, conversation: item.conversation.map((step) => ({ ...step, body: "One.…" })) };
  expect([unshown(item), unshown(cut)]).toEqual([0, 1]);
});

test("the head of a long review names its latest open threads", async () => {
  const { project, sync, tick, read } = await reading("github");
  const ref = project.openReview();
  for (let line = 1; line <= 24; line++, tick()) project.reviewComment(ref, `Point ${line}.`, { line });
  await sync();
  const lines = conversationText(read(ref).item).match(/^Open: .*/gm);
  expect([lines.length, lines[0], lines[5]]).toEqual([
    6,
    expect.stringMatching(/:24, sample-reviewer: Point 24/),
    "Open: 19 earlier threads too",
  ]);
});
