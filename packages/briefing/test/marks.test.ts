import { expect, test } from "vitest";
import {
  briefingHtml,
  briefingMarkdown,
  briefingText,
  conversationMarkdown,
  conversationText,
  foundMarkdown,
  hitsText,
  listSnoozed,
  listTable,
  newSince,
  show,
  snooze,
  tabSeparated,
} from "../src/index.js";
import { FORGES, me, newcomer, setUp } from "./world.js";

const json = (value) => JSON.stringify(value);
const found = (items) => foundMarkdown({ items, total: items.length, sources: [], notes: [], gaps: [] });
const widths = (render) => [40, 80, Infinity].map((width) => (value) => render(value, { width }));
const FORMATS = {
  list: [...widths(listTable), tabSeparated, found],
  search: [...widths(hitsText), tabSeparated, found],
  show: [...widths(conversationText), conversationMarkdown],
  brief: [...widths(briefingText), briefingMarkdown, briefingHtml],
};

/** Checks each view of the mirror's only item: its formats for `word`, and its JSON for `field`. */
function expectMarked(world, ref, views, word, field) {
  const results = {
    list: world.list({ state: "all" }),
    search: world.search("okapi"),
    show: world.show(ref),
    brief: world.briefing(),
  };
  for (const view of views) {
    expect(json(results[view]), view).toContain(field);
    for (const render of FORMATS[view]) expect(render(results[view]), view).toContain(word);
  }
}

const TITLE = "A title that is long enough to be cut short in a narrow terminal, and then some";

test("a confidential issue is marked in every view, and no other is", async () => {
  const world = await setUp("gitlab");
  const ref = world.project.openIssue({ title: TITLE, body: "An okapi" });
  await world.sync();
  expect(json([world.list(), world.search("okapi"), world.show(ref), world.briefing()])).not.toContain(
    "restricted",
  );
  world.project.makeConfidential(ref);
  await world.sync();
  expectMarked(world, ref, Object.keys(FORMATS), "confidential", '"restricted":true');
  expect(snooze(world.open(), "1", world.places).restricted).toBe(true);
});

test.each(["internal", "confidential"])(
  "a note that is flagged %s is marked wherever its words show",
  async (flag) => {
    const world = await setUp("gitlab");
    const ref = world.project.openIssue({ title: TITLE, body: "A zebra" });
    world.project.comment(ref, `Is it an okapi, @${me}?`);
    await world.sync();
    world.edit(`${ref.dir}/discussions.json`, (threads) =>
      threads.map((thread) => ({
        ...thread,
        notes: thread.notes.map((note) => ({ ...note, [flag]: true })),
      })),
    );
    expectMarked(world, ref, ["search", "show", "brief"], "internal", 'restricted":true');
    expect(json([world.search("zebra"), world.list()])).not.toContain("restricted");
  },
);

test("an internal note keeps its mark after it is deleted", async () => {
  const world = await setUp("gitlab");
  const ref = world.project.openIssue({ title: TITLE });
  const id = world.project.internalNote(ref, "An okapi");
  await world.sync();
  world.project.deleteComment(ref, id);
  await world.sync({ reconcile: true });
  expect(conversationText(show(world.open(), "1", { earlier: true }))).toContain("internal");
  expect(world.search("okapi", { earlier: true })).toMatchObject([{ snippet_restricted: true }]);
});

test.each(FORGES)("an item that %s deleted is shown, and marked", async (provider) => {
  const world = await setUp(provider);
  const ref = world.project.openIssue({ title: TITLE, body: "An okapi" });
  await world.sync();
  world.project.delete(ref);
  await world.sync({ reconcile: true });
  expectMarked(world, ref, Object.keys(FORMATS), "deleted", '"state":"deleted"');
  expect(world.show(ref).body).toBe("An okapi");
});

test.each(["spam", "abuse", "off-topic", "outdated", "resolved", "duplicate", "low-quality"])(
  "a comment that is hidden as %s is marked, and only spam and abuse ask nothing",
  async (reason) => {
    const world = await setUp("github");
    const { project, places } = world;
    const ref = project.openIssue({ title: TITLE, by: me });
    await world.sync();
    world.look().acknowledge();
    const id = project.comment(ref, `Is it an okapi, @${me}?`, { by: newcomer });
    await world.sync();
    project.hideComment(ref, id, reason);
    await world.sync({ reconcile: true });

    const asks = reason !== "spam" && reason !== "abuse";
    const views = ["search", "show", ...(asks ? ["brief"] : [])];
    expectMarked(world, ref, views, `hidden as ${reason}`, `hidden":"${reason}"`);
    expect(world.entry(ref)?.section).toBe(asks ? "your_turn" : undefined);
    const item = world.show(ref);
    expect(item.conversation.some(newSince(world.open(), item, places))).toBe(asks);

    project.hideComment(ref, id);
    await world.sync({ reconcile: true });
    expect(world.entry(ref).quote).not.toHaveProperty("hidden");
  },
);

test("spam neither ends a snooze nor answers an issue", async () => {
  const { project, sync, open, places, entry } = await setUp("github");
  const [snoozed, unanswered] = [project.openIssue(), project.openIssue({ by: newcomer })];
  await sync();
  snooze(open(), "1", places);
  for (const ref of [snoozed, unanswered])
    project.hideComment(ref, project.comment(ref, `Buy, @${me}`), "spam");
  await sync();
  expect(listSnoozed([open()], places)).toHaveLength(1);
  expect(entry(unanswered)).toMatchObject({ section: "unanswered", quote: { text: "A description." } });
});

test("a briefing's quote keeps what is in a code span", async () => {
  const { project, sync, entry } = await setUp("github");
  const ref = project.openIssue({ body: `@${me} is \`<!-- a --> [b](https://c)\` <!-- d --> right?` });
  await sync();
  expect(entry(ref).quote.text).toBe(`@${me} is \`<!-- a --> [b](https://c)\` right?`);
});

test("a published copy says which items lack their private parts", async () => {
  const world = await setUp("gitlab");
  const ref = world.project.openIssue();
  await world.sync();
  world.edit("manifest.json", (manifest) => ({ ...manifest, withheld: ["issues/1", "issues/2"] }));
  expect(world.show(ref).gaps).toEqual([expect.stringContaining("published copy")]);
  expect(() => show(world.open(), "2")).toThrow(
    expect.objectContaining({ hint: expect.stringContaining("not public") }),
  );
});
