import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { renderMarkdown } from "../src/markdown/render.js";
import { sanitise } from "../src/markdown/sanitise.js";
import { attribute, elements, textOf, withClass } from "./dom.js";
import { FORGES, normaliserOf } from "./setup.js";

const { raw } = String;
const links = { address: (href) => ({ href }), reference: () => undefined, person: () => "person" };
const render = (text, forge = "gitlab") =>
  renderMarkdown(text, { ...links, dialect: normaliserOf(forge).dialect }).source;
/** A formula on lines of its own is given in brackets. */
const formulas = (text, forge) =>
  elements(render(text, forge), "math").map((math) =>
    attribute(math, "display") ? `[${textOf(math)}]` : textOf(math),
  );

it("loads the library only for a text that has a formula", () => {
  // Other tests may have loaded it into this process already.
  const script = `import { createRequire } from "node:module";
    import { renderMarkdown } from "${new URL("../dist/markdown/render.js", import.meta.url)}";
    for (const text of process.argv.slice(1)) {
      renderMarkdown(text, {});
      console.log(Object.keys(createRequire("/").cache).some((id) => id.includes("temml")));
    }`;
  const args = ["--input-type=module", "-e", script, "From $5 to $10[^1]\n\n[^1]: A note", "$x$"];
  expect(execFileSync(process.execPath, args, { encoding: "utf8" })).toBe("false\ntrue\n");
});

describe("mathematics", () => {
  it.each([
    ["$a_1*b_1*c$, ($x$) and the $n$th", ["a1∗b1∗c", "x", "n"]],
    ["$`a<b`$ or $$c$$ or $$ d^2 $$", ["a<b", "c", "d2"]],
    ["It costs $5, so $x$ is $10.", ["x"]],
    [raw`$a\$b$`, ["a$b"]],
    ["So:\r\n$$\r\na\r\n+ b\r\n\r\n=\r\nc\r\n$$\r\nafter", ["[a+b=c]"]],
    ["$$a$$\n$$b\nc$$", ["[a]", "[bc]"]],
    ["$$a$$ and $$b$$", ["a", "b"]],
    ["> $$\n> a\n> $$\n\n- $$b$$\n\n|c|\n|-|\n|$d$|", ["[a]", "[b]", "d"]],
    ["```math\n|a| \\\\ b\n```", ["[|a|b]"]],
  ])("renders %j on every forge", (text, expected) => {
    for (const forge of FORGES) expect(formulas(text, forge)).toEqual(expected);
  });

  it("knows the brackets of Forgejo and the doubled backslashes of GitHub, each only there", () => {
    const brackets = "\\(a\\)\n\n\\[\nb\n\\]";
    expect(FORGES.map((forge) => formulas(brackets, forge))).toEqual([[], [], ["a", "[b]"]]);
    const doubled = raw`$\\{a\_1\\}$ $\text{b\_c}$`;
    expect(formulas(doubled, "github")).toEqual(["{a1}", "b_c"]);
    expect(formulas(doubled, "gitlab")[0]).toBe("a_1");
    for (const rows of [raw`\\`, raw`\\\\`])
      expect(elements(render(raw`$$\begin{matrix}a ${rows} b\end{matrix}$$`, "github"), "mtr")).toHaveLength(
        2,
      );
  });

  it.each([
    "$5 and $10, $5-$10, 5$ or 10$, US$5 and US$6",
    "$HOME/$USER:$PATH ${A}/${B} $(CC)$(FLAGS) $A$B",
    'cp "$a"/"$@" and echo "$" $1,$# $? and $!',
    "kill $$ and then $$ again, or $$$",
    "$ make\n$ make check",
    "configure: $? = 0\nsed s/a$/b/",
    "$$\nnever closed",
  ])("leaves %j as text", (text) => {
    expect(textOf(render(text))).toBe(text.replaceAll("\n", " "));
    expect(render(text)).not.toMatch(/<math|<code/);
  });

  it("leaves code and escaped dollars alone", () => {
    expect(formulas("`$a$` <code>$b$</code> \\$c$ $5 and `d$`\n\n    $$e$$\n\n```\n$f$\n```")).toEqual([]);
  });

  it.each([
    raw`\frac{<b>`,
    raw`\href{https://x.example}{a}`,
    raw`\def\a#1{\a{#1#1}}\a x`,
    raw`\newcommand{\a}[1]{\a{#1#1}}\a x`,
    raw`\begin{alignat}{999999999}a\end{alignat}`,
    "{".repeat(2400) + "}".repeat(2399),
    "a+".repeat(3000),
  ])("shows a faulty or costly formula as it was typed (%#)", (tex) => {
    for (const text of [`A $${tex}$`, `$$${tex}$$`]) expect(textOf(render(text))).toBe(text);
  });

  it("renders only so many formulas of one text", () => {
    const html = render("$x$ ".repeat(5000));
    expect(html.match(/<math/g).length).toBeLessThanOrEqual(2000);
    expect(html.match(/<math|\$x\$/g)).toHaveLength(5000);
  });

  it("gives only MathML, without a style, an id or a link", () => {
    const pieces =
      raw`\color{red} \boxed{a} \label{main} \ref{main} \tag{<i>} \text{</math><img/src=x>} \hat{x}
      \begin{array}{c|c}a&b\\\hline\end{array} \begin{align}a\end{align} \raisebox{99em}{a} \cancel{b} x^2 \\
      \colorbox{red}{"} \operatorname{"onclick="} \rule{1em}{1em} \kern-99em`.split(/\s+/);
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }), (tex) => {
        const [box] = elements(`<div>${render(`$$${tex.join(" ")}$$`)}</div>`, "div");
        const [math] = elements(box, "math");
        fc.pre(math !== undefined);
        expect(elements(box)).toHaveLength(elements(math).length + 2);
        for (const { tagName, attrs } of [math, ...elements(math)]) {
          expect(tagName).toMatch(/^m[a-z]+$/);
          for (const { name } of attrs) expect(name).not.toMatch(/^(style|id|href|src|on)/);
        }
      }),
      { seed: 3, numRuns: 300 },
    );
  });
});

describe("footnotes", () => {
  it("numbers them as they are used, lists them last, and links both ways", () => {
    const html = render(
      "A[^b] B[^a] C[^b]\n\n[^a]: *One*\n[^b]: Two\n\n    $x$\n[^c]: Unused\n\n<details>\n\nEnd",
    );
    const [list] = withClass(html, "footnotes");
    expect(list.parentNode.tagName).toBe("body");
    expect(textOf(html).replace(/ ?↩\uFE0E/g, "")).toBe("A[1] B[2] C[1] EndTwoxOne");
    const ids = elements(html).flatMap((element) => attribute(element, "id") ?? []);
    const targets = elements(html, "a").map((link) => attribute(link, "href").slice(1));
    expect([...new Set(targets)].sort()).toEqual(ids.sort());
  });

  it("takes no regular expression for one", () => {
    expect(textOf(render("^[a-z] and [^0-9]"))).toBe("^[a-z] and [^0-9]");
  });

  it("hides no image from the cleaning of a Markdown file", () => {
    expect(sanitise("A[^1] $<img src=x>$\n\n[^1]: ![](https://x.example/a)")).not.toMatch(/!\[|<img/);
  });
});
