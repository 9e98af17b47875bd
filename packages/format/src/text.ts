// Controls, line separators, and the marks that reorder the text around them.
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]+/gu;

/** Makes a stranger's text one line that a terminal shows and does not obey. */
export function printable(text: string, maxLength = Infinity): string {
  const line = text.replace(UNPRINTABLE, " ").trim();
  return line.length > maxLength ? `${line.slice(0, maxLength - 1).replace(/\p{Cs}$/u, "")}…` : line;
}

/** Quotes a word of a suggested command, so that pasting it into a shell runs nothing else. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** JSON that parses to the same value, with everything that a terminal could obey escaped. */
export function printableJson(value: unknown, indent = 2): string {
  return JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\p{Zl}\p{Zp}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
