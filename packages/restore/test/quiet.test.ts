// Random Markdown around everything that a forge acts on, judged by the test forge's own reading of it.
import { commandsIn, effectsOf, seededRng } from "@x/test-forge";
import { expect, it } from "vitest";
import { quietText, quietTitle } from "../src/api/quiet.js";

const target = { webUrl: "https://forge.example/new/home" };
const ACTIVE = [
  ...[
    "@ada",
    "&#64;ada",
    "&commat;ada",
    "\\@ada",
    "@&#97;da",
    "other/project#5",
    "other/project\\#5",
    "other/project!5",
  ],
  ...[
    "other/project&#35;5",
    "other/project@abcdef12",
    "\n/close\n",
    "\n/LABEL ~bug\n",
    "https://forge.example/other/project/issues/5",
  ],
  ...["[a](/other/project/pull/5)", '<a href="https://forge.example/other/project/-/merge_requests/5">a</a>'],
];
const MARKUP = [
  ...[
    " ",
    " ",
    " ",
    "\n",
    "\n\n",
    "`",
    "``",
    "\\`",
    "\n```\n",
    "\n````\n",
    "\n~~~\n",
    "\n    ",
    "\n> ",
    "\n- ",
    "\n  ```\n",
  ],
  ...[
    "*",
    "_",
    "**",
    "|",
    "\n|-|-|\n",
    "<details>",
    "</details>\n",
    "<b>",
    "[",
    "](x)",
    "(",
    ")",
    ", ",
    "word ",
  ],
];

it("leaves nothing that acts, and only adds what shows no change", () => {
  const rng = seededRng(5);
  const pick = (list) => list[Math.floor(rng() * list.length)];
  const acts = (text) => [...effectsOf(text, target.webUrl), ...commandsIn(text).commands];
  let active = 0;
  for (let made = 0; made < 5000; made++) {
    const text = Array.from({ length: 12 }, () =>
      rng() < 0.25 ? `${pick(ACTIVE)}${pick(MARKUP)}` : pick(MARKUP),
    ).join("");
    const quiet = quietText(text, target);
    active += Number(acts(text).length > 0);
    expect(acts(quiet), JSON.stringify(text)).toEqual([]);
    expect(quiet.replaceAll("\u200b", "").replaceAll("/./", "/")).toBe(text);
  }
  expect(active).toBeGreaterThan(3000);
});

it.each([
  "Write to ada@example.com, or see #5 and !6.",
  "https://www.npmjs.com/package/@x/ledger#5 and https://elsewhere.example/a/b/issues/5",
  "https://forge.example/new/home/issues/5",
  "Use `@Override` and ``a/b#5``.",
  "```java\n@Override\n/tmp\n```",
  "- one\n\n      @indented code",
  "/usr/bin/env is missing",
])("leaves %j as it is", (text) => {
  expect(quietText(text, target)).toBe(text);
});

it("sends a link to another project by way of the host that makes no back-link", () => {
  const github = { webUrl: "https://github.com/new/home", quietHost: "redirect.github.com" };
  expect(
    quietText("See https://github.com/a/b/pull/5#issuecomment-1. By https://github.com/ada", github),
  ).toBe("See https://redirect.github.com/a/b/pull/5#issuecomment-1. By https://github.com/ada");
});

it("trusts no code in a title", () => {
  expect(quietTitle("`@ada`", target)).toBe("`@\u200bada`");
});
