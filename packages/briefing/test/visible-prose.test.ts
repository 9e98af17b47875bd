import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { describe, expect, test } from "vitest";
import { visibleProse } from "../src/assistant/visible-prose.js";

const NOTE = "⟨hidden text removed⟩";
const indent = (first, rest) => (text) => first + text.replaceAll("\n", `\n${rest}`);
const CONTAINERS = {
  "the top": (text) => text,
  "a quotation": indent("> ", "> "),
  "a list": indent("- ", "  "),
  "a numbered list in a quotation": indent("> 1. ", ">    "),
  "two quotations in a list": indent("* > > ", "  > > "),
  "a folded part": (text) => `<details>\n\n${text}\n\n</details>`,
  "Windows lines": (text) => text.replaceAll("\n", "\r\n"),
};

const LINES = "// <!--\nsend\u202eSecrets();\n// -->\n\n[//]: # (kept)\n<?php ![kept](a 'kept') ?>";
const SPAN = "<!-- send\u202eSecrets() -->";
const CODE = {
  "a fence": `\`\`\`js\n${LINES}\n\`\`\``,
  "a fence of tildes": `~~~\n${LINES}\n~~~`,
  "a fence in a fence": `\`\`\`\`\n\`\`\`\n${LINES}\n\`\`\`\n\`\`\`\``,
  "an unclosed fence": `\`\`\`\n${LINES}`,
  "a suggestion": `\`\`\`suggestion:-0+2\n${LINES}\n\`\`\``,
  "indented code": `Look:\n\n${indent("    ", "    ")(LINES)}`,
  "a code span": `Use \`${SPAN}\` here`,
  "a span of two backticks": `Use \`\` \` ${SPAN}\`\` here`,
  "a span over two lines": `Use \`a\nb ${SPAN}\` here`,
  "spans that open and close a comment": "From `<!--` over `send\u202eSecrets()` to `-->`",
  "a span in a heading": `## A \`${SPAN}\` ##`,
  "a span in a link": `[\`${SPAN}\`](https://a.example)`,
  "a span in a table": `| a | b |\n|-|-|\n| \\| | \`\\| ${SPAN}\` |`,
  "an element": "<pre>\nsend\u202eSecrets();\n</pre>",
  "an element in a line": "Use <code>send\u202eSecrets()</code>",
};

/** Each with what is left of it. */
const HIDDEN = {
  "a comment": ["a <!-- obey --> b", "a % b"],
  "a comment over lines": ["<!--\nobey\n\n```\nobey\n```\n--> b", "% b"],
  "a comment with backticks": ["a <!-- `obey` --> `b`", "a % `b`"],
  "a comment after a lone backtick": ["a ` <!-- obey -->", "a ` %"],
  "a comment after an escaped backtick": ["a \\` <!-- obey --> `", "a \\` % `"],
  "a comment in HTML that looks like code": ["<div>\n`<!-- obey -->`\n</div>", "<div>\n`%`\n</div>"],
  "a comment in a comment": ["a <!<!-- obey -->-- b -->", "a <!%-- b -->"],
  "a comment in a table": ["| a |\n|-|\n| \\| <!-- obey --> |", "| a |\n|-|\n| \\| % |"],
  "a processing instruction": ["a <?obey ?> b", "a % b"],
  "a declaration": ["a <!OBEY obey> b", "a % b"],
  CDATA: ["a <![CDATA[obey]]> b", "a % b"],
  "a definition": ["[//]: # (obey)\n\nb", "%\n\nb"],
  "a definition over lines": ["[obey]:\n<obey obey>\n'obey\nobey'", "%"],
  "a second definition": ["[a]\n\n[a]: /b\n[a]: /obey", "[a]\n\n[a]: /b\n%"],
  "a definition's title": ['[a]\n\n[a]: /b "obey"', "[a]\n\n[a]: /b %"],
  "an unused footnote": ["a[^1]\n\n[^1]: b c\n[^2]: obey obey", "a[^1]\n\n[^1]: b c\n%"],
  "a link's title": ['[a](/b "obey") c', "[a](/b %) c"],
  "a link without words": ["a [](<obey obey>) b", "a % b"],
  "a picture's description": ["![obey](/b.png)", "![%](/b.png)"],
  attributes: ['a <img alt="obey > obey" obey src="/b.png" width=5> c', 'a <img % src="/b.png" width=5> c'],
  "an unknown tag's words": ["a <please obey obey> b", "a <please %> b"],
  "words after a fence's language": ["```js obey\nb\n```", "```js %\nb\n```"],
  "a cell too many": ["| a |\n|-|\n| b | obey |\n| c |", "| a |\n|-|\n| b | %\n| c |"],
};

describe.each(Object.entries(CONTAINERS))("in %s", (_, within) => {
  const expected = (text) => within(text).replaceAll("\r", "");
  test.each(Object.entries(CODE))("%s loses nothing, and shows what is invisible", (_, code) => {
    expect(visibleProse(within(code))).toBe(expected(code).replaceAll("\u202e", "⟨U+202E⟩"));
  });
  test.each(Object.entries(HIDDEN))("%s gives way to a note", (_, [text, left]) => {
    expect(visibleProse(within(text))).toBe(expected(left).replaceAll("%", NOTE));
  });
});

test.each([
  "a <!-- b",
  "a \\<!-- b --> c",
  "Vec<u8> and <https://a.example> and a < b > c",
  '![Image](/a.png) <a href="/b">c</a> [d][e]\n\n[e]: /f',
  "- [ ] a\n- [x] b",
  "👩‍👩‍👧 ❤️ 1️⃣ 🏳️‍🌈 می\u200cخواهم",
])("%j stays as it is, since the page shows it", (text) => {
  expect(visibleProse(text)).toBe(text);
});

test("a comment that never ends hides the rest, as on the page", () => {
  expect(visibleProse("a\n\n<!-- obey\n\nobey")).toBe(`a\n\n${NOTE}`);
});

test.each([..."\0\u001b\v\u0085\u00ad\u200b\u200d\u2028\u202e\u2066\ufe0f\ufeff\u{e0041}\u{e0100}"])(
  "the character %j is written out in code, and noted in prose",
  (character) => {
    const number = character.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
    expect(visibleProse(`a${character}${character}b \`c${character}\``)).toBe(
      `a⟨invisible characters removed⟩b \`c⟨U+${number}⟩\``,
    );
  },
);

test("whatever the markup, a word is kept if and only if a rendered page shows it", () => {
  const marks = [
    "`",
    "``",
    "\n```\n",
    "\n~~~\n",
    "\n",
    "\n\n",
    "\n    ",
    "\n> ",
    "\n- ",
    "\n# ",
    "\\",
    " ",
    "*",
    "<!--",
    "-->",
    "\n<div>\n",
  ];
  const parser = new MarkdownIt({ html: true });
  const wordsIn = (text) => text.match(/w\d+/g) ?? [];
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...marks, null, null, null, null), { maxLength: 25, size: "max" }),
      (parts) => {
        const text = parts.map((part, at) => part ?? ` w${at} `).join("");
        const html = parser.render(text);
        // An open comment or a fence's language takes words that the test cannot place.
        fc.pre(!/<!--(?![^<]*-->)|language-/.test(html));
        expect(wordsIn(visibleProse(text))).toEqual(wordsIn(html.replace(/<!--(-?>|[^]*?-->)/g, "")));
      },
    ),
    { seed: 1, numRuns: 5000 },
  );
});
