// Finds the items that have every term of a query, and scores them.
import type { Term } from "./query.js";
import { FIELDS, numbersOf, type Field, type WordIndex } from "./word-index.js";

/**
 * The most that a term can earn in each field. Repeats earn ever less, as in BM25, and each field has its own
 * ceiling. So no number of comments is worth as much as a title that names the term.
 */
const WEIGHTS: Record<Field, number> = { title: 10, body: 3, comments: 1, commits: 100 };
/** BM25's usual constants: how soon repeats stop counting, and how much a long text is discounted. */
const [SATURATION, LENGTH_DISCOUNT] = [1.2, 0.75];
/** Even in a very long description, a term earns this share of what it would in one of average length. */
const LEAST_LENGTH_SHARE = 0.5;

export interface Match {
  position: number;
  /** Whether the item has every term as it was typed. */
  exact: boolean;
  /** Above 1 for an exact match, and below it for any other. */
  score: number;
}

/** How often one term occurs in each field of each item, and which items have it as it was typed. */
export interface Counts {
  perField: Uint32Array;
  exact: Uint8Array;
}

/** The first place from `from` on with a word that is marked. It is apart so that V8 compiles it early. */
function nextMarked(words: Uint32Array, marks: Uint8Array, from: number): number {
  let at = from;
  while (at < words.length && marks[words[at] as number] === 0) at++;
  return at;
}

interface Phrase {
  counts: Counts;
  exact: boolean;
  /** The words after the first. */
  rest: Set<number>[];
}

/** Counts every term in one pass over the index. */
export function countTerms(index: WordIndex, terms: readonly Term[], fields: readonly Field[]): Counts[] {
  const { words, ends } = index;
  const marks = new Uint8Array(index.vocabularySize);
  const phrasesByFirstWord = new Map<number, Phrase[]>();
  const all = terms.map((term) => {
    const counts = {
      perField: new Uint32Array(ends.length),
      exact: new Uint8Array(ends.length / FIELDS.length),
    };
    for (const spelling of term) {
      const [first = [], ...rest] = spelling.words.map((pattern) => numbersOf(index, pattern));
      if (rest.some(({ size }) => size === 0)) continue;
      for (const word of first) {
        marks[word] = 1;
        phrasesByFirstWord.set(word, [
          ...(phrasesByFirstWord.get(word) ?? []),
          { counts, exact: spelling.exact, rest },
        ]);
      }
    }
    return counts;
  });
  const isSearched = FIELDS.map((field) => fields.includes(field));
  let field = 0;
  for (let at = nextMarked(words, marks, 0); at < words.length; at = nextMarked(words, marks, at + 1)) {
    while ((ends[field] as number) <= at) field++;
    if (!isSearched[field % FIELDS.length]) continue;
    // One place counts once for a term, whichever of its spellings fit. The exact ones come first.
    let counted: Counts | undefined;
    for (const { counts, exact, rest } of phrasesByFirstWord.get(words[at] as number) ?? []) {
      if (counts === counted || !followsAt(words, at + 1, rest)) continue;
      counted = counts;
      (counts.perField[field] as number)++;
      if (exact) counts.exact[Math.floor(field / FIELDS.length)] = 1;
    }
  }
  return all;
}

function followsAt(words: Uint32Array, from: number, rest: readonly Set<number>[]): boolean {
  for (let at = 0; at < rest.length; at++) if (!rest[at]?.has(words[from + at] as number)) return false;
  return true;
}

/** What a term earns in each item, before its rarity counts. */
function earnings({ ends }: WordIndex, { perField }: Counts, averages: readonly number[]): Float64Array {
  const earned = new Float64Array(ends.length / FIELDS.length);
  const weights = FIELDS.map((field) => WEIGHTS[field]);
  for (let at = 0; at < ends.length; at++) {
    const count = perField[at] as number;
    if (count === 0) continue;
    const field = at % FIELDS.length;
    const relativeLength = ((ends[at] as number) - (ends[at - 1] ?? 0)) / (averages[field] || 1);
    const length = Math.min(1 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * relativeLength, 1 / LEAST_LENGTH_SHARE);
    (earned[(at - field) / FIELDS.length] as number) +=
      ((weights[field] as number) * count) / (count + SATURATION * length);
  }
  return earned;
}

function averageLengths({ ends }: WordIndex): number[] {
  const sums = FIELDS.map(() => 0);
  for (let at = 0; at < ends.length; at++)
    (sums[at % FIELDS.length] as number) += (ends[at] as number) - (ends[at - 1] ?? 0);
  return sums.map((sum) => (sum * FIELDS.length) / ends.length);
}

/** The items that have every term: exact matches first, then by score, then the newest. */
export function rank(index: WordIndex, counts: readonly Counts[]): Match[] {
  const size = index.ends.length / FIELDS.length;
  const averages = averageLengths(index);
  const terms = counts.map((each) => {
    const earned = earnings(index, each, averages);
    const holders = earned.reduce((sum, value) => sum + Math.sign(value), 0);
    return { earned, exact: each.exact, rarity: Math.log(1 + (size - holders + 0.5) / (holders + 0.5)) };
  });
  const matches: Match[] = [];
  for (let position = 0; position < size; position++) {
    if (terms.some(({ earned }) => earned[position] === 0)) continue;
    const sum = terms.reduce((total, { earned, rarity }) => total + rarity * (earned[position] as number), 0);
    const exact = terms.every((term) => term.exact[position] === 1);
    matches.push({ position, exact, score: Number(exact) + sum / (1 + sum) });
  }
  return matches.sort((a, b) => b.score - a.score);
}
