// Characters that a person cannot see but a language model would read, or that change how code runs.

/** Controls, line separators, tag characters, direction marks, zero-width characters and variation selectors. */
const UNSEEN = String.raw`[^\P{Cc}\t\n\r]|\r(?!\n|$)|[\p{Default_Ignorable_Code_Point}\p{Bidi_Control}\p{Zl}\p{Zp}\ufff9-\ufffb]`;
const PICTURE = String.raw`[\p{Extended_Pictographic}\p{Emoji_Modifier}]`;
/** One of these is seen by its effect: it is a part of an emoji. */
const IN_EMOJI = String.raw`(?<=${PICTURE})\ufe0f|\ufe0f(?=\u20e3)|(?<=${PICTURE}\ufe0f?)\u200d(?=${PICTURE})`;
/** Persian and the scripts of India need a joiner or a non-joiner between some letters. */
const IN_WORD = String.raw`(?<=[\u0600-\u0dff])[\u200c\u200d](?=[\u0600-\u0dff])`;

const ANY = new RegExp(UNSEEN, "u");
const IN_CODE = new RegExp(`(?=${UNSEEN})(?!${IN_EMOJI})[^]`, "gu");
const IN_PROSE = new RegExp(`(?:(?=${UNSEEN})(?!${IN_EMOJI}|${IN_WORD})[^]){1,4096}`, "gu");

export function hasInvisible(text: string): boolean {
  return ANY.test(text);
}

/** Writes each invisible character as its number, such as "⟨U+202E⟩". No programming language has that syntax. */
export function revealed(code: string): string {
  const numberOf = (character: string): string => (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return code.replace(IN_CODE, (character) => `⟨U+${numberOf(character).padStart(4, "0")}⟩`);
}

/** Puts `note` in the place of each run of invisible characters. */
export function withoutInvisible(prose: string, note: string): string {
  return prose.replace(IN_PROSE, note);
}
