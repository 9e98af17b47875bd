import { printable } from "@x/mirror/read";
import type { Origin, Passage, Passages } from "./passages.js";
import type { Spelling, Term } from "./query.js";
import { fold, piecesOf, spansOf, wordsOf } from "./words.js";

const BEFORE = 50;
const LENGTH = 180;

// These bound the work for one snippet, however long the item is. A text is looked at piece by piece.
const PIECE_LENGTH = 1000;
const PIECE_OVERLAP = 200;
/** In later pieces, accents are not taken away before the first look, because that is slow. */
const MOST_FOLDED = 5000;
const MOST_SPLIT_INTO_WORDS = 1000;

type Range = [start: number, end: number];

export interface Snippet extends Origin {
  /** One line of the best matching text. */
  snippet: string;
  /** Where in `snippet` the terms stand, in UTF-16 units. */
  highlights: Range[];
}

interface Piece {
  passage: Passage;
  start: number;
  end: number;
}

function standsAt(words: readonly string[], at: number, spelling: Spelling): boolean {
  for (let offset = 0; offset < spelling.words.length; offset++) {
    if (!spelling.words[offset]?.accepts(words[at + offset] ?? "")) return false;
  }
  return true;
}

/** For each term that a text has, its best spelling there. */
function spellingsIn(text: string, terms: readonly Term[]): Spelling[] {
  const words = wordsOf(text);
  return terms.flatMap((term) => term.find((each) => words.some((_, at) => standsAt(words, at, each))) ?? []);
}

function rangesIn(text: string, terms: readonly Term[]): { range: Range; exact: boolean }[] {
  const { words, starts, ends } = spansOf(text);
  const spellings = terms.flat();
  const found: ReturnType<typeof rangesIn> = [];
  for (let at = 0; at < words.length; at++) {
    const spelling = spellings.find((each) => standsAt(words, at, each));
    if (!spelling) continue;
    const range: Range = [starts[at] ?? 0, ends[at + spelling.words.length - 1] ?? 0];
    if (range[0] >= (found.at(-1)?.range[1] ?? 0)) found.push({ range, exact: spelling.exact });
  }
  return found;
}

/** Moves a cut to a space nearby, or at least out of the middle of a character. */
function boundary(text: string, at: number): number {
  if (at <= 0 || at >= text.length) return Math.max(0, Math.min(at, text.length));
  const space = text.slice(at, at + 15).indexOf(" ");
  return space >= 0 ? at + space + 1 : at + Number(/[\udc00-\udfff]/.test(text.charAt(at)));
}

function excerpt({ passage, start, end }: Piece, terms: readonly Term[]): Snippet {
  const { text, ...origin } = passage;
  const line = printable(text.slice(start, end)).replace(/\s+/g, " ");
  const found = rangesIn(line, terms);
  const first = (found.find(({ exact }) => exact) ?? found[0])?.range ?? [0, 0];
  const from = boundary(line, first[0] - BEFORE);
  const to = boundary(line, Math.max(from + LENGTH, first[1]));
  const lead = start + from > 0 ? "…" : "";
  const shift = lead.length - from;
  const shown = found.filter(({ range }) => range[0] >= from && range[1] <= to);
  return {
    snippet: `${lead}${line.slice(from, to).trimEnd()}${to < line.length || end < text.length ? "…" : ""}`,
    highlights: shown.map(({ range }) => [range[0] + shift, range[1] + shift]),
    ...origin,
  };
}

/** The pieces of the passages that may have a term, each with a little of what is around it. */
function* likelyPieces(passages: Iterable<Passage>, terms: readonly Term[]): Generator<Piece> {
  const spellings = terms.flat();
  let count = 0;
  for (const passage of passages) {
    let from = 0;
    for (const { length } of piecesOf(passage.text, PIECE_LENGTH)) {
      const start = boundary(passage.text, from - PIECE_OVERLAP);
      const end = boundary(passage.text, (from += length) + PIECE_OVERLAP);
      const text = passage.text.slice(start, end);
      const plain = count++ < MOST_FOLDED ? fold(text) : text.toLowerCase();
      if (spellings.some(({ words }) => words.every((word) => beginsWord(plain, word.start))))
        yield { passage, start, end };
    }
  }
}

function beginsWord(text: string, start: string): boolean {
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + 1)) {
    if (!/^[a-z\d]{2}$/.test(text.charAt(at - 1) + start.charAt(0))) return true;
  }
  return false;
}

/**
 * From the first text that has the most terms, and of those the most as they were typed.
 * `isExact` tells whether the item has all of them so.
 */
export function snippetOf(
  { description, candidates }: Passages,
  terms: readonly Term[],
  isExact: boolean,
): Snippet {
  let best = { passage: description, start: 0, end: boundary(description.text, PIECE_LENGTH) };
  let [most, mostExact, tried] = [0, 0, 0];
  for (const piece of likelyPieces(candidates, terms)) {
    const found = spellingsIn(piece.passage.text.slice(piece.start, piece.end), terms);
    const exact = found.filter((spelling) => spelling.exact).length;
    if (found.length > most || (found.length === most && exact > mostExact))
      [best, most, mostExact] = [piece, found.length, exact];
    if ((isExact ? mostExact : most) === terms.length || ++tried >= MOST_SPLIT_INTO_WORDS) break;
  }
  return excerpt(best, terms);
}
