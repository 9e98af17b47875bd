// Reads a query: terms to find, and qualifiers such as `author:` that narrow the search.
import { stemmer } from "stemmer";
import { BriefingError } from "../errors.js";
import { isQualifier, type Qualifier } from "./qualifiers.js";
import { wordsOf } from "./words.js";

/** The words that may stand in one place of a phrase. */
export interface WordPattern {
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

export interface Query {
  terms: Term[];
  qualifiers: Qualifier[];
}

const MAX_WORDS = 256;
const QUOTED = `["“”„][^"“”„]*["“”]?`;
const PIECE = new RegExp(`(-?)([a-z-]+):((?:${QUOTED}|[^\\s"“”„])+)|${QUOTED}\\*?|[^\\s"“”„]+`, "gi");
const TEXT_PIECE = new RegExp(`${QUOTED}\\*?|[^\\s"“”„]+`, "g");
const VALUE = new RegExp(`${QUOTED}|[^,]+`, "g");
const SHORT_HASH_LENGTH = 7;
const HASH = /^[\da-f]{7,64}$/;
/** Between a letter and a digit, people write nothing, an underscore, or a hyphen or space, which are no words. */
const JOINT = /(?<=[a-z])(?: _ | )?(?=\d)|(?<=\d)(?: _ | )?(?=[a-z])/;
const JOINERS = ["", " ", " _ "];
const MOST_JOINTS = 3;

function literal(words: readonly string[], prefix = false): WordPattern[] {
  return words.map((start, at) => ({
    start,
    accepts: prefix && at === words.length - 1 ? (word) => word.startsWith(start) : (word) => word === start,
  }));
}

function sameStem(typed: string): WordPattern {
  const stem = stemmer(typed);
  // A stem's last letters may be none of the word's own, as with "verifi" of "verify".
  const start = stem.slice(0, Math.max(2, stem.length - 2));
  return { start, accepts: (word) => word.startsWith(start) && stemmer(word) === stem };
}

/** A longer or shorter form of a commit's hash. A mere number is taken for neither. */
function sameHash(typed: string): WordPattern {
  const isAlike = (word: string): boolean => word.startsWith(typed) || typed.startsWith(word);
  return {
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

function termOf(text: string, words: string[]): Term {
  const prefix = /[^*]\*"?$/.test(text);
  const typed = { words: literal(words, prefix), exact: true };
  if (/^["“”„]/.test(text)) return [typed];
  const [only = ""] = words.length === 1 && !prefix ? words : [];
  // Any form of a hash names the same commit, so none is less exact than another.
  if (HASH.test(only))
    return [typed, { words: [sameHash(only)], exact: true }, ...otherSpellings(words, prefix, only)];
  return [typed, ...otherSpellings(words, prefix, only)];
}

function otherSpellings(words: string[], prefix: boolean, only: string): Spelling[] {
  const others = /^[a-z]{3,}$/.test(only)
    ? [[sameStem(only)]]
    : rejoined(words).map((each) => literal(each, prefix));
  return others.map((each) => ({ words: each, exact: false }));
}

function termsOf(texts: readonly string[]): Term[] {
  const pieces = texts
    .map((text) => ({ text, words: wordsOf(text) }))
    .filter(({ words }) => words.length > 0);
  const count = pieces.reduce((sum, { words }) => sum + words.length, 0);
  if (count > MAX_WORDS) {
    throw new BriefingError("ERR_BAD_ARGUMENT", `The query has ${count} words.`, `Use at most ${MAX_WORDS}.`);
  }
  const terms = pieces.map(({ text, words }) => termOf(text, words));
  // "BIP 352" is two terms, and "BIP352" has both.
  for (const [at, { text }] of pieces.entries()) {
    const pair = `${text} ${pieces[at + 1]?.text ?? ""}`;
    if (!/^[a-z]+ \d+$/i.test(pair)) continue;
    const joined = { words: literal([pair.replace(" ", "").toLowerCase()]), exact: false };
    for (const term of terms.slice(at, at + 2)) term.push(joined);
  }
  return terms;
}

/** Everything is text to look for, except qualifiers, quotes around a phrase, and a star after a term. */
export function parseQuery(query: string): Query {
  const qualifiers: Qualifier[] = [];
  const texts = Array.from(query.matchAll(PIECE)).flatMap(([piece, minus, name = "", value = ""]) => {
    // Two colons are part of a name in code, as in "state::Open".
    if (!isQualifier(name.toLowerCase()) || value.startsWith(":")) return piece.match(TEXT_PIECE) ?? [];
    const values = (value.match(VALUE) ?? []).map((each) => each.replace(/["“”„]/g, ""));
    qualifiers.push({ name: name.toLowerCase(), values, negated: minus === "-" });
    return [];
  });
  const terms = termsOf(texts);
  if (terms.length > 0 || (qualifiers.length > 0 && texts.length === 0)) return { terms, qualifiers };
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    `There is no word to search for in "${query}".`,
    "Punctuation is not indexed.",
  );
}
