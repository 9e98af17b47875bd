import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { addSampleContent } from "@x/test-forge";
import { describe, expect, test } from "vitest";
import { conversationText, list, show } from "../src/index.js";
import { contributor, FORGES, me, reviewer, setUp, titles } from "./world.js";

describe.each(FORGES)("%s", (provider) => {
  test("lists open items newest first, and filters them", async () => {
    const world = await setUp(provider);
    const { project, tick } = world;
    project.openIssue({ title: "a", labels: ["bug", "Good First Issue"], assignees: [me] });
    tick();
    project.openReview({ title: "b", labels: ["bug"], by: me });
    tick();
    project.close(project.openIssue({ title: "c" }));
    tick();
    project.merge(project.openReview({ title: "d" }));
    await world.sync();
    const found = (filter) => titles(world.list(filter)).join("");
    expect([undefined, "all", "closed", "merged"].map((state) => found({ state }))).toEqual([
      "ba",
      "dcba",
      "dc",
      "d",
    ]);
    expect(["issue", "review", "PR", "mr"].map((kind) => found({ kind }))).toEqual([..."abbb"]);
    expect([found({ labels: ["BUG"] }), found({ labels: ["bug", "good first issue"] })]).toEqual(["ba", "a"]);
    expect([found({ author: "@me" }), found({ author: contributor }), found({ assignee: me })]).toEqual([
      ..."baa",
    ]);
    expect([1, 2].map((limit) => list([world.open()], { ...world.places, limit }).more)).toEqual([
      true,
      false,
    ]);
    for (const filter of [{ state: "opened" }, { kind: "epic" }, { author: "@me", me: [] }]) {
      expect(() => found(filter)).toThrow(expect.objectContaining({ code: "ERR_BAD_ARGUMENT" }));
    }
  });

  test("shows a conversation in order, with each thread under its file and line", async () => {
    const { project, sync, tick, greenReview, ...world } = await setUp(provider);
    const ref = greenReview({ title: "Fix it", body: "Why:\r\n\r\n\tbecause." });
    const first = project.reviewComment(ref, "Question?", { path: "src/a.js", line: 7 });
    for (const step of [
      () => project.comment(ref, "In between."),
      () => project.reviewComment(ref, "Answer.", { by: contributor, replyTo: first }),
      () => project.approve(ref),
      () => project.push(ref),
    ]) {
      tick();
      step();
    }
    project.startChecks(ref);
    await sync();
    const item = world.show(ref);
    const comments = item.conversation.filter(({ type }) => type === "comment");
    expect(comments.map(({ body }) => body)).toEqual(["Question?", "In between.", "Answer."]);
    expect(item.review).toMatchObject({
      checks: [{ state: "pending" }],
      verdicts: [{ author: reviewer, verdict: "approved", current: false }],
    });
    const text = conversationText(item);
    expect(text).toContain("│ Why:\n│\n│     because.\n");
    expect(text).toContain(`Reviews: ${reviewer} approved (before the last push)`);
    expect(text.match(/^src\/a\.js:7|^ *│ (Question|Answer|In between)/gm)).toEqual([
      "src/a.js:7",
      "  │ Question",
      "  │ Answer",
      "│ In between",
    ]);
  });

  test("shows the same of each item however a large index is laid out", async () => {
    const { project, sync, edit, dir, ...world } = await setUp(provider);
    const refs = [project.openIssue(), project.openIssue(), project.openReview()];
    project.close(refs[0]);
    await sync();
    let rows;
    edit("index.json", ([issue, review]) => {
      const more = (row) =>
        Array.from({ length: 150 }, (_, at) => ({
          ...row,
          number: 10 + 2 * at,
          title: `No. ${10 + 2 * at}`,
        }));
      return (rows = [issue, ...more(issue), review, ...more(review)]);
    });
    const check = () => {
      expect(refs.map((ref) => world.show(ref).state)).toEqual(["closed", "open", "open"]);
      for (const kind of ["issue", "review"]) {
        for (const number of [10, 12, 160, 306, 308])
          expect(world.show({ kind, number }).title).toBe(`No. ${number}`);
        for (const number of [9, 161, 310])
          expect(() => world.show({ kind, number })).toThrow(/not in the mirror/);
      }
    };
    check();
    for (const text of [JSON.stringify(rows), JSON.stringify(rows, null, 2).replaceAll("\n", "\r\n")]) {
      writeFileSync(join(dir, "index.json"), text);
      check();
    }
  });
});

test("tells a GitLab issue from the merge request of the same number", async () => {
  const { project, sync, open } = await setUp("gitlab");
  addSampleContent(project);
  await sync();
  expect(["1", "#1", "!1"].map((text) => show(open(), text).kind)).toEqual([
    "issue",
    "issue",
    "merge-request",
  ]);
  expect(() => show(open(), "5")).toThrow(
    expect.objectContaining({ code: "ERR_NO_SUCH_ITEM", hint: expect.stringContaining("'!5'") }),
  );
  for (const text of ["", "0", "../1", "1e3"]) {
    expect(() => show(open(), text)).toThrow(expect.objectContaining({ code: "ERR_BAD_ARGUMENT" }));
  }
});
