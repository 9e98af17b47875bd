// For Markdown files. A notes program would load their remote images and obey their HTML.
import type { Token } from "markdown-it";
import { parseMarkdown, parsePlainMarkdown } from "./parser.js";
import { PAIRED_TAGS, SINGLE_TAGS } from "./raw-html.js";

const HARMLESS = [...PAIRED_TAGS, ...SINGLE_TAGS].join("|");
/** The start of an image, or of any HTML but a harmless tag without attributes. */
const ACTIVE = String.raw`(?<!!)!+\[|<(?!/?(?:${HARMLESS})\s?/?>|https?://[^\s<>]*>)(?=[a-z/!?])`;
const HAS_ACTIVE = new RegExp(ACTIVE, "i");
const EVERY_ACTIVE = new RegExp(ACTIVE, "gi");
const CODE_OR_ACTIVE = new RegExp(`\`[^\`]*\`|${ACTIVE}`, "gi");

function isActive({ type, content, children }: Token): boolean {
  return (
    type === "image" || (type.startsWith("html_") && HAS_ACTIVE.test(content)) || !!children?.some(isActive)
  );
}

/** To a program that knows no footnotes, an image in one can pass for the address in a link's definition. */
function tokensOf(markdown: string): Token[] {
  return [...parsePlainMarkdown(markdown), ...(markdown.includes("[^") ? parseMarkdown(markdown) : [])];
}

function escaped(match: string): string {
  return match === "<" ? "&lt;" : match.startsWith("!") ? "[" : match;
}

/** Turns images into links and HTML into text, and leaves code as it is. Lines must end in "\n". */
export function sanitise(markdown: string): string {
  if (!HAS_ACTIVE.test(markdown)) return markdown;
  const tokens = tokensOf(markdown);
  if (!tokens.some(isActive)) return markdown;
  const lines = markdown.split("\n");
  let range: [number, number] = [0, 0];
  for (const token of tokens) {
    // A table's cell has no lines of its own, so those of its row apply.
    range = token.map ?? range;
    if (!isActive(token)) continue;
    for (let at = range[0]; at < range[1]; at++)
      lines[at] = lines[at]?.replace(CODE_OR_ACTIVE, escaped) ?? "";
  }
  const withCodeKept = lines.join("\n");
  // Backticks can be set so that what looked like code is none. Then code is not spared.
  return tokensOf(withCodeKept).some(isActive) ? markdown.replace(EVERY_ACTIVE, escaped) : withCodeKept;
}
