// The way into a long review: what is open and what is new, in the reader and in the terminal.
import { conversationText, markRead, readItem } from "@x/briefing";
import { people } from "@x/test-forge";
import { expect, it } from "vitest";
import { attribute, elements, textOf, withClass } from "./dom.js";
import { longReview } from "./review.js";
import { FORGES, setUp } from "./setup.js";

const unfolded = (html) =>
  withClass(html, "thread")
    .filter((thread) => attribute(thread, "open") !== undefined)
    .map((thread) => /Point \d+/.exec(textOf(thread))[0]);

it.each(FORGES)(
  "opens with what is new and which threads are open, each with its link, on %s",
  async (provider) => {
    const { start, pathOf, ref, open, storage } = await longReview(provider);
    const html = await (await start()).page(pathOf(ref));
    const [news, threads] = elements(withClass(html, "overview")[0], "section");
    expect(textOf(news)).toMatch(/^New: 2 comments.*Not settled after all.*One more remark/);
    expect(textOf(threads)).toMatch(/^12 threads: 3 unresolved, 9 resolved.*Point 8.*Point 4.*Point 0/);
    for (const row of [news, threads].flatMap((section) => elements(section, "li"))) {
      const id = attribute(elements(row, "a")[0], "href").slice(1);
      const target = withClass(html, "comment").find((each) => attribute(each, "id") === id);
      expect(textOf(target)).toContain(/Point \d|Not settled|One more/.exec(textOf(row))[0]);
    }
    expect(unfolded(html)).toEqual(["Point 0", "Point 4", "Point 5", "Point 8"]);

    const text = conversationText(readItem(open(), `!${ref.number}`, storage).item);
    expect(text).toMatch(/^Threads: 3 unresolved, 9 resolved\nNew: 2 comments/m);
    expect(text.match(/\[new\]/g)).toHaveLength(2);
  },
);

it("says why resolution is unknown, and folds the outdated threads that have no news", async () => {
  const { project, sync, start, pathOf, open, storage, edit, replace, clock } = await setUp();
  const ref = project.openReview();
  const ids = [0, 1, 2].map((at) => project.reviewComment(ref, `Point ${at}`, { line: at + 1 }));
  await sync();
  markRead(open(), readItem(open(), "#1", { ...storage, nowMs: clock.now() }).offer(), storage);
  project.reviewComment(ref, "Still so.", { replyTo: ids[1], by: people.contributor });
  await sync();
  edit(`${ref.dir}/review-comments.json`, (rows) => {
    for (const row of rows) if (row.body !== "Point 2") Object.assign(row, { line: null, position: null });
  });
  replace(`${ref.dir}/threads.json`, []);
  const html = await (await start()).page(pathOf(ref));
  expect(textOf(withClass(html, "overview")[0])).toMatch(
    /1 on current code, 2 outdated.*only to a sync with a token/,
  );
  expect(unfolded(html)).toEqual(["Point 1", "Point 2"]);
});
