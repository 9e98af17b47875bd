import fc from "fast-check";
import { expect, test } from "vitest";
import { excerptOf, parseQuery, termOf, wordsIn } from "../src/index.js";
import { WordNumbers } from "../src/text/word-numbers.js";
import { fold, piecesOf, wordsOf } from "../src/text/words.js";
import { asker } from "./items.js";

test.each([
  ["cat -dog", "0"],
  ["cat NOT dog", "0"],
  ["cat AND dog", "1"],
  ["cat dog OR owl", "13"],
  ["cat (dog OR owl)", "1"],
  ["(cat OR owl) -(dog)", "03"],
  ['-("cat dog" OR owl)', "02"],
  ["NOT NOT owl", "3"],
  ["(dog OR label:bug) (cat", "01"],
  ["(cat() OR owl())", "013"],
  ["OR owl", "3"],
  ["owl NOT", "3"],
  ["owl or not", "3"],
  ["--owl", "3"],
  ['"cat"-dog', "1"],
])("%s", (text, wanted) => {
  const ask = asker([
    { title: "cat", labels: ["bug"] },
    { title: "cat dog" },
    { title: "dog" },
    { title: "owl or not" },
  ]);
  expect([...ask(text).found].sort().join("")).toBe(wanted);
});

test("any text is a plain value or is refused by name", () => {
  const pieces = ["a", " ", "(", ")", "-", '"', ":", ",", "*", "OR", "NOT", "AND", "label", "in:title", "\n"];
  const ask = asker([{ title: "a" }]);
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 14, size: "max" }), (text) => {
      try {
        expect(JSON.parse(JSON.stringify(parseQuery(text)))).toEqual(parseQuery(text));
        ask(text);
      } catch (error) {
        expect(error.code).toBe("ERR_BAD_ARGUMENT");
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test("when no item has all the words, those with the rarest come first, and filters still hold", () => {
  const titles = ["why the", "the wallet crash", "the wallet", "the", "the wallet crash"];
  const ask = asker(titles.map((title, at) => ({ title, labels: at === 4 ? ["old"] : [] })));
  const found = ask("does the wallet often crash -label:old", { partial: true });
  expect(found).toMatchObject({ found: "1", partial: true, notes: [expect.stringContaining("partial")] });
  expect(found.missingFrom(found.matches[0])).toEqual(["often"]);
  expect(ask("crash(wallet)", { partial: true })).toMatchObject({ found: "14", partial: true });
  expect(ask("does it hang", { partial: true }).found).toBe("");
  expect(ask("does the wallet crash")).toMatchObject({ found: "", partial: false });
  expect(ask("wallet crash", { partial: true })).toMatchObject({ found: "14", partial: false });
});

test("a snippet shows where the terms stand together, however long the text is", () => {
  const text = `a zebra ${"and concatenated zebras ".repeat(20_000)}a lone cat by a zebra`;
  const { snippet, highlights } = excerptOf(text, wordsIn(parseQuery("cat zebra").clauses).map(termOf));
  expect(highlights.map((range) => snippet.slice(...range)).slice(-2)).toEqual(["cat", "zebra"]);
  expect(snippet.length).toBeLessThan(250);
});

test("a flood of combining marks is cut short before it is normalised", () => {
  for (const marks of ["\u0e48\u0f71", "\u0e48\u200d\u0f71", "\u0e48\uff9e"])
    expect(fold(`a${marks.repeat(5000)} needle`).length).toBeLessThan(50);
});

test("cutting a long text into pieces loses no word", () => {
  const text = fc.string({
    unit: fc.constantFrom("ab", "é", " ", ".", "_", "語", "𠮷", "\n"),
    maxLength: 60,
  });
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 9 }), (start, length) => {
      const whole = `${start} `;
      expect([...piecesOf(whole, length)].flatMap((piece) => wordsOf(piece))).toEqual(wordsOf(whole));
    }),
    { seed: 5 },
  );
});

test("the index finds the same words in a text as a query does", () => {
  const pieces = [
    "ab",
    "Z",
    "7",
    "a".repeat(99),
    "é",
    "\u0301",
    "\u00ad",
    " ",
    "\n",
    ".",
    "_",
    "_____",
    "語",
    "ß",
    "😀",
  ];
  const numbers = new WordNumbers();
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 20, size: "max" }), (text) => {
      const found = [];
      numbers.addWords(text, found);
      expect(found).toEqual(wordsOf(text).map((word) => numbers.numberOf(word)));
    }),
    { seed: 6, numRuns: 3000 },
  );
});
