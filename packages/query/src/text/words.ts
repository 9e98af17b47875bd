// How text becomes words: the same way for the index, a query and a snippet.

// Scripts whose words are not set apart by spaces. Each character is a word, and a run of them a phrase.
const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => `\\p{Script_Extensions=${script}}`)
  .join("");
const LETTER = `(?:[^\\P{L}${UNSPACED}]|[\\p{N}\\p{M}])`;

// An underscore inside a name is a word too, so "max_size" is found by "size", yet is not "max size".
const WORD = new RegExp(
  `${LETTER}{1,100}|[${UNSPACED}](?<=[\\p{L}\\p{M}])\\p{M}{0,9}|_(?<=[\\p{L}\\p{N}]_)(?=_{0,9}[\\p{L}\\p{N}])|\\p{Emoji_Presentation}`,
  "gu",
);
const ASCII_WORD = /[a-z\d]{1,100}|_(?<=[a-z\d]_)(?=_{0,9}[a-z\d])/g;
const NOT_ASCII = /[\u0080-\uffff]/;

// Accents, the optional vowel marks of Hebrew and Arabic, and what is invisible.
const ACCENTS = /[\u0300-\u036f]|(?=\p{Mn})[\u0591-\u065f]|(?!\u200b)\p{Default_Ignorable_Code_Point}/gu;
const PLAIN_LETTERS = new Map(
  Object.entries({
    ß: "ss",
    æ: "ae",
    œ: "oe",
    ø: "o",
    đ: "d",
    ð: "d",
    ł: "l",
    ı: "i",
    ħ: "h",
    þ: "th",
    ς: "σ",
  }),
);
const MARKED_LETTER = new RegExp(`[${[...PLAIN_LETTERS.keys()].join("")}]`, "g");

// Normalising a run of marks takes time by its square. Unicode's stream-safe format allows 30 in a row.
const MOST_MARKS = 30;
const TOO_MANY_MARKS = new RegExp(`[\\p{M}\\uff9e\\uff9f]{${MOST_MARKS + 1},}`, "gu");

function normalised(text: string, form: "NFKD" | "NFC"): string {
  return text.replace(TOO_MANY_MARKS, (run) => run.slice(0, MOST_MARKS)).normalize(form);
}

/** Takes case and accents away. */
export function fold(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  const plain = normalised(text, "NFKD")
    .toLowerCase()
    .replace(ACCENTS, "")
    .replace(MARKED_LETTER, (letter) => PLAIN_LETTERS.get(letter) ?? letter);
  return normalised(plain, "NFC");
}

/** The words of a text, with where each starts and ends in it. */
export function spansOf(text: string): { words: string[]; starts: number[]; ends: number[] } {
  const spans: ReturnType<typeof spansOf> = { words: [], starts: [], ends: [] };
  const matches = NOT_ASCII.test(text) ? text.matchAll(WORD) : text.toLowerCase().matchAll(ASCII_WORD);
  for (const { 0: raw, index } of matches) {
    for (const word of NOT_ASCII.test(raw) ? wordsOf(raw) : [raw.toLowerCase()]) {
      spans.words.push(word);
      spans.starts.push(index);
      spans.ends.push(index + raw.length);
    }
  }
  return spans;
}

/** In lower case and without accents. */
export function wordsOf(text: string): string[] {
  const folded = fold(text);
  return folded.match(NOT_ASCII.test(folded) ? WORD : ASCII_WORD) ?? [];
}

/** Cuts a text into pieces of about this length: after a space if there is one nearby, and never within a character. */
export function* piecesOf(text: string, length: number): Generator<string> {
  for (let from = 0; from < text.length;) {
    const gap = text.slice(from + length, from + length + 200).search(/[\s,.;"]/);
    let to = from + length + gap + 1;
    if (/[\udc00-\udfff]/.test(text.charAt(to))) to++;
    yield text.slice(from, to);
    from = to;
  }
}
