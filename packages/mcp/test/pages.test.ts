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

it("gives every item of a list once, though syncs close and open others between its pages", async () => {
  const { project, connect, sync } = await setUp();
  project.seed({ issues: 130 });
  const { pages, call } = await connect({ maxChars: 4000 });
  const wanted = project.openItems().map(({ number }) => number);
  const all = await pages("list", {}, async () => {
    project.close(project.openItems().at(-1));
    await sync();
  });
  const numbers = [...all.join().matchAll(/\*\*#(\d+)\*\*/g)].map(([, number]) => Number(number));
  expect(numbers).toEqual(wanted.toReversed());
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
