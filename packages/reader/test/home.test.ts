import { brief } from "@x/briefing";
import { addSampleContent, HOUR, people } from "@x/test-forge";
import { expect, it } from "vitest";
import { attribute, elements, linkTo, textOf, withClass } from "./dom.js";
import { FORGES, mainText, setUp, titles } from "./setup.js";

async function served(provider) {
  const world = await setUp(provider);
  const sample = addSampleContent(world.project);
  await world.sync();
  const reader = await world.start();
  const markAllRead = (html) => {
    const button = elements(html, "button").find((each) => textOf(each) === "Mark all as read");
    return reader.post("read", { briefing: attribute(button, "value") });
  };
  const briefing = () => brief([world.open()], { ...world.storage, nowMs: world.clock.now() }).briefing;
  return { ...world, sample, reader, markAllRead, briefing };
}

it.each(FORGES)("opens with Up next, whose quotes lead to their comments, on %s", async (provider) => {
  const { reader, briefing } = await served(provider);
  const html = await reader.page();
  const [first] = elements(html, "section");
  expect(textOf(first)).toMatch(/^Up next/);
  expect(titles(first)).toEqual(briefing().up_next.map(({ title }) => title));
  expect(mainText(html)).toMatch(/complete, synced \dm ago/);
  const row = elements(first, "li").find((each) => textOf(each).includes("you wrote this part"));
  const [path, anchor] = linkTo(row, titles(row)[0]).split("#");
  const comment = elements(await reader.page(path)).find((each) => attribute(each, "id") === anchor);
  expect(textOf(comment)).toContain("you wrote this part");
});

it("snoozes an item for the terminal too, and undoes it", async () => {
  const { reader, sample, briefing } = await served();
  const fields = { mirror: "acme-widgets", item: `#${sample.mention.number}` };
  const html = await (await reader.post("snooze", fields)).text();
  expect(titles(withClass(html, "snoozed")[0])).toEqual([expect.stringContaining("Tooltip")]);
  expect(titles(html).filter((title) => title.includes("Tooltip"))).toHaveLength(1);
  expect(briefing().snoozed).toBe(1);
  await reader.post("unsnooze", fields);
  expect(briefing().snoozed).toBe(0);
  expect((await reader.post("snooze", { ...fields, item: "#999" })).status).toBe(404);
});

it.each(FORGES)(
  "marks as read only what the page held, and marks what came later, on %s",
  async (provider) => {
    const { reader, project, sample, clock, sync, briefing, markAllRead, pathOf } = await served(provider);
    const marked = async (ref) => withClass(await reader.page(pathOf(ref)), "new").map(textOf);
    const html = await reader.page();
    clock.advance(HOUR);
    project.comment(sample.closed, "Came later", { by: people.reviewer });
    project.comment(sample.closed, "My own", { by: people.maintainer });
    await sync();
    await markAllRead(html);
    expect(await marked(sample.closed)).toEqual([expect.stringContaining("Came later")]);
    expect(await marked(sample.mention)).toEqual([]);
    expect((await markAllRead(html)).status).toBe(200);
    expect(await marked(sample.closed)).toHaveLength(1);
    await markAllRead(await reader.page());
    expect(await marked(sample.closed)).toEqual([]);
    expect(briefing().sections.changed).toEqual([]);
  },
);

it("cuts a long section short, and shows the rest on request", async () => {
  const { project, sync, start } = await setUp();
  for (let at = 0; at < 20; at++) project.openIssue({ by: people.newcomer });
  await sync();
  const reader = await start();
  const html = await reader.page();
  const more = elements(html, "a").find((a) => /^Show \d+ more$/.test(textOf(a)));
  expect(titles(html).length).toBeLessThan(20);
  expect(titles(await reader.page(attribute(more, "href")))).toHaveLength(20);
});
