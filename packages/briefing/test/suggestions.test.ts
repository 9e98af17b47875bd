import { numberedLines } from "@x/format";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { changedWords, describeSuggestion } from "../src/index.js";
import { suggestionFences } from "../src/show/suggestion-fences.js";
import { suggestionsIn } from "../src/show/suggestions.js";

const HUNK = "@@ -1,3 +1,4 @@\n a\n-gone\n+b\n+c\n d";
const THREAD = { id: "1", path: "a.js", start_line: 2, line: 4, side: "new", resolved: null, hunk: HUNK };

function suggest(body, thread = {}, { recorded, ...sources } = {}) {
  return suggestionsIn(body, { ...THREAD, ...thread }, recorded, {
    countsLines: false,
    files: [],
    ...sources,
  });
}

describe("a suggestion's fence", () => {
  const fences = ["```", "````", "~~~"].flatMap((marks) => [
    [`${marks}suggestion`, "x", "  y", marks],
    [`${marks} suggestion`, marks],
    [`${marks}suggestion`, "", `${marks}  `],
    [`${marks}suggestion`, "```js", "```", marks],
    [`${marks}suggestion`, "never closed"],
    [`${marks}suggestions`, "x", marks],
  ]);
  const surroundings = [
    (lines) => ["Text", ...lines],
    (lines) => lines.map((line) => `  ${line}`),
    (lines) => lines.map((line) => `    ${line}`),
    (lines) => ["1. Text", ...lines.map((line) => `   ${line}`)],
    (lines) => lines.map((line, at) => (at === 0 ? "- " : "  ") + line),
    (lines) => ["`````md", ...lines, "`````"],
    (lines) => ["<!--", ...lines, "-->"],
  ];

  test.each(["\n", "\r\n"])(
    "is found where a Markdown parser finds it, with lines that end in %j",
    (ending) => {
      const parser = new MarkdownIt({ html: true });
      for (const text of surroundings.flatMap((put) => fences.map((lines) => put(lines).join(ending)))) {
        const parsed = parser.parse(`${text}\n`, {}).filter(({ info }) => info.trim() === "suggestion");
        const found = suggestionFences(text).map(({ lines }) => lines.map((line) => `${line}\n`).join(""));
        expect(found, text).toEqual(parsed.map(({ content }) => content));
      }
    },
  );

  test("in a quotation is somebody else's", () => {
    expect(suggest("> ```suggestion\n> x\n> ```")).toEqual([]);
  });
});

describe("the lines that go", () => {
  const FENCE = "```suggestion\nx\n```";
  const COUNTED = "```suggestion:-1+1\nx\n```";

  test.each([
    ["from the hunk", [FENCE], "change to lines 2 to 4", ["b", "c", "d"]],
    ["for an empty fence", ["```suggestion\n```"], "removal of lines 2 to 4", ["b", "c", "d"]],
    [
      "as they were written, under today's numbers",
      [FENCE, { start_line: 12, line: 13, written_on: { start_line: 3, line: 4 } }],
      "change to lines 12 to 13",
      ["c", "d"],
    ],
    [
      "under the old numbers, if the range has grown",
      [FENCE, { start_line: 12, line: 19, written_on: { start_line: 3, line: 4 } }],
      "change to lines 3 to 4",
      ["c", "d"],
    ],
    [
      "from the diff, if a fence counts past the hunk",
      [COUNTED, { outdated: false }, { countsLines: true, files: [{ path: "a.js", patch: `${HUNK}\n e` }] }],
      "change to lines 3 to 5",
      ["c", "d", "e"],
    ],
    [
      "never from the diff, if the thread is outdated",
      [COUNTED, { outdated: true }, { countsLines: true, files: [{ path: "a.js", patch: `${HUNK}\n e` }] }],
      "change to lines 3 to 5 (the mirror does not know the lines that go)",
      null,
    ],
    [
      "from the forge's record, which ends with the file",
      [COUNTED, {}, { countsLines: true, recorded: [{ removed: ["p", "q"], added: ["x"], applied: true }] }],
      "change to lines 3 to 4, applied",
      ["p", "q"],
    ],
  ])("are taken %s", (_, given, words, removed) => {
    const [suggestion] = suggest(...given);
    expect([describeSuggestion(suggestion), suggestion.removed]).toEqual([`Suggested ${words}`, removed]);
  });
});

test.each([
  ["-f(a, b)\n+f(a, c)", ["b", "c"]],
  ["-let été = 1\n+let hiver = 1", ["été", "hiver"]],
  ["-call(one, two)\n+call(\n+one, two, three)", [", three"]],
  ["-nothing alike\n+quite other words", []],
  ["-f(a)\n context\n+f(b)", []],
  [`-${"x ".repeat(3000)}a\n+${"x ".repeat(3000)}b`, []],
])("marks the changed words of patch %#", (patch, words) => {
  const changed = [...changedWords(numberedLines(`@@ -1 +1 @@\n${patch}`))];
  expect(changed.flatMap(([{ text }, spans]) => spans.map((span) => text.slice(...span)))).toEqual(words);
});
