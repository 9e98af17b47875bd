// The lines of a patch, in the colours of their language and with their changed words marked.
import {
  changedWords,
  describeSuggestion,
  suggestionLines,
  type Suggestion,
  type ThreadLine,
} from "@x/briefing";
import { Html, markup } from "@x/briefing/html";
import { escapeCode } from "../markdown/code.js";
import { languageOf, syntaxOf, type Piece } from "./syntax.js";

/** So many characters of a page's patches get colours. The rest are plain. */
const PAGE_CHARS = 100_000;
/** So many of a page's added and removed lines are compared for their changed words. */
const PAGE_CHANGED_LINES = 10_000;
/** Some grammars take time by the square of their input, so a larger hunk, or one with a longer line, stays plain. */
const HUNK_CHARS = 30_000;
const LINE_CHARS = 500;

const ELEMENTS = { added: "ins", removed: "del", context: "div", hunk: "div", note: "div" };

type Spans = readonly (readonly [start: number, end: number])[];

/** The part of a line from `from` to `to`, in its colours. */
function colouredHtml(text: string, pieces: readonly Piece[], from: number, to: number): string {
  let [html, start] = ["", 0];
  for (const { length, name } of pieces) {
    const part = escapeCode(text.slice(Math.max(start, from), Math.min(start + length, to)));
    html += name && part ? `<span class="${name}">${part}</span>` : part;
    start += length;
  }
  return html + escapeCode(text.slice(Math.max(start, from), to));
}

function lineHtml(line: ThreadLine, pieces: readonly Piece[] = [], changed: Spans = []): string {
  const { type, text, old, new: current, isInRange } = line;
  let [html, done] = ["", 0];
  for (const [start, end] of changed) {
    html += `${colouredHtml(text, pieces, done, start)}<mark class="changed">${escapeCode(text.slice(start, end))}</mark>`;
    done = end;
  }
  const name = ELEMENTS[type];
  const kind = type === "hunk" || type === "note" ? ' class="hunk"' : isInRange ? ' class="in-range"' : "";
  const numbers = `${old === null ? "" : ` data-old="${old}"`}${current === null ? "" : ` data-new="${current}"`}`;
  return `<${name}${kind}${numbers}>${html}${colouredHtml(text, pieces, done, text.length)}</${name}>`;
}

function hunksOf(lines: readonly ThreadLine[]): ThreadLine[][] {
  const hunks: ThreadLine[][] = [];
  for (const line of lines) {
    if (line.type === "hunk" || hunks.length === 0) hunks.push([]);
    hunks.at(-1)?.push(line);
  }
  return hunks;
}

/** Takes some of the lines that `PatchPainter.lines` gave. */
export function patchHtml(lines: readonly string[]): Html {
  return new Html(lines.length > 0 ? `<div class="patch">${lines.join("")}</div>` : "");
}

/** One painter serves one page, and counts how much of it has colours and marks. */
export class PatchPainter {
  #chars = PAGE_CHARS;
  #changedLines = PAGE_CHANGED_LINES;

  /** The HTML of each line. Without a path, they get no colours. */
  lines(lines: readonly ThreadLine[], path: string | null): string[] {
    const language = path === null ? undefined : languageOf(path);
    const changed = this.#changedLines > 0 ? changedWords(lines) : undefined;
    // A file that only gains lines has none to compare.
    if (lines.some(({ type }) => type === "removed"))
      this.#changedLines -= lines.filter(({ type }) => type === "added" || type === "removed").length;
    return hunksOf(lines).flatMap((hunk) => {
      const syntax = language !== undefined && this.#admits(hunk) ? syntaxOf(hunk, language) : undefined;
      return hunk.map((line) => lineHtml(line, syntax?.get(line), changed?.get(line)));
    });
  }

  suggestion(suggestion: Suggestion, path: string | null): Html {
    const patch = patchHtml(this.lines(suggestionLines(suggestion), path));
    return markup`<figure class="suggestion"><figcaption>${describeSuggestion(suggestion)}</figcaption>${patch}</figure>`;
  }

  #admits(hunk: readonly ThreadLine[]): boolean {
    const chars = hunk.reduce((sum, { text }) => sum + text.length + 1, 0);
    if (chars > Math.min(HUNK_CHARS, this.#chars) || hunk.some(({ text }) => text.length > LINE_CHARS))
      return false;
    this.#chars -= chars;
    return true;
  }
}
