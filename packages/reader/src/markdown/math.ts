// Turns TeX into MathML, which browsers draw without a script or a font of ours.
import { createRequire } from "node:module";
import type { default as Temml, Options } from "temml";
import { attributeOf, splitTags, words, type Tag } from "./raw-html.js";

/** A longer formula is shown as it was typed. */
const FORMULA_CHARS = 5000;
/** The formulas of one text may take this much, counting both their TeX and their MathML. */
const TEXT_CHARS = 500_000;
/** A formula that fails costs an exception, however short it is. */
const LEAST_CHARS = 250;
/** A few words that define a macro can expand without end, and so can a table that is told to have a million columns. */
const EXPLOSIVE =
  /\\(?:[egx]?def|(?:future)?let|(?:re)?newcommand|providecommand)(?![a-z])|\\begin\s*\{alignat/i;

const ELEMENTS = words(
  "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt " +
    "mstyle msub msubsup msup mtable mtd mtext mtr munder munderover none",
);
const ATTRIBUTES = words(
  "accent accentunder columnspan depth display displaystyle fence form height largeop linethickness lspace " +
    "mathsize mathvariant maxsize minsize movablelimits notation rspace scriptlevel separator stretchy " +
    "symmetric voffset width",
);
/** The page's policy forbids style attributes. These classes stand for the styles that carry a meaning. */
const STYLE_CLASSES = Object.entries({
  "tml-box": /(?:^|;)border:/,
  "tml-line-top": /border-top:/,
  "tml-line-bottom": /border-bottom:/,
  "tml-line-left": /border-left:/,
  "tml-line-right": /border-right:/,
  "tml-flush-left": /padding-left:0(?![.\d])/,
  "tml-flush-right": /padding-right:0(?![.\d])/,
  "tml-half": /width:50%/,
  "tml-whole": /width:100%/,
  "tml-accent": /math-depth:0/,
  "tml-bold": /font-weight:bold/,
});

let temml: typeof Temml | undefined;

/** Few texts have a formula, so the library is loaded for the first one. A bundler must mend this name. */
function library(): typeof Temml {
  return (temml ??= createRequire(import.meta.url)("temml") as typeof Temml);
}

/** Writes a tag anew, so that a fault of the library cannot put an id, a link or a style on the page. */
function cleanTag(tag: Tag): string {
  const { name, isEnd, source } = tag;
  if (!ELEMENTS.has(name)) return "";
  if (isEnd) return `</${name}>`;
  const style = attributeOf(tag, "style") ?? "";
  const classes = [
    ...(attributeOf(tag, "class")?.match(/(?<!\S)tml-[a-z\d-]+(?!\S)/g) ?? []),
    ...STYLE_CLASSES.flatMap(([each, pattern]) => (pattern.test(style) ? each : [])),
  ];
  const colour = /(?:^|;)color:(#?\w+)/.exec(style)?.[1];
  const attributes = [
    ...Array.from(source.matchAll(/ (\w+)="[\w .%+-]*"/g)).flatMap(([whole, key = ""]) =>
      ATTRIBUTES.has(key) ? whole : [],
    ),
    classes.length > 0 ? ` class="${classes.join(" ")}"` : "",
    colour ? ` mathcolor="${colour}"` : "",
  ];
  return `<${name}${attributes.join("")}>`;
}

function toMathml(tex: string, displayMode: boolean): string | undefined {
  // Browsers break a formula's lines only in a table.
  const hasLines = displayMode && tex.includes("\\\\") && !tex.includes("\\begin");
  const options: Options = { displayMode, throwOnError: true, wrap: "tex", maxSize: [10, 100] };
  const { renderToString } = library();
  try {
    const mathml = renderToString(hasLines ? `\\begin{gather*}${tex}\\end{gather*}` : tex, options);
    return Array.from(splitTags(mathml), (part) =>
      typeof part === "string" ? part.replaceAll("<", "&lt;") : cleanTag(part),
    ).join("");
  } catch {
    // It is no TeX that the library knows, or is nested deeper than the stack allows.
    return undefined;
  }
}

/** GitHub takes Markdown's escapes out of a formula between dollars, so its users write "\\{" for "\{". */
export function withoutMarkdownEscapes(tex: string, isBlock: boolean): string {
  const mayHaveLines = isBlock || tex.includes("\\begin");
  return tex.replace(/\\\\(?:\\\\|[{}|,;:!%# ])?|\\[_*]/g, (match) =>
    match === "\\\\\\\\"
      ? "\\\\"
      : match === "\\\\" || (match === "\\\\ " && mayHaveLines)
        ? match
        : match.slice(1),
  );
}

/** Renders the formulas of one text. */
export class Formulas {
  #chars = TEXT_CHARS;

  /** Gives undefined for a formula that is faulty or costs too much. */
  render(tex: string, isBlock: boolean): string | undefined {
    if (this.#chars <= 0 || tex.length > FORMULA_CHARS || EXPLOSIVE.test(tex)) return undefined;
    const mathml = toMathml(tex, isBlock);
    this.#chars -= Math.max(LEAST_CHARS, tex.length + (mathml?.length ?? 0));
    return this.#chars > 0 ? mathml : undefined;
  }
}
