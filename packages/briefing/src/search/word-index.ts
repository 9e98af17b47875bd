// The cache of `search`: the words of every item, in their order, each as a number.
// To read all the numbers once takes less time than to start a database, and an update only has to copy them.
import { isSpeech } from "@x/mirror/read";
import type { Builder, Format } from "../cache/cache.js";
import type { MirroredItem } from "../source/item.js";
import type { WordPattern } from "./query.js";
import { piecesOf, wordsOf } from "./words.js";

export const FIELDS = ["title", "body", "comments", "commits"] as const;
export type Field = (typeof FIELDS)[number];
export type Texts = Record<Field, string[]>;

/** It follows every text, and is the number of no word, so no phrase runs from one text into the next. */
const END_OF_TEXT = 0;
/** Long texts are split into words piece by piece, to keep memory small. */
const PIECE_LENGTH = 65_536;

export interface WordIndex {
  /** Each word with its number, as in " the:1 parser:2". */
  vocabulary: string;
  /** One more than the highest number of a word. */
  vocabularySize: number;
  words: Uint32Array;
  /** Where in `words` each field of each item ends. */
  ends: Uint32Array;
  /** For each field, its number of words in an average item. */
  averageLengths: number[];
}

export function hashesOf({ entries, proposal }: MirroredItem): string[] {
  const own = entries.filter(({ type, action }) => type === "commit" || action !== undefined);
  const hashes = [...own.map(({ sha }) => sha), proposal?.head_sha, proposal?.merge_sha];
  return [...new Set(hashes.flatMap((hash) => hash ?? []))];
}

function textsOf(item: MirroredItem): Texts {
  const comments = item.entries.filter(isSpeech).map(({ body }) => body);
  return { title: [item.title], body: [item.body], comments, commits: hashesOf(item) };
}

/** The words of each of an item's fields. */
type Part = Uint32Array[];

export function indexBuilder(): Builder<Part, WordIndex> & { fromTexts(texts: Texts): Part } {
  const numbers = new Map<string, number>();
  function numberOf(word: string): number {
    let number = numbers.get(word);
    // A word that is cut from a text would keep that whole text in memory, so a copy is kept.
    if (number === undefined) numbers.set(Buffer.from(word).toString(), (number = numbers.size + 1));
    return number;
  }
  function encode(texts: readonly string[]): Uint32Array {
    const words: number[] = [];
    for (const text of texts) {
      for (const piece of piecesOf(text, PIECE_LENGTH))
        for (const word of wordsOf(piece)) words.push(numberOf(word));
      words.push(END_OF_TEXT);
    }
    return new Uint32Array(words);
  }
  const fromTexts = (texts: Texts): Part => FIELDS.map((field) => encode(texts[field]));
  let earlier: { words: string[]; numbers: Uint32Array } | undefined;
  return {
    fromTexts,
    fromItem: (item) => fromTexts(textsOf(item)),
    // Words are numbered anew, so that those which no item has any more leave the vocabulary.
    fromEarlier({ vocabulary, vocabularySize, words, ends }, position) {
      const known = (earlier ??= {
        words: vocabulary.split(/(?::\d+)? |:\d+$/),
        numbers: new Uint32Array(vocabularySize),
      });
      return FIELDS.map((_, field) => {
        const at = position * FIELDS.length + field;
        const own = words.slice(ends[at - 1] ?? 0, ends[at]);
        for (let index = 0; index < own.length; index++) {
          const old = own[index] ?? END_OF_TEXT;
          if (old !== END_OF_TEXT) own[index] = known.numbers[old] ||= numberOf(known.words[old] ?? "");
        }
        return own;
      });
    },
    finish(parts) {
      const fields = parts.flat();
      let length = 0;
      const ends = Uint32Array.from(fields, (field) => (length += field.length));
      const words = new Uint32Array(length);
      for (const [at, field] of fields.entries()) words.set(field, ends[at - 1] ?? 0);
      const vocabulary = Array.from(numbers, ([word, number]) => ` ${word}:${number}`).join("");
      const averageLengths = FIELDS.map(
        (_, field) => parts.reduce((sum, part) => sum + (part[field]?.length ?? 0), 0) / parts.length,
      );
      return { vocabulary, vocabularySize: numbers.size + 1, words, ends, averageLengths };
    },
  };
}

export const WORD_INDEX: Format<Part, WordIndex> = { name: "words", builder: indexBuilder };

/** The numbers of the words that fit a pattern. */
export function numbersOf({ vocabulary }: WordIndex, { start, accepts }: WordPattern): Set<number> {
  const numbers = new Set<number>();
  // Words hold no punctuation, so nothing in them is special to a regular expression.
  for (const [, word = "", number] of vocabulary.matchAll(new RegExp(` (${start}[^:]*):(\\d+)`, "g"))) {
    if (accepts(word)) numbers.add(Number(number));
  }
  return numbers;
}
