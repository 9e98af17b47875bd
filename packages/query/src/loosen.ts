// Prepares a query for partial matches, which are mostly asked for in a whole sentence or with pasted code.
import type { Clause } from "./query.js";
import { wordsOf } from "./text/words.js";

/** They are rare enough in titles to steer a ranking, yet say nothing of what is sought. */
const FILLERS = new Set(
  `a about an and any are as at be by can did do does for from has have how i if in is it me my of on or so that the
  there this to was we were what when where which who why with you`.split(/\s+/),
);

/** Drops filler words, and parts code such as `parse(&input)` into its names. */
export function loosened(clause: Clause): Clause[] {
  if (clause.type !== "words" || /^["“”„]/.test(clause.text)) return [clause];
  const names = clause.text.split(/[()[\]{}<>,;=&]+/).filter((name) => wordsOf(name).length > 0);
  const telling = names.filter((name) => !FILLERS.has(wordsOf(name).join(" ")));
  // In quotes, a name needs no word that the whole term did not.
  return telling.map((name) => (names.length === 1 ? clause : { type: "words", text: `"${name}"` }));
}
