import { describe, expect, it } from "vitest";
import { setUp } from "./setup.js";

const filler = "and so on ".repeat(60);

describe.each(["github", "gitlab", "forgejo"])("a long review on %s", (provider) => {
  async function longReview(options) {
    const { project, connect } = await setUp(provider);
    const review = project.openReview({ title: `Long ${"*".repeat(200)}`, body: "The description" });
    const open = project.reviewComment(review, "Open remark", { line: 1 });
    const reply = project.reviewComment(review, "Its reply", { replyTo: open });
    project.resolveThread(review, project.reviewComment(review, "Settled remark", { line: 2 }));
    for (let at = 0; at < 40; at++) project.comment(review, `> Quoted\n\nNumber ${at}. ${filler}`);
    const item = `${provider === "gitlab" ? "!" : "#"}${review.number}`;
    return { item, reply, ...(await connect(options)) };
  }

  it("names its item and its place on every page, within the limit", async () => {
    for (const maxChars of [1000, 10_000]) {
      const { item, pages } = await longReview({ maxChars });
      const all = await pages("show", { item });
      expect(all[0]).toContain("## Outline");
      for (const [at, page] of all.entries()) {
        expect(page).toMatch(new RegExp(`^.*widgets${item} “Long.* · page ${at + 1} of ${all.length}\n`));
        expect(page.length).toBeLessThanOrEqual(maxChars);
      }
      expect(all.join().match(/^> Number \d+/gm)).toHaveLength(40);
    }
  });

  it("opens with an outline, whose ids and pages lead to each comment", async () => {
    const { item, call } = await longReview({ maxChars: 5000 });
    const first = await call("show", { item });
    expect(first).toMatch(/43 comments by .* 2 threads: 1 (un)?resolved, 1 (un)?resolved/);
    expect(first).toMatch(/unresolved · 2 comments.*\n {2}> Open remark/);
    expect(first).toMatch(/> Number 39[^]*\d+ more[^]*> The description/);
    const rows = [...first.matchAll(/^- `(\S+)` .*page (\d+)\n {2}> (Open remark|Number \d+\.)/gm)];
    expect(rows.length).toBeGreaterThan(5);
    for (const [, comment, page, words] of rows) {
      const alone = await call("show", { item, comment });
      expect(alone.match(/^> (Open remark|Its reply|Number \d+\.|The description)/gm)).toEqual([
        `> ${words}`,
      ]);
      expect(await call("show", { item, page })).toContain(/^##+ \[.*/m.exec(alone)[0]);
    }
  });

  it("gives the whole outline, and a thread by any name of any of its comments", async () => {
    const { item, reply, call, pages } = await longReview();
    const outline = (await pages("show", { item, outline: true })).join("\n");
    expect(outline.match(/^- `/gm)).toHaveLength(42);
    const [, id] = /^- `(\S+)`.*\n {2}> Open remark/m.exec(outline);
    const thread = await call("show", { item, thread: id });
    expect(thread).toMatch(/Open remark[^]*Its reply/);
    expect(thread).not.toMatch(/Settled|Number|The description/);
    const [, url] = [...thread.matchAll(/^### .*\((\S+)\)$/gm)].at(-1);
    for (const name of [reply, url, `#${id.toUpperCase()}`])
      expect(await call("show", { item, thread: name })).toBe(thread);
    expect(await call("show", { item, comment: "description" })).toMatch(
      /> The description\n\n- \d+ other steps left out\n$/,
    );
  });
});

it("gives the first comment of a review that has no words of its own", async () => {
  const { project, sync, edit, connect } = await setUp();
  project.reviewComment(project.openReview(), "A remark");
  await sync();
  let url;
  edit("pulls/1/reviews.json", ([review]) => (url = review.html_url));
  const { call, refusal } = await connect({ syncs: false });
  expect(await call("show", { item: url, comment: url })).toContain("> A remark");
  expect(await refusal("show", { item: 1, comment: "issuecomment-1" })).toContain("has no comment");
});
