// The source of these functions is also sent to the browser, so that a query is looked up exactly as the
// index was made. They must therefore use nothing from outside their own bodies.

/** Lower case, without accents, and with spaces between words. In a script that has none, each character is a word. */
export function fold(text: string): string {
  return text.toLowerCase().replace(/[\u0080-\uffff]+/g, (run) =>
    run
      .normalize("NFKD")
      .toLowerCase()
      .replace(/\p{M}/gu, "")
      .replace(/[^\p{L}\p{N}\p{Emoji_Presentation}]/gu, " ")
      .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{Emoji_Presentation}]/gu, " $& "),
  );
}

/**
 * Gives the index's keys for a folded text: the hashes of each word's first 4 and first 7 bytes, or of
 * a whole word that is shorter than 4. Hashing in place is several times quicker than making a string of each word.
 */
export function keysOf(folded: string): Int32Array {
  const bytes = new TextEncoder().encode(`${folded} `);
  // Each key takes at least two bytes of the text: a letter and a space.
  const keys = new Int32Array(bytes.length >> 1);
  let count = 0;
  let hash = 0;
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const code = bytes[at] ?? 0;
    if ((code >= 97 && code <= 122) || (code >= 48 && code <= 57) || code >= 128) {
      hash = Math.imul(hash ^ (hash >>> 15) ^ code, 0x9e3779b1);
      length++;
      if (length === 4 || length === 7) keys[count++] = hash >>> 14;
    } else {
      if (length > 0 && length < 4) keys[count++] = hash >>> 14;
      hash = length = 0;
    }
  }
  return keys.subarray(0, count);
}

/** A key is the top 18 bits of a hash. */
export const KEY_COUNT = 2 ** 18;
export const KEYS_IN_FILE = KEY_COUNT / 64;
