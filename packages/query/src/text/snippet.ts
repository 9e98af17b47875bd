// Cuts the line that best shows a query's terms out of a text.
import type { Spelling, Term } from "./terms.js";
import { fold, piecesOf, spansOf } from "./words.js";

const BEFORE = 50;
const LENGTH = 180;
/** A long text is looked at piece by piece, so that the search can end early. */
const PIECE_LENGTH = 2000;
/** How much of its neighbours a piece gets, so that a phrase on the border is found. */
const PIECE_OVERLAP = 300;

type Range = [start: number, end: number];

export interface Excerpt {
  /** One line of the text. */
  snippet: string;
  /** Where in `snippet` the terms stand, in UTF-16 units. */
  highlights: Range[];
}

interface Mention {
  range: Range;
  term: number;
  exact: boolean;
}

/** Gives the function that finds the terms in a text, from left to right. */
function finderOf(terms: readonly Term[]): (text: string) => Mention[] {
  const spellings = terms.flatMap((own, term) => own.map((spelling) => ({ ...spelling, term })));
  spellings.sort((a, b) => b.words.length - a.words.length || Number(b.exact) - Number(a.exact));
  const byFirstWord = new Map<string, (Spelling & { term: number })[]>();
  return (text) => {
    const { words, starts, ends } = spansOf(text);
    const found: Mention[] = [];
    for (const [at, word] of words.entries()) {
      if ((starts[at] ?? 0) < (found.at(-1)?.range[1] ?? 0)) continue;
      const likely = byFirstWord.get(word) ?? spellings.filter((each) => each.words[0]?.accepts(word));
      byFirstWord.set(word, likely);
      const spelling = likely.find((each) =>
        each.words.every((own, after) => own.accepts(words[at + after] ?? "")),
      );
      if (!spelling) continue;
      const { term, exact } = spelling;
      found.push({ range: [starts[at] ?? 0, ends[at + spelling.words.length - 1] ?? 0], term, exact });
    }
    return found;
  };
}

/** The first mention after which a line shows the most terms, and of those the most as they were typed. */
function bestStart(mentions: readonly Mention[]): { range: Range; worth: number } {
  let best = { range: [0, 0] as Range, worth: 0 };
  for (const [at, { range }] of mentions.entries()) {
    const shown = new Map<number, number>();
    for (const {
      range: [, end],
      term,
      exact,
    } of mentions.slice(at, at + LENGTH)) {
      if (shown.size > 0 && end > range[0] + LENGTH - BEFORE) break;
      if (shown.get(term) !== 1) shown.set(term, exact ? 1 : 0.99);
    }
    const worth = [...shown.values()].reduce((sum, each) => sum + each);
    if (worth > best.worth) best = { range, worth };
  }
  return best;
}

/** Moves a cut to a space nearby, or at least out of the middle of a character. */
function boundary(text: string, at: number): number {
  if (at <= 0 || at >= text.length) return Math.max(0, Math.min(at, text.length));
  const space = text.slice(at, at + 15).search(/\s/);
  return space >= 0 ? at + space + 1 : at + Number(/[\udc00-\udfff]/.test(text.charAt(at)));
}

function withoutControls(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ");
}

/** `clean` takes out what must not be shown. If the text has no term, the line is its start. */
export function excerptOf(text: string, terms: readonly Term[], clean = withoutControls): Excerpt {
  const find = finderOf(terms);
  const starts = terms.flat().map(({ words }) => words.map(({ start }) => start));
  let best = { start: 0, end: 0, line: "", mentions: [] as Mention[], range: [0, 0], worth: -1 };
  let passed = 0;
  for (const { length } of piecesOf(text, PIECE_LENGTH)) {
    const [start, end] = [
      boundary(text, passed - PIECE_OVERLAP),
      boundary(text, (passed += length) + PIECE_OVERLAP),
    ];
    const piece = text.slice(start, end);
    const folded = fold(piece);
    if (best.worth >= 0 && !starts.some((own) => own.every((each) => folded.includes(each)))) continue;
    const line = clean(piece).replace(/\s+/g, " ");
    const mentions = find(line);
    const here = bestStart(mentions);
    if (here.worth > best.worth) best = { ...here, start, end, line, mentions };
    if (best.worth >= terms.length) break;
  }
  const {
    start,
    end,
    line,
    mentions,
    range: [first = 0, last = 0],
  } = best;
  const from = boundary(line, first - BEFORE);
  const to = boundary(line, Math.max(from + LENGTH, last));
  const lead = start + from > 0 ? "…" : "";
  const shift = lead.length - from;
  const shown = mentions.filter(({ range }) => range[0] >= from && range[1] <= to);
  return {
    snippet: `${lead}${line.slice(from, to).trimEnd()}${to < line.length || end < text.length ? "…" : ""}`,
    highlights: shown.map(({ range }) => [range[0] + shift, range[1] + shift]),
  };
}
