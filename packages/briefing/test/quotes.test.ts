import { expect, test } from "vitest";
import { gistOfStep } from "../src/index.js";
import { me, reviewer, setUp } from "./world.js";

const HASH = "3d4340d1e8a1f7c0b5a9e2d6c4b8a7f1e0d9c3b2";
const POINT = "The lock is never released.";

test.each([
  "[![Build](https://ci.example/b.svg)](https://ci.example/1)",
  'This change is <a href="https://review.example"><img src="https://review.example/b.svg"/></a>:',
  "A few things to note:",
  "**Steps to reproduce:**",
  "## Summary",
  "_No response_",
  HASH,
  `In commit ${HASH}:`,
  "https://forge.example/acme/widgets/pull/12",
  "Fixes #12.",
  "/kind bug",
  "r? @somebody",
  "Hi @somebody,",
  "Thanks for working on this!",
  "> What was said before.",
])("a quote passes over %s", (before) => {
  expect(gistOfStep({ body: `${before}\r\n\r\n- ${POINT} It hangs.` })).toBe(POINT);
});

test.each([
  ["I get this:\n```\nTypeError: x\n```", "I get this: `TypeError: x`"],
  ["```suggestion\nreturn 1;\n```", "Suggests `return 1;`"],
  ["Thanks, but it still hangs.", "Thanks, but it still hangs."],
  ["Thanks for the report.", "Thanks for the report."],
  [`ACK ${HASH}`, "ACK 3d4340d"],
  ["It hangs here. Which version is it?", "Which version is it?"],
  ["这个锁从未释放。其他都好。", "这个锁从未释放。"],
  ["+1", "+1"],
  ["👍", "👍"],
  ["ping", "ping"],
  ["/close", "/close"],
  ["A few things to note:", ""],
  ["[![Build](https://ci.example/b.svg)](https://ci.example/1)", ""],
  [HASH, ""],
])("of %j it is %j", (body, quote) => {
  expect(gistOfStep({ body })).toBe(quote);
});

test("a row never quotes me, and a mention that only leads in comes with what follows", async () => {
  const { project, sync, entry, briefing, greenReview } = await setUp("github");
  const mentioned = project.openIssue({ body: `@${me} a few things:\n\n1. ${POINT}` });
  const thanked = project.openIssue({ body: `Thank you for the review @${me}! ${POINT}` });
  project.approve(greenReview({ by: reviewer }), { by: me, body: "It looks right to me." });
  project.openReview({ by: me, draft: true });
  project.comment(project.openIssue({ by: me }), "More of my words.", { by: me });
  await sync();
  expect(entry(mentioned).quote.text).toBe(`@${me} a few things: ${POINT}`);
  expect(entry(thanked).quote.text).toContain(POINT);
  const rows = Object.values(briefing().sections).flat();
  expect(rows).toHaveLength(5);
  expect(rows.filter(({ quote }) => quote?.author === me)).toEqual([]);
});
