// Counts a query's terms in the word index.
import type { Term } from "./query.js";
import { FIELDS, numbersOf, type Field, type WordIndex } from "./word-index.js";

/** Where one term occurs. */
export interface Counts {
  /** The positions of the items that have it. */
  holders: number[];
  /** How often it occurs in each field of each item. */
  perField: Uint32Array;
  /** For each item, 1 if it has the term as it was typed. */
  exact: Uint8Array;
}

/** A spelling of a term, without its first word. */
interface Continuation {
  counts: Counts;
  exact: boolean;
  rest: Set<number>[];
}

export function addCount(
  { holders, perField, exact }: Counts,
  position: number,
  field: number,
  count: number,
  isExact: boolean,
): void {
  if (holders.at(-1) !== position) holders.push(position);
  const at = position * FIELDS.length + field;
  perField[at] = (perField[at] ?? 0) + count;
  if (isExact) exact[position] = 1;
}

/** Nearly all the time goes here. As a small function of its own, it is optimised early. */
function nextMarked(words: Uint32Array, marks: Uint8Array, from: number): number {
  let at = from;
  while (at < words.length && marks[words[at] ?? 0] === 0) at++;
  return at;
}

function followsAt(words: Uint32Array, from: number, rest: readonly Set<number>[]): boolean {
  for (let at = 0; at < rest.length; at++) if (!rest[at]?.has(words[from + at] ?? 0)) return false;
  return true;
}

/** Counts every term in one pass over the index. */
export function countTerms(index: WordIndex, terms: readonly Term[], fields: readonly Field[]): Counts[] {
  const { words, ends } = index;
  const marks = new Uint8Array(index.vocabularySize);
  const byFirstWord = new Map<number, Continuation[]>();
  const all = terms.map((term) => {
    const counts = {
      holders: [],
      perField: new Uint32Array(ends.length),
      exact: new Uint8Array(ends.length / FIELDS.length),
    };
    for (const { words: patterns, exact } of term) {
      const [first = [], ...rest] = patterns.map((pattern) => numbersOf(index, pattern));
      for (const word of rest.some(({ size }) => size === 0) ? [] : first) {
        marks[word] = 1;
        byFirstWord.set(word, [...(byFirstWord.get(word) ?? []), { counts, exact, rest }]);
      }
    }
    return counts;
  });
  if (byFirstWord.size === 0) return all;
  const isSearched = FIELDS.map((field) => fields.includes(field));
  let slot = 0;
  for (let at = nextMarked(words, marks, 0); at < words.length; at = nextMarked(words, marks, at + 1)) {
    while ((ends[slot] ?? Infinity) <= at) slot++;
    const field = slot % FIELDS.length;
    if (!isSearched[field]) continue;
    // One place counts once for a term, whichever of its spellings fit. The exact ones come first.
    let counted: Counts | undefined;
    for (const { counts, exact, rest } of byFirstWord.get(words[at] ?? 0) ?? []) {
      if (counts === counted || !followsAt(words, at + 1, rest)) continue;
      addCount((counted = counts), (slot - field) / FIELDS.length, field, 1, exact);
    }
  }
  return all;
}
