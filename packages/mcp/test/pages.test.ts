import { people } from "@x/test-forge";
import { expect, it } from "vitest";
import { cursorOf, setUp } from "./setup.js";

const numbered = (count) => Array.from({ length: count }, (_, at) => `word${at}`);

it("pages a long conversation within 10,000 characters, losing nothing and keeping each author", async () => {
  const { project, connect } = await setUp();
  const words = numbered(6000);
  const issue = project.openIssue({ body: words.slice(0, 3000).join("\n") });
  project.comment(issue, `${words.slice(3000).join(" ")} ${"😀".repeat(12_000)}`, { by: people.newcomer });
  const all = await (await connect()).pages("show", { item: 1 });
  expect(Math.max(...all.map(({ length }) => length))).toBeLessThanOrEqual(10_000);
  expect(all.join("\n").match(/word\d+/g)).toEqual(words);
  expect(all.join().match(/😀/gu)).toHaveLength(12_000);
  expect(
    all
      .flatMap((page) => page.split("\n"))
      .filter((line) => /word\d|😀/u.test(line) && !line.startsWith("> ")),
  ).toEqual([]);
  for (const page of all.filter((each) => each.includes("😀"))) expect(page).toContain(people.newcomer);
});

it("gives every item of a list once, though syncs close others between its pages", async () => {
  const { project, connect, sync } = await setUp();
  for (let count = 0; count < 170; count++) project.openIssue({ title: "needle" });
  const { pages, call } = await connect({ maxChars: 5000 });
  for (const [name, input, count] of [
    ["search", { query: "needle", state: "open", sort: "created" }, /page 1 of about \d\n/],
    ["list", {}, /page 1 of \d\n/],
  ]) {
    const wanted = project.openItems().map(({ number }) => number);
    const all = await pages(name, input, async () => {
      project.close(project.openItems().at(-1));
      await sync();
    });
    const numbers = [...all.join().matchAll(/\*\*#(\d+)\*\*/g)].map(([, number]) => Number(number));
    expect(numbers).toEqual(wanted.toReversed());
    expect(all[0]).toMatch(count);
    expect(all.at(-1)).toContain(`page ${all.length} of ${all.length}\n`);
  }
  expect((await call("list", { limit: 3 })).match(/^- /gm)).toHaveLength(3);
});

it("takes a cursor alone, twice, or after a restart, unless its answer has changed", async () => {
  const { project, connect } = await setUp();
  const issue = project.openIssue({ body: numbered(3000).join(" ") });
  const { call } = await connect();
  const cursor = cursorOf(await call("show", { item: 1 }));
  const second = await call("show", { item: 1, cursor });
  expect(await call("show", { cursor })).toBe(second);
  expect(await (await connect()).call("show", { item: 1, cursor })).toBe(second);
  project.editBody(issue, numbered(2999).join(" "));
  expect(await (await connect()).refusal("show", { item: 1, cursor })).toContain("has changed");
  expect(await call("show", { item: 1, cursor })).toBe(second);
});

it("keeps apart the cursors of two answers that begin alike", async () => {
  const { project, connect } = await setUp();
  project.seed({ issues: 70 });
  const { call, pages } = await connect({ maxChars: 4000 });
  const all = await pages("list", {}, () => call("list", { limit: 55 }));
  expect(all.join().match(/\*\*#\d+/g)).toHaveLength(project.openItems().length);
});

it("refuses a cursor from another question, and takes one from the same in other words", async () => {
  const { project, connect } = await setUp();
  for (let count = 0; count < 12; count++)
    project.openIssue({ title: "Long", body: numbered(300).join(" ") });
  const questions = [
    ["show", { item: 1 }],
    ["show", { item: 2 }],
    ["show", { item: 1, since: "2001-01-01" }],
    ["list", { state: "all" }],
    ["list", { state: "all", limit: 11 }],
    ["search", { query: "long" }],
  ];
  const [first, restarted] = [await connect({ maxChars: 1000 }), await connect({ maxChars: 1000 })];
  for (const question of questions) {
    const cursor = cursorOf(await first.call(...question));
    for (const [name, input] of questions.filter((other) => other !== question)) {
      for (const { refusal } of [first, restarted])
        expect(await refusal(name, { ...input, cursor })).toContain("from another question");
    }
    expect(await first.refusal("brief", { cursor })).toContain("from another question");
    expect(await restarted.refusal(question[0], { cursor })).toContain("no longer known");
  }
  const cursor = cursorOf(await first.call("show", { item: 1 }));
  expect(
    await first.call("show", { item: "widgets#1", unresolved: false, cursor: `cursor: ${cursor}` }),
  ).toBe(await first.call("show", { item: 1, page: "2" }));
});

it("marks the comments that I have not read, and gives those alone on request", async () => {
  const { project, connect } = await setUp();
  const issue = project.openIssue();
  project.comment(issue, "My own words.", { by: people.maintainer });
  project.comment(issue, "Unread words.", { by: people.newcomer });
  const { call } = await connect();
  expect((await call("show", { item: 1 })).match(/\[new\\?\]/g)).toHaveLength(1);
  const onlyNew = await call("show", { item: 1, new: true });
  expect([onlyNew.includes("Unread words"), onlyNew.includes("My own words")]).toEqual([true, false]);
});
