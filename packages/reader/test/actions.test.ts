// Each button acts on its page as that was loaded, confirms itself once, and can be undone.
import { brief, withRememberedMe } from "@x/briefing";
import { people } from "@x/test-forge";
import { describe, expect, it } from "vitest";
import { attribute, elements, linkTo, textOf, withClass } from "./dom.js";
import { buttonsOf, FORGES, mainText, setUp, titles } from "./setup.js";

const { maintainer: me, reviewer } = people;
const confirmationOf = (html) => withClass(html, "confirmation").map(textOf).join();
const newsOf = (html) => withClass(html, "news").map(textOf).join();
const buttonOf = (html, text) => buttonsOf(html).find((button) => button.text === text);

async function served(provider, who) {
  const world = await setUp(provider);
  const issue = world.project.openIssue({ title: "Asked", body: `@${me} why?` });
  await world.sync();
  const reader = await world.start([world.open(who)]);
  const press = (html, text, fields) => {
    const button = buttonOf(html, text);
    return reader.post(button.action, { ...button.fields, ...fields });
  };
  return {
    ...{ ...world, issue, reader },
    press: async (...args) => (await press(...args)).text(),
    urlAfter: async (...args) => (await press(...args)).url,
    briefing: () => brief([world.open()], { ...world.storage, nowMs: world.clock.now() }).briefing,
  };
}

describe.each(FORGES)("on %s", (provider) => {
  it("a row that is listed already tells a new comment, from whom and how old", async () => {
    const { project, sync, reader, press } = await served(provider);
    const review = project.openReview({ title: "Ready" });
    project.approve(review);
    await sync();
    expect(newsOf(await press(await reader.page(), "Mark all as read"))).toBe("");
    project.comment(review, "This deletes my saved settings.", { by: people.newcomer });
    await sync();
    for (const path of ["", "list", "search?q=ready"])
      expect(newsOf(await reader.page(path)), path).toMatch(/sample-newcomer, \dm ago.*deletes my saved/);
  });

  it("Snooze does not swallow a mention that came after its page", async () => {
    const { project, issue, sync, reader, press, briefing } = await served(provider);
    const old = await reader.page();
    project.comment(issue, `@${me} it is urgent.`, { by: reviewer });
    await sync();
    const html = await press(old, "Snooze");
    expect(confirmationOf(html)).toContain("is not snoozed");
    expect([briefing().snoozed, newsOf(html)]).toEqual([0, expect.stringContaining("urgent")]);
  });

  it("a mention on a closed item outlasts a briefing that is read, until it is dismissed", async () => {
    const { project, issue, sync, tick, reader, press } = await served(provider);
    project.close(issue);
    tick();
    project.comment(issue, `@${me} it is back.`, { by: reviewer });
    await sync();
    const html = await press(await reader.page(), "Mark all as read");
    expect(titles(html)).toEqual(["Asked"]);
    const dismissed = await press(html, "Dismiss");
    expect(titles(dismissed)).toEqual([]);
    expect(titles(await press(dismissed, "Undo"))).toEqual(["Asked"]);
  });
});

it.each([
  ["Mark all as read", false],
  ["Snooze", false],
  ["Mark as read", true],
  ["Snooze", true],
])("%s confirms itself once, bears a second click, and is undone as one", async (text, isOnItem) => {
  const { project, issue, sync, reader, press, urlAfter, briefing, pathOf } = await served();
  project.comment(issue, "More.", { by: reviewer });
  await sync();
  const state = () => [briefing().snoozed, briefing().sections.your_turn.map(({ news }) => news.length)];
  const [before, html] = [state(), await reader.page(isOnItem ? pathOf(issue) : "")];
  expect(confirmationOf(await reader.page(await urlAfter(html, text)))).toBe("");
  const after = state();
  expect(after).not.toEqual(before);
  const second = await press(html, text);
  expect([state(), confirmationOf(second)]).toEqual([
    after,
    expect.stringMatching(/^(Marked|Snoozed).*Undo$/),
  ]);
  expect(confirmationOf(await press(second, "Undo"))).toBe("Undone.");
  expect(state()).toEqual(before);

  await press(html, text);
  await press(second, "Undo");
  expect(state()).toEqual(after);
});

it("a second press that lands on the next page is undone with the first", async () => {
  const { project, issue, sync, reader, press } = await served();
  project.comment(issue, "More.", { by: reviewer });
  await sync();
  const twice = await press(await press(await reader.page(), "Mark all as read"), "Mark all as read");
  expect(newsOf(await press(twice, "Undo"))).toContain("More.");
});

it("a page from before a restart changes nothing, and says so", async () => {
  const { reader, start, briefing } = await served();
  const { fields } = buttonOf(await reader.page(), "Snooze");
  const response = await (await start()).post("snooze", fields);
  expect([response.status, briefing().snoozed]).toEqual([409, 0]);
  expect(mainText(await response.text())).toContain("Nothing was changed");
});

it("asks who I am, and remembers it for the terminal and the next start", async () => {
  const { reader, press, start, open, storage } = await served("github", { me: [] });
  const asking = await reader.page();
  expect(mainText(asking)).toContain("Who are you?");
  const answered = await press(asking, "Remember", { me: ` @${me}, acme/core` });
  expect(mainText(answered)).toContain("1 for you");
  expect(withRememberedMe(open({ me: [] }), storage).me).toEqual([me, "acme/core"]);
  expect(withRememberedMe(open({ me: [reviewer] }), storage).me).toEqual([reviewer]);
  expect(mainText(await (await start([open({ me: [] })])).page())).not.toContain("Who are you?");
  expect(mainText(await press(answered, "Undo"))).toContain("Who are you?");
});

it("gives each mirror a home page, whose counts lead to their sections and whose button marks it alone", async () => {
  const [widgets, tools] = [await served(), await setUp("gitlab", "acme/tools")];
  tools.project.comment(tools.project.openIssue({ title: "Other", by: people.newcomer }), "Hello.");
  await tools.sync();
  const reader = await widgets.start([widgets.open(), tools.open()]);
  const all = await reader.page();
  expect(titles(all).sort()).toEqual(["Asked", "Other"]);
  const counts = elements(withClass(all, "headline")[0], "a").map((link) => attribute(link, "href"));
  expect(counts).toEqual(["#your_turn", "#unanswered"]);
  expect(elements(all).map((each) => `#${attribute(each, "id")}`)).toEqual(expect.arrayContaining(counts));

  const home = await reader.page(linkTo(all, "acme/widgets"));
  expect(titles(home)).toEqual(["Asked"]);
  const { action, fields } = buttonOf(home, "Mark all as read");
  expect(titles(await (await reader.post(action, fields)).text())).toEqual(["Asked"]);
  expect(newsOf(await reader.page())).toContain("Hello.");
});
