// The words of every item, in their order, each as a number.
// To read all the numbers once takes less time than to start a database, and an update only has to copy them.
import { TEXT_PARTS, type TextPart } from "../query.js";
import type { TextIndex, TextLayout } from "./occurrences.js";
import type { WordPattern } from "./terms.js";
import { WordNumbers } from "./word-numbers.js";

export interface Text {
  part: TextPart;
  text: string;
}

/** It follows every text, and is the number of no word, so no phrase runs from one text into the next. */
const END_OF_TEXT = 0;

/** It holds only strings and typed arrays, which load quickly. */
export interface WordIndex extends TextLayout {
  /** Each word with its number, as in " the:1 parser:2". */
  vocabulary: string;
  /** One more than the highest number of a word. */
  vocabularySize: number;
  words: Uint32Array;
  /** For each item, the number of the first text after its own. */
  itemEnds: Uint32Array;
}

/** For each of one item's texts, its number of places, and its part as a position in `TEXT_PARTS`. */
export interface ItemLayout {
  lengths: number[];
  parts: number[];
}

export interface ItemWords extends ItemLayout {
  words: Uint32Array;
}

export function layoutOf(items: readonly ItemLayout[]): Omit<WordIndex, `vocabulary${string}` | "words"> {
  const count = items.reduce((sum, { lengths }) => sum + lengths.length, 0);
  const layout = {
    ends: new Uint32Array(count),
    items: new Uint32Array(count),
    parts: new Uint8Array(count),
    itemEnds: new Uint32Array(items.length),
  };
  let [text, end] = [0, 0];
  for (const [position, { lengths, parts }] of items.entries()) {
    layout.parts.set(parts, text);
    layout.items.fill(position, text, text + lengths.length);
    for (const length of lengths) layout.ends[text++] = end += length;
    layout.itemEnds[position] = text;
  }
  return layout;
}

export class WordIndexBuilder extends WordNumbers {
  #earlier: { words: string[]; numbers: Uint32Array } | undefined;

  fromTexts(texts: readonly Text[]): ItemWords {
    const words: number[] = [];
    const lengths = texts.map(({ text }) => {
      const start = words.length;
      this.addWords(text, words);
      return words.push(END_OF_TEXT) - start;
    });
    return {
      words: new Uint32Array(words),
      lengths,
      parts: texts.map(({ part }) => TEXT_PARTS.indexOf(part)),
    };
  }

  /** Takes an unchanged item from an earlier index. Its words are numbered anew, so that unused ones leave the vocabulary. */
  fromEarlier(index: WordIndex, position: number): ItemWords {
    const { vocabulary, vocabularySize, ends, itemEnds } = index;
    const known = (this.#earlier ??= {
      words: vocabulary.split(/(?::\d+)? |:\d+$/),
      numbers: new Uint32Array(vocabularySize),
    });
    const [first, end] = [itemEnds[position - 1] ?? 0, itemEnds[position] ?? 0];
    const words = index.words.slice(ends[first - 1] ?? 0, ends[end - 1] ?? 0);
    for (let at = 0; at < words.length; at++) {
      const old = words[at] ?? END_OF_TEXT;
      if (old !== END_OF_TEXT) words[at] = known.numbers[old] ||= this.numberOf(known.words[old] ?? "");
    }
    const lengths = Array.from(ends.subarray(first, end), (own, at) => own - (ends[first + at - 1] ?? 0));
    return { words, lengths, parts: Array.from(index.parts.subarray(first, end)) };
  }

  finish(items: readonly ItemWords[]): WordIndex {
    const layout = layoutOf(items);
    const words = new Uint32Array(layout.ends.at(-1) ?? 0);
    let start = 0;
    for (const item of items) {
      words.set(item.words, start);
      start += item.words.length;
    }
    const vocabulary = Array.from(this.numbers, ([word, number]) => ` ${word}:${number}`).join("");
    return { ...layout, vocabulary, vocabularySize: this.numbers.size + 1, words };
  }
}

/** Nearly all the time goes here. As a small function of its own, it is optimised early. */
function nextMarked(words: Uint32Array, marks: Uint32Array, from: number): number {
  let at = from;
  while (at < words.length && marks[words[at] ?? 0] === 0) at++;
  return at;
}

/** Finds every pattern in one pass over the vocabulary and one over the words. */
function placesOf(
  { vocabulary, vocabularySize, words }: WordIndex,
  patterns: readonly WordPattern[],
): number[][] {
  const places = patterns.map((): number[] => []);
  const marks = new Uint32Array(vocabularySize);
  const listsByMark: number[][][] = [[]];
  // Words hold no punctuation, so nothing in them is special to a regular expression.
  const starts = [...new Set(patterns.map(({ start }) => start))].join("|");
  for (const [, word = "", number] of vocabulary.matchAll(new RegExp(` ((?:${starts})[^:]*):(\\d+)`, "g"))) {
    const lists = places.filter((_, at) => patterns[at]?.accepts(word));
    if (lists.length > 0) marks[Number(number)] = listsByMark.push(lists) - 1;
  }
  if (listsByMark.length === 1) return places;
  for (let at = nextMarked(words, marks, 0); at < words.length; at = nextMarked(words, marks, at + 1))
    for (const list of listsByMark[marks[words[at] ?? 0] ?? 0] ?? []) list.push(at);
  return places;
}

export function textIndexOf(index: WordIndex): TextIndex {
  const { ends, items, parts } = index;
  return { ends, items, parts, placesOf: (patterns) => placesOf(index, patterns) };
}
