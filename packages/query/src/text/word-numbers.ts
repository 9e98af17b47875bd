// Gives each word of a text its number. Most words are plain ASCII, and those are looked up where they stand,
// which is several times quicker than making a string of each. A test holds this to `wordsOf`.
import { piecesOf, wordsOf } from "./words.js";

/** Long texts are split into words piece by piece, to keep memory small. */
const PIECE_LENGTH = 65_536;
const LONGEST_WORD = 100;
const SLOTS = 2 ** 17;
const [SPACE, UNDERSCORE, FIRST_NOT_ASCII] = [32, 95, 128];
const JOINING_UNDERSCORE = /(?<=[a-z\d])_{1,10}[a-z\d]/iy;

/** For each ASCII letter or digit, its code in lower case. For every other character, 0. */
const LOWER_CASE = Uint8Array.from({ length: FIRST_NOT_ASCII }, (_, code) =>
  /[a-z\d]/i.test(String.fromCharCode(code)) ? code | 32 : 0,
);

function standsAt(text: string, start: number, end: number, word: string): boolean {
  if (word.length !== end - start) return false;
  for (let at = start; at < end; at++)
    if (LOWER_CASE[text.charCodeAt(at)] !== word.charCodeAt(at - start)) return false;
  return true;
}

function joinsWords(text: string, underscore: number): boolean {
  JOINING_UNDERSCORE.lastIndex = underscore;
  return JOINING_UNDERSCORE.test(text);
}

export class WordNumbers {
  /** The number of each word, from 1. */
  readonly numbers = new Map<string, number>();
  readonly #words = [""];
  /** By a word's hash, the number of the last word that had this hash. */
  readonly #recent = new Uint32Array(SLOTS);

  numberOf(word: string): number {
    const known = this.numbers.get(word);
    if (known !== undefined) return known;
    // A word that is cut from a text would keep that whole text in memory, so a copy is kept.
    const copy = structuredClone(word);
    this.numbers.set(copy, this.#words.length);
    return this.#words.push(copy) - 1;
  }

  /** Appends the numbers of a text's words to `found`. */
  addWords(text: string, found: number[]): void {
    // No word reaches across a space, so what follows the last space can be read again in the slow way.
    let [afterSpace, countAtSpace] = [0, found.length];
    for (let at = 0; at < text.length;) {
      const code = text.charCodeAt(at);
      if (code >= FIRST_NOT_ASCII) {
        while (at < text.length && text.charCodeAt(at) > SPACE) at++;
        found.length = countAtSpace;
        for (const piece of piecesOf(text.slice(afterSpace, at), PIECE_LENGTH))
          for (const word of wordsOf(piece)) found.push(this.numberOf(word));
      } else if (LOWER_CASE[code]) at = this.#addAscii(text, at, found);
      else {
        if (code === UNDERSCORE && joinsWords(text, at)) found.push(this.numberOf("_"));
        at++;
        if (code > SPACE) continue;
        afterSpace = at;
        countAtSpace = found.length;
      }
    }
  }

  /** Gives where the word ends. */
  #addAscii(text: string, start: number, found: number[]): number {
    const limit = Math.min(text.length, start + LONGEST_WORD);
    let hash = 0;
    let end = start;
    for (; end < limit; end++) {
      const code = text.charCodeAt(end);
      const letter = code < FIRST_NOT_ASCII ? (LOWER_CASE[code] ?? 0) : 0;
      if (letter === 0) break;
      hash = Math.imul(hash ^ letter, 0x9e3779b1);
    }
    // The start of a word that goes on in another script is no word, and must not get a number.
    if (end < text.length && text.charCodeAt(end) >= FIRST_NOT_ASCII) return end;
    const slot = hash >>> 15;
    let number = this.#recent[slot] ?? 0;
    if (!standsAt(text, start, end, this.#words[number] ?? ""))
      number = this.#recent[slot] = this.numberOf(text.slice(start, end).toLowerCase());
    found.push(number);
    return end;
  }
}
