// Finds the texts in which each term occurs. A place is a word's position among the words of all texts.
import { TEXT_PARTS, type TextPart } from "../query.js";
import type { Term, WordPattern } from "./terms.js";

/** Each has one entry for every text. */
export interface TextLayout {
  /** The place after its last. */
  ends: Uint32Array;
  /** The position of its item. */
  items: Uint32Array;
  /** Its part, as a position in `TEXT_PARTS`. */
  parts: Uint8Array;
}

export interface TextIndex extends TextLayout {
  /** For each pattern, the places of the words that fit it, in rising order. */
  placesOf: (patterns: readonly WordPattern[]) => number[][];
}

/** The texts that hold a term. Each list has one entry for every such text. */
export interface Occurrences {
  texts: number[];
  counts: number[];
  /** Whether the text has the term as it was typed. */
  exact: boolean[];
}

/** The distinct patterns that an index is asked for. */
export function patternsOf(terms: readonly Term[]): WordPattern[] {
  const all = terms.flat().flatMap(({ words }) => words);
  return [...new Map(all.map((pattern) => [pattern.key, pattern])).values()];
}

/** Where a phrase starts, given the places of each of its words. */
function startsOf([first = [], ...others]: readonly number[][]): number[] {
  let starts = others.some(({ length }) => length === 0) ? [] : first;
  for (const [before, places] of others.entries()) {
    let at = 0;
    starts = starts.filter((start) => {
      while ((places[at] ?? Infinity) <= start + before) at++;
      return places[at] === start + before + 1;
    });
  }
  return starts;
}

export function findTerms(
  index: TextIndex,
  terms: readonly Term[],
  parts: readonly TextPart[],
): Occurrences[] {
  const patterns = patternsOf(terms);
  const places = new Map(index.placesOf(patterns).map((list, at) => [patterns[at]?.key, list]));
  const isSearched = TEXT_PARTS.map((part) => parts.includes(part));
  const { ends } = index;
  // For each text, one more than where it is in the lists of the current term.
  const slots = new Uint32Array(ends.length);
  return terms.map((term) => {
    const found: Occurrences = { texts: [], counts: [], exact: [] };
    for (const { words, exact } of term) {
      const starts = startsOf(words.map(({ key }) => places.get(key) ?? []));
      for (let [at, text] = [0, 0]; at < starts.length; text++) {
        const from = at;
        while (at < starts.length && (starts[at] ?? 0) < (ends[text] ?? Infinity)) at++;
        if (at === from || !isSearched[index.parts[text] ?? 0]) continue;
        const slot = (slots[text] ||= found.texts.push(text)) - 1;
        // A stem also fits the word that was typed, so the counts of spellings are not added up.
        found.counts[slot] = Math.max(found.counts[slot] ?? 0, at - from);
        found.exact[slot] ??= exact;
      }
    }
    for (const text of found.texts) slots[text] = 0;
    return found;
  });
}

/** Both as one index, in which the texts of the second follow those of the first. */
export function joinIndexes(first: TextIndex, second: TextIndex): TextIndex {
  const shift = (place: number): number => place + (first.ends.at(-1) ?? 0);
  return {
    ends: Uint32Array.from([...first.ends, ...second.ends.map(shift)]),
    items: Uint32Array.from([...first.items, ...second.items]),
    parts: Uint8Array.from([...first.parts, ...second.parts]),
    placesOf(patterns) {
      const later = second.placesOf(patterns);
      return first.placesOf(patterns).map((places, at) => places.concat(later[at]?.map(shift) ?? []));
    },
  };
}
