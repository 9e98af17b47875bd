import { DAY } from "@x/test-forge";
import { describe, expect, test } from "vitest";
import { briefingText, markRead, readItem } from "../src/index.js";
import { contributor, FORGES, me, reviewer, setUp, titles } from "./world.js";

describe.each(FORGES)("%s", (provider) => {
  const file = (github, gitlab) => (provider === "github" ? github : gitlab);

  test("a review is owed until it is given", async () => {
    const { project, sync, entry, greenReview } = await setUp(provider);
    const ref = greenReview();
    project.requestReview(ref, me);
    await sync();
    expect(entry(ref)).toMatchObject({
      section: "your_turn",
      reason: "review requested",
      file: `${ref.dir}/${file("pull.json", "merge-request.json")}`,
      url: expect.stringMatching(/^https:.*\/1$/),
    });
    expect(entry(ref, { me: [reviewer] }).section).not.toBe("your_turn");
    project.review(ref, "changes_requested", { by: me });
    await sync();
    expect(entry(ref).section).toBe("changed");
  });

  test("a promise to review is no review", async () => {
    const { project, sync, entry, greenReview, tick } = await setUp(provider);
    const ref = greenReview();
    project.requestReview(ref, me);
    tick();
    project.comment(ref, "I will look tomorrow.", { by: me });
    tick();
    project.comment(ref, "Thank you. Begin with the parser.", { by: contributor });
    await sync();
    expect(entry(ref)).toMatchObject({
      section: "your_turn",
      reason: `review requested; reply from ${contributor}`,
    });
  });

  test.each([false, true])("a push since my review waits for the next one (forced: %s)", async (force) => {
    const { project, sync, entry, greenReview, tick } = await setUp(provider);
    const ref = greenReview();
    project.review(ref, "changes_requested", { by: me });
    tick();
    project.push(ref, { force });
    await sync();
    expect(entry(ref)).toMatchObject({
      section: "your_turn",
      reason: expect.stringMatching(/^pushed since/),
    });
    project.approve(ref, { by: me });
    await sync();
    expect(entry(ref).section).not.toBe("your_turn");
  });

  test("my own push to a branch that I reviewed is not my turn", async () => {
    const { project, sync, entry, greenReview, tick } = await setUp(provider);
    const ref = greenReview();
    project.approve(ref, { by: me });
    tick();
    project.push(ref, { by: me });
    await sync();
    expect(entry(ref).section).toBe("needs_review");
  });

  test.each(["comment", "reviewComment"])("my %s clears a push, until the next push", async (say) => {
    const { project, sync, entry, greenReview, tick } = await setUp(provider);
    const ref = greenReview();
    project.review(ref, "changes_requested", { by: me });
    for (const act of [() => project.push(ref), () => project[say](ref, "One is left.", { by: me })]) {
      tick();
      act();
    }
    await sync();
    expect(entry(ref).reasons).not.toContain("pushed_since_review");
    project.push(ref, { force: true });
    await sync();
    expect(entry(ref).reasons[0]).toBe("pushed_since_review");
  });

  test("a request counts from when it was made, and by whom", async () => {
    const { project, sync, entry, greenReview, tick } = await setUp(provider);
    const [asked, own, routed, assigned] = [1, 2, 3, 4].map(() => greenReview());
    tick(40 * DAY);
    const since = new Date(project.now()).toISOString();
    project.requestReview(asked, me);
    project.requestReview(own, me, { by: me });
    project.requestReview(routed, me, { by: project.bot });
    project.assign(assigned, me, { by: reviewer });
    await sync();
    expect([asked, routed, assigned].map((ref) => entry(ref))).toMatchObject([
      { section: "your_turn", since },
      { section: "your_turn", since },
      { section: "your_turn", since, reason: `assigned by ${reviewer}` },
    ]);
    expect(entry(own).section).not.toBe("your_turn");
  });

  test("a mention waits until I answer, under any of my logins", async () => {
    const { project, sync, entry } = await setUp(provider);
    const ref = project.openIssue();
    project.comment(ref, `What do you think, @${me.toUpperCase()}?`, { by: reviewer });
    await sync();
    expect(entry(ref)).toMatchObject({
      section: "your_turn",
      reason: `mentioned by ${reviewer}`,
      file: `${ref.dir}/${file("comments.json", "discussions.json")}`,
    });
    project.comment(ref, "Fine.", { by: "my-other-login" });
    await sync();
    expect(entry(ref).section).toBe("your_turn");
    expect(entry(ref, { me: [`@${me}`, "My-Other-Login"] }).section).toBe("changed");
    project.comment(ref, "Fine.", { by: me });
    await sync();
    expect(entry(ref).section).toBe("changed");
  });

  test("only prose mentions", async () => {
    const { project, sync, briefing } = await setUp(provider);
    const calling = [
      `@${me}.`,
      `(@${me})`,
      `cc @other/@${me}`,
      `请@${me}看看`,
      "ping @acme/core",
      `a\r\n@${me}\r\n`,
    ];
    const silent = [
      `\`@${me}\``,
      `\`\`\`\r\n@${me}\r\n\`\`\``,
      `> @${me} said so`,
      `write to x@${me}.example`,
      `https://social.example/@${me}`,
      `@${me}-2`,
      `<!-- @${me} -->`,
    ];
    for (const body of [...calling, ...silent]) project.openIssue({ title: JSON.stringify(body), body });
    await sync();
    const found = titles(briefing({ me: [me, "acme/core"] }).sections.your_turn);
    expect(found.map((title) => JSON.parse(title))).toEqual(calling);
  });

  test("a mention after closing stays until I answer or dismiss it", async () => {
    const { project, sync, entry, look, tick, open, places } = await setUp(provider);
    const [before, after] = [project.openIssue({ body: `@${me}` }), project.openIssue()];
    tick();
    for (const ref of [before, after]) project.close(ref, { by: reviewer });
    tick();
    project.comment(after, `@${me} it is back.`);
    await sync();
    expect([entry(before).section, entry(after).section]).toEqual(["changed", "your_turn"]);
    look().acknowledge();
    expect(entry(after).section).toBe("your_turn");
    const undo = markRead(open(), readItem(open(), `#${after.number}`, places).offer(), places);
    expect(entry(after)).toBeUndefined();
    undo();
    expect(entry(after).section).toBe("your_turn");
    project.comment(after, "I will look.", { by: me });
    await sync();
    expect(entry(after)).toBeUndefined();
  });

  test("an assignment waits until I answer, unless I made it", async () => {
    const { project, sync, entry, tick } = await setUp(provider);
    const [given, taken, review] = [project.openIssue(), project.openIssue(), project.openReview()];
    project.comment(given, "Earlier words do not count.", { by: me });
    tick();
    project.assign(given, me, { by: reviewer });
    project.assign(review, me, { by: reviewer });
    project.assign(taken, me, { by: me });
    await sync();
    expect(entry(given)).toMatchObject({ section: "your_turn", reason: `assigned by ${reviewer}` });
    expect(entry(review).reasons[0]).toBe("assigned");
    expect(entry(taken).section).not.toBe("your_turn");
    project.comment(given, "On it.", { by: me });
    await sync();
    expect(entry(given).section).toBe("changed");
  });

  test("bots fold into one line, never make it my turn, and hide no person", async () => {
    const { project, sync, entry, briefing, tick } = await setUp(provider);
    const by = project.bot;
    const update = project.openReview({ by, body: `@${me}` });
    project.requestReview(update, me, { by });
    const [nagged, asked] = [project.openIssue({ by: me }), project.openIssue({ body: `@${me}` })];
    tick(DAY);
    project.assign(nagged, me, { by });
    for (const ref of [nagged, asked]) project.comment(ref, `@${me} this is stale.`, { by });
    await sync();
    const sinceMs = project.now() - DAY / 2;
    expect([entry(update, { sinceMs }), entry(nagged, { sinceMs })]).toEqual([undefined, undefined]);
    expect(entry(asked).reason).toBe(`mentioned by ${contributor}`);
    expect(briefing({ sinceMs }).bots).toEqual({ items: 2, logins: [by] });
    expect(briefingText(briefing({ sinceMs }))).toContain(`Bots: 2 items (${by})`);
  });

  test("what has waited over 14 days is the backlog, which shows a count and the first three", async () => {
    const { project, sync, briefing, tick } = await setUp(provider);
    const refs = [..."abcde"].map((title) => (tick(DAY), project.openIssue({ title, body: `@${me}` })));
    tick(13.5 * DAY);
    await sync();
    expect(titles(briefing().sections.your_turn)).toEqual(["e"]);
    expect(titles(briefing().sections.backlog)).toEqual([..."dcba"]);
    expect(briefing().sections.backlog[0]).toMatchObject({
      reason: `mentioned by ${contributor}`,
      quote: { text: `@${me}` },
    });
    expect(briefing({ me: [me, "acme/core"] }).sections).toEqual(briefing().sections);
    expect(titles(briefing().up_next)[0]).toBe("e");
    expect(briefing().headline).toBe("1 for you, 4 in your backlog.");
    expect(briefingText(briefing({ limit: 10 }))).toContain("Backlog (4), 1 left out");
    project.comment(refs[0], `@${me} any news?`);
    await sync();
    expect(titles(briefing().sections.your_turn)).toEqual(["a", "e"]);
  });

  test("what I have not read does not grow old, and a reply that I have read ends when its item goes stale", async () => {
    const { project, sync, look, entry, tick } = await setUp(provider);
    const [replied, mentioned] = [project.openIssue({ by: me }), project.openIssue({ by: me })];
    await sync();
    look().acknowledge();
    tick();
    project.comment(replied, "It happens here too.");
    project.comment(mentioned, `@${me} any news?`);
    const sections = () => [replied, mentioned].map((ref) => entry(ref).section);
    tick(8 * DAY);
    await sync();
    const { acknowledge } = look();
    tick(30 * DAY);
    expect(sections()).toEqual(["your_turn", "your_turn"]);
    acknowledge();
    expect(sections()).toEqual(["backlog", "backlog"]);
    const nowMs = project.now() - 30 * DAY;
    expect([replied, mentioned].map((ref) => entry(ref, { nowMs }).section)).toEqual([
      "backlog",
      "your_turn",
    ]);
  });

  test("a push calls back a reviewer of long ago only once, unless they block the merge", async () => {
    const { project, sync, briefing, greenReview, tick } = await setUp(provider);
    const stories = {
      "first push": { verdict: "approved", pushes: 1 },
      blocking: { verdict: "changes_requested", pushes: 2 },
      "- second push": { verdict: "approved", pushes: 2 },
      "- a draft": { verdict: "changes_requested", pushes: 1, then: (ref) => project.setDraft(ref, true) },
      "- parked": { verdict: "changes_requested", pushes: 1, then: (ref) => project.label(ref, "On hold") },
    };
    const all = Object.entries(stories).map(([title, story]) => ({ ...story, ref: greenReview({ title }) }));
    for (const { ref, verdict } of all) project.review(ref, verdict, { by: me });
    tick();
    for (const { ref, pushes } of all) if (pushes > 1) project.push(ref);
    tick(40 * DAY);
    for (const { ref, then } of all) {
      project.push(ref);
      then?.(ref);
    }
    await sync();
    const turn = briefing().sections.your_turn;
    expect(titles(turn).sort()).toEqual(["blocking", "first push"]);
    expect(turn.map(({ wanted }) => wanted)).toEqual(["Review again", "Review again"]);
  });

  test("my change is my turn until somebody is asked to review it, or comes", async () => {
    const { project, sync, briefing, greenReview } = await setUp(provider);
    greenReview({ title: "alone", by: me });
    greenReview({ by: me, body: `cc @${reviewer}` });
    project.requestReview(greenReview({ by: me }), reviewer, { by: me });
    project.approve(greenReview({ by: me }), { by: reviewer });
    await sync();
    expect(briefing().sections.your_turn).toMatchObject([
      { title: "alone", wanted: "Find a reviewer", quote: null },
    ]);
  });

  test("without me, the personal sections say so", async () => {
    const { project, sync, briefing } = await setUp(provider);
    project.openIssue({ body: `@${me}` });
    await sync();
    const anonymous = briefing({ me: [] });
    expect(anonymous.sections.your_turn).toEqual([]);
    expect(briefingText(anonymous)).toMatch(/Your turn\n {2}Unknown: .*--me.*\n\nBlocked\n {2}Unknown/);
  });

  test("an unresolved thread waits for all in it but the last to speak", async () => {
    const { project, sync, entry, greenReview } = await setUp(provider);
    const ref = greenReview({ by: me });
    const thread = project.reviewComment(ref, "Why?", { by: reviewer });
    const turns = () => [me, reviewer].map((login) => entry(ref, { me: [login] }).section === "your_turn");
    await sync();
    expect(entry(ref).reason).toBe("1 unresolved thread");
    expect(turns()).toEqual([true, false]);
    project.reviewComment(ref, "Because.", { by: me, replyTo: thread });
    await sync();
    expect(turns()).toEqual([false, true]);
    project.resolveThread(ref, thread);
    await sync({ reconcile: true });
    expect(turns()).toEqual([false, false]);
  });
});

describe("gitlab", () => {
  test("a to-do is my turn until it is done, even on a closed item", async () => {
    const { project, sync, entry } = await setUp("gitlab");
    const [ref, bots] = [project.openIssue({ by: me }), project.openIssue({ by: me })];
    project.close(ref);
    const todo = project.addTodo(ref, { action: "marked", by: me });
    project.addTodo(bots, { by: project.bot });
    await sync();
    expect(entry(ref)).toMatchObject({ section: "your_turn", reason: "to-do: marked", file: "todos.json" });
    expect(entry(bots).section).toBe("changed");
    project.finishTodo(todo);
    await sync();
    expect(entry(ref).section).toBe("changed");
  });

  test("a to-do about something that is not mirrored is still shown", async () => {
    const { project, sync, edit, briefing } = await setUp("gitlab");
    project.addTodo(project.openIssue({ by: me }));
    await sync();
    edit("todos.json", ([todo]) => [{ ...todo, target_type: "Commit", target: { title: "A commit" } }]);
    expect(briefing().sections.your_turn).toMatchObject([{ kind: "todo", number: null, title: "A commit" }]);
  });
});
