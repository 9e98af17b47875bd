// Which words a term of a query stands for.
import { stemmer } from "stemmer";
import type { WordsClause } from "../query.js";
import { wordsOf } from "./words.js";

/** The words that may stand in one place of a phrase. */
export interface WordPattern {
  /** Equal patterns have the same key, and are looked up once. */
  key: string;
  /** All of them begin so. */
  start: string;
  accepts: (word: string) => boolean;
}

/** One way to write a term: words that stand together, in this order. */
export interface Spelling {
  words: WordPattern[];
  /** Whether it is what was typed. */
  exact: boolean;
}

/** An item has a term if it has any of its spellings. */
export type Term = Spelling[];

const SHORT_HASH_LENGTH = 7;
const HASH = /^[\da-f]{7,64}$/;
/** Between a letter and a digit, people write nothing, an underscore, or a hyphen or space, which are no words. */
const JOINT = /(?<=[a-z])(?: _ | )?(?=\d)|(?<=\d)(?: _ | )?(?=[a-z])/;
const JOINERS = ["", " ", " _ "];
const MOST_JOINTS = 3;

function literal(words: readonly string[], prefix = false): WordPattern[] {
  return words.map((start, at) =>
    prefix && at === words.length - 1
      ? { key: `${start}*`, start, accepts: (word) => word.startsWith(start) }
      : { key: start, start, accepts: (word) => word === start },
  );
}

function sameStem(typed: string): WordPattern {
  const stem = stemmer(typed);
  // A stem's last letters may be none of the word's own, as with "verifi" of "verify".
  const start = stem.slice(0, Math.max(2, stem.length - 2));
  return { key: `${stem}~`, start, accepts: (word) => word.startsWith(start) && stemmer(word) === stem };
}

/** A longer or shorter form of a commit's hash. A mere number is taken for neither. */
function sameHash(typed: string): WordPattern {
  const isAlike = (word: string): boolean => word.startsWith(typed) || typed.startsWith(word);
  return {
    key: `${typed}#`,
    start: typed.slice(0, SHORT_HASH_LENGTH),
    accepts: (word) => isAlike(word) && HASH.test(word) && /[a-f]/.test(word + typed),
  };
}

/** "bip352", "bip 352" and "bip _ 352", given any of them. */
function rejoined(words: readonly string[]): string[][] {
  const [first = "", ...rest] = words.join(" ").split(JOINT);
  const texts =
    rest.length > MOST_JOINTS
      ? JOINERS.map((joiner) => [first, ...rest].join(joiner))
      : rest.reduce(
          (starts, piece) => starts.flatMap((start) => JOINERS.map((joiner) => start + joiner + piece)),
          [first],
        );
  return texts.filter((text) => text !== words.join(" ")).map((text) => text.split(" "));
}

function otherSpellings(words: string[], prefix: boolean, only: string): WordPattern[][] {
  return /^[a-z]{3,}$/.test(only) ? [[sameStem(only)]] : rejoined(words).map((each) => literal(each, prefix));
}

/** The spellings that are what was typed come first. */
export function termOf({ text, joined }: WordsClause): Term {
  const words = wordsOf(text);
  const prefix = /[^*]\*"?$/.test(text);
  const typed = { words: literal(words, prefix), exact: true };
  if (/^["“”„]/.test(text)) return [typed];
  const [only = ""] = words.length === 1 && !prefix ? words : [];
  // Any form of a hash names the same commit, so none is less exact than another.
  const hashes = HASH.test(only) ? [{ words: [sameHash(only)], exact: true }] : [];
  const others = [...otherSpellings(words, prefix, only), ...(joined ? [literal([joined])] : [])];
  return [typed, ...hashes, ...others.map((each) => ({ words: each, exact: false }))];
}
