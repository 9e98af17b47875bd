import fc from "fast-check";
import markdownIt from "markdown-it";
import { describe, expect, it } from "vitest";
import { sanitise } from "../src/markdown/sanitise.js";
import { renderMarkdown } from "../src/markdown/render.js";
import { attribute, elements, textOf } from "./dom.js";
import { HOSTILE } from "./hostile.js";

const links = {
  address: (url) => (url.startsWith("https:") ? { href: url } : undefined),
  reference: (text) => (text === "#404" ? undefined : `item ${text}`),
  person: (login) => `person ${login}`,
};
const render = (text) => renderMarkdown(text, links).source;
const hrefs = (text) => elements(render(text), "a").map((a) => attribute(a, "href"));

const NAMES = "details summary table tr td tbody ul li p a b div h1 pre blockquote article select svg".split(
  " ",
);
const PIECES = [
  ...NAMES.flatMap((name) => [`<${name}>`, `</${name}>`]),
  ...[
    "\n",
    "\n\n",
    "\n> ",
    "\n- ",
    "\n    ",
    "\n```\n",
    "`",
    "\\",
    "**",
    "[",
    "!",
    "](https://x/)",
    "<!--",
    "-->",
    "x",
  ],
  ...["\n\n|a|b|\n|-|-|\n|", "|", "<details open>", '<a href="https://x/">', ...HOSTILE],
];
const soup = fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: "max" }).map((all) => all.join(""));

describe("what people write", () => {
  it.each([
    ["a\r\nb", "<p>a<br>\nb</p>"],
    ["- [x] done\n- [ ] not", /checkbox" disabled checked.*> done.*checkbox" disabled aria.*> not/],
    ["|a|b|\n|:-:|-|\n|1|2|", '<td class="center">1</td><td>2</td>'],
    [
      "<details><summary>Log</summary>\n\n**x**\n</details>\n\nafter",
      /<\/strong><\/p><\/details>\s*<p>after/,
    ],
    ["<details>\n\ninside</details>\n\nafter", "<p>inside</p></details><p>after</p>"],
    ["<ul><li>a<li>b</ul>", "<ul><li>a</li><li>b</li></ul>"],
    ["```js\nreturn 1\n```", '<span class="hljs-keyword">return</span>'],
    ["```\nreturn <b>\n```", "<code>return &lt;b&gt;\n</code>"],
    ["```constructor\nx\n```", "<code>x\n</code>"],
    ["```suggestion\nx\n```", "Suggested change"],
    ["> [!WARNING]\n> Mind", '<blockquote class="alert warning"><strong>warning</strong><p>Mind</p>'],
    ["(see https://x.example/a_b_(c)).", '<a href="https://x.example/a_b_(c)">'],
    ["![a](https://x/){width=900 height=50%} b {width=1}", "</a> b {width=1}"],
    ["![a](https://x/){not a size}", "</a>{not a size}"],
    ["# Title", '<h3 id="user-content-title">Title</h3>'],
    ["3. x", '<ol start="3">'],
    ["a Vec<u8> here", "a Vec&lt;u8&gt; here"],
    ["<p>a &lt; b &amp; c</p>", "<p>a &lt; b &amp; c</p>"],
    ["<!-- a template's\n\nadvice -->\nwords", /^\s*<p>words/],
    ["<!-- never closed\n\nwords", "words"],
    [":tada: :constructor: 12:30:45", "🎉 :constructor: 12:30:45"],
    ["`a\u202eb`", "a<mark>U+202E</mark>b"],
  ])("renders %j", (text, html) => expect(render(text)).toMatch(html));

  it("links references and people, but not in code, addresses or other links", () => {
    expect(hrefs("See #12, (!3), acme/tools#4 and @some-one.")).toEqual([
      "item #12",
      "item !3",
      "item acme/tools#4",
      "person some-one",
    ]);
    expect(hrefs("`#1` a#2 #3a #404 <code>@x</code> @scope/package README.md\n\n    #5")).toEqual([]);
    expect(hrefs("[#1 @x](https://x/) https://x/#2")).toEqual(["https://x/", "https://x/#2"]);
  });

  it("makes a remote image a link, in Markdown and in HTML", () => {
    const text =
      '![a](https://x/1) <img width=9 alt="b" src="https://x/2?c&amp;d"> [![c](https://x/3)](https://x/4)';
    expect(hrefs(text)).toEqual(["https://x/1", "https://x/2?c&d", "https://x/4"]);
    expect(textOf(render(text))).toBe("Image: a Image: b Image: c");
  });

  it("shows a huge text as it was typed, and highlights only so much", () => {
    expect(render("*a* ".repeat(300_000))).toMatch(/^<pre[^>]*><code>\*a\* /);
    expect(render("```js\nreturn 1\n```\n".repeat(2000)).match(/hljs-keyword/g).length).toBeLessThan(1200);
  });
});

describe("what strangers write", () => {
  const ALLOWED =
    "a b blockquote br code details em h3 h4 hr li mark p pre span strong summary table tbody td th thead tr ul";

  it("gives only harmless elements, and never reaches outside its own box", () => {
    fc.assert(
      fc.property(soup, (text) => {
        const page = `<details><article><div id="text">${render(text)}</div><i>end</i></article></details>`;
        const [box] = elements(page, "div");
        const inside = elements(box);
        expect(inside.filter(({ tagName }) => !ALLOWED.split(" ").includes(tagName))).toEqual([]);
        for (const { name, value } of inside.flatMap(({ attrs }) => attrs)) {
          expect(`${name}=${value}`).toMatch(
            /^(href=(https:|item|person)|class=|id=user-content-|tabindex=0|open=)/,
          );
        }
        expect(box.parentNode.childNodes.map(({ tagName }) => tagName)).toEqual(["div", "i"]);
        expect(elements(page)).toHaveLength(inside.length + 7);
      }),
      { seed: 1, numRuns: 1500 },
    );
  });

  it("is harmless in a Markdown file too, even to a viewer that obeys HTML", () => {
    const viewer = markdownIt({ html: true });
    fc.assert(
      fc.property(soup, (text) => {
        const shown = elements(viewer.render(sanitise(text))).map(({ tagName }) => tagName);
        expect(shown.join(" ")).not.toMatch(/\b(script|style|img|iframe|form|input|svg|video|meta|base)\b/);
      }),
      { seed: 2, numRuns: 1000 },
    );
  });

  it("keeps code and harmless tags as they are in a Markdown file", () => {
    const kept = "> ```\n> <img src=x> ![a](b)\n> ```\n\n<details><summary>Log</summary>\n\n`Vec<u8>` ";
    expect(sanitise(`${kept}![shot](https://x/1) <img src=x>`)).toBe(
      `${kept}[shot](https://x/1) &lt;img src=x>`,
    );
  });
});
