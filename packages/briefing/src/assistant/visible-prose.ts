import { hasInvisible, revealed, withoutInvisible } from "../invisible.js";
import { spansOf, type Span } from "./spans.js";

const HIDDEN_NOTE = "⟨hidden text removed⟩";
const INVISIBLE_NOTE = "⟨invisible characters removed⟩";
/** HTML, a definition, an image, an empty link, a link's title, a fence, or a table. */
const MAY_HIDE = /<[a-z/!?]|\]:|!\[|\[\s*\]|\s["'(]|```|~~~|\|/i;

function inOrder([a]: Span, [b]: Span): number {
  return a - b;
}

/**
 * A Markdown text as a person can read it on the forge. What the page hides in prose gives way to a note that says so.
 * Code loses nothing, and its invisible characters are written out.
 */
export function visibleProse(markdown: string): string {
  const text = markdown.replace(/\r\n?/g, "\n");
  if (!MAY_HIDE.test(text) && !hasInvisible(text)) return text;
  const { code, hidden } = spansOf(text);
  const isCode = new Uint8Array(text.length);
  let filled = 0;
  for (const [start, end] of code.sort(inOrder)) {
    isCode.fill(1, Math.max(start, filled), end);
    filled = Math.max(end, filled);
  }

  function shown([from, to]: Span): string {
    let result = "";
    for (let [start, end] = [from, from]; start < to; start = end) {
      while (end < to && isCode[end] === isCode[start]) end++;
      const part = text.slice(start, end);
      result += isCode[start] ? revealed(part) : withoutInvisible(part, INVISIBLE_NOTE);
    }
    return result;
  }
  let [result, at] = ["", 0];
  for (const [start, end] of hidden.sort(inOrder)) {
    if (start >= at) result += shown([at, start]) + HIDDEN_NOTE;
    at = Math.max(at, end);
  }
  return result + shown([at, text.length]);
}
