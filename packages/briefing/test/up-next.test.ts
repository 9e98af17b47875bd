import { addSampleContent, DAY } from "@x/test-forge";
import { expect, test } from "vitest";
import { score } from "../src/brief/score.js";
import { brief } from "../src/index.js";
import { contributor, FORGES, me, newcomer, reviewer, setUp, titles } from "./world.js";

test("Up next is five items across all mirrors, and a limit only counts the rest", async () => {
  const worlds = await Promise.all(FORGES.map(setUp));
  for (const { project, sync } of worlds) {
    addSampleContent(project);
    await sync();
  }
  const [{ places, clock }] = worlds;
  const mirrors = worlds.map(({ open }) => open());
  for (const limit of [Infinity, 3]) {
    const { up_next, sections } = brief(mirrors, { ...places, nowMs: clock.now(), limit }).briefing;
    expect(up_next).toHaveLength(5);
    expect(new Set(up_next.map(({ provider }) => provider))).toEqual(new Set(FORGES));
    expect(Object.values(sections).flat()).toEqual(expect.arrayContaining(up_next));
  }
  const { briefing } = brief(mirrors, { ...places, nowMs: clock.now(), limit: 2 });
  expect(briefing.headline).toBe("4 for you, 2 blocked, 2 ready, 2 unanswered, 4 changed.");
  expect(briefing.sections.your_turn).toMatchObject([
    { source: "localhost/acme/widgets", kind: "merge-request", reference: "!3" },
    { source: "acme/widgets", kind: "pull", reference: "#7" },
  ]);
  expect(briefing.omitted).toMatchObject({ your_turn: 2, blocked: 0, changed: 2 });
});

test("a question to me on an old issue goes before new work by others", async () => {
  const { project, sync, briefing, tick } = await setUp("github");
  const old = project.openIssue({ title: "old" });
  tick(200 * DAY);
  project.comment(old, `@${me} can this be closed?`);
  tick(DAY / 2);
  for (let count = 0; count < 6; count++) project.openReview();
  await sync();
  expect(briefing().up_next[0].title).toBe("old");
});

test("among equals, the work of those whom I usually join goes first", async () => {
  const { project, sync, briefing, tick } = await setUp("github");
  for (const by of [contributor, newcomer, contributor, newcomer]) {
    const ref = project.openReview({ by });
    project.approve(ref, { by: by === contributor ? me : reviewer });
    project.merge(ref);
  }
  tick(20 * DAY);
  for (const by of [contributor, newcomer]) project.openReview({ title: by, by });
  await sync();
  expect(titles(briefing().up_next)).toEqual([contributor, newcomer]);
  expect(titles(briefing({ me: [reviewer] }).up_next)).toEqual([newcomer, contributor]);
});

test("what is ready goes first for those who have been seen merging", async () => {
  const { project, sync, briefing, greenReview } = await setUp("github");
  project.merge(project.openReview({ by: newcomer }), { by: me });
  project.approve(greenReview({ title: "ready" }));
  greenReview({ title: "new" });
  await sync();
  expect(titles(briefing().up_next)).toEqual(["ready", "new"]);
  expect(titles(briefing({ me: [newcomer] }).up_next)).toEqual(["new", "ready"]);
});

test("of two replies, that on which I worked for more days goes first", async () => {
  const { project, sync, briefing, tick } = await setUp("github");
  const [busy, brief] = ["busy", "brief"].map((title) => project.openIssue({ title }));
  for (const ref of [busy, busy, busy, brief]) {
    tick(DAY);
    project.comment(ref, "A thought.", { by: me });
  }
  tick();
  for (const ref of [busy, brief]) project.comment(ref);
  await sync();
  expect(titles(briefing().up_next)).toEqual(["busy", "brief"]);
});

test.each([
  ["quietDays", 20, -1],
  ["ageDays", 200, -1],
  ["myDays", 3, 1],
  ["joinRate", 1, 1],
  ["askedDays", 2, 1],
  ["isBackWithMe", true, 1],
  ["canMerge", true, 1],
  ["isReview", false, -1],
  ["isDraft", true, -1],
])("%s of %s moves the score by the sign %i", (name, value, sign) => {
  const usual = { quietDays: 2, ageDays: 20, myDays: 0, joinRate: 0.3, askedDays: Infinity };
  const signals = { ...usual, isBackWithMe: false, canMerge: false, isReview: true, isDraft: false };
  expect(Math.sign(score({ ...signals, [name]: value }) - score(signals))).toBe(sign);
});

test("the quote is the sentence that caused the entry", async () => {
  const { project, sync, entry, tick } = await setUp("github");
  const cases = [
    [`It broke in 2.4. @${me} can you check \`lock()\`? More below.`, `@${me} can you check \`lock()\`?`],
    [`> @${me} said so\n\n\`\`\`\n@${me}\n\`\`\`\nIs it so, @${me}?`, `Is it so, @${me}?`],
    [`The cache leaks on exit.\r\n\r\ncc @${me}`, `The cache leaks on exit. cc @${me}`],
    [
      `See e.g. the parser, @${me}, which\nwraps its lines. No more.`,
      `See e.g. the parser, @${me}, which wraps its lines.`,
    ],
    [`崩溃了。请@${me}看看这个问题。谢谢。`, `请@${me}看看这个问题。`],
    [
      `${"word ".repeat(200)}@${me} ${"more ".repeat(200)}`,
      expect.stringMatching(/^….{20,80}@sample-maintainer.{100,180}…$/),
    ],
  ];
  const refs = cases.map(([body]) => {
    const ref = project.openIssue();
    tick();
    project.comment(ref, body, { by: reviewer });
    return ref;
  });
  const template = project.openReview({
    body: "<!-- Fill this in. -->\n## Summary\n- [x] Tested\n\nIt adds [a cache](https://forge.example/1). That is all.",
  });
  project.requestReview(template, me);
  await sync();
  expect(refs.map((ref) => entry(ref).quote.text)).toEqual(cases.map(([, quote]) => quote));
  expect(entry(refs[0]).quote).toMatchObject({
    author: reviewer,
    url: expect.stringContaining("#issuecomment-"),
    file: `${refs[0].dir}/comments.json`,
  });
  expect(entry(template).quote).toMatchObject({ author: contributor, text: "It adds a cache.", id: null });
});

test("a login or a configured label that occurs nowhere gets a warning with the nearest match", async () => {
  const { project, sync, briefing } = await setUp("github");
  project.openIssue({ by: me, labels: ["needs-info", "bug"] });
  project.assign(project.openIssue(), "only-assigned", { by: "only-assigned" });
  await sync();
  expect(briefing({ me: [me, "Only-Assigned"], waitingLabels: ["Needs info"] }).warnings).toEqual([]);
  expect(briefing({ me: ["sample-maintaner"], waitingLabels: ["needs-inof"] }).warnings).toEqual([
    `The login "sample-maintaner" occurs nowhere. Did you mean "${me}"?`,
    'The label "needs-inof" occurs nowhere. Did you mean "needs-info"?',
  ]);
});
