import { closestMatch } from "leven";
import { QueryError } from "./errors.js";

/** The candidate that is spelt most like a word, whatever the letter case. Undefined if there is none. */
export function nearest(
  word: string,
  candidates: Iterable<string>,
  maxDistance?: number,
): string | undefined {
  const spellings = new Map(Array.from(candidates, (candidate) => [candidate.toLowerCase(), candidate]));
  return spellings.get(closestMatch(word.toLowerCase(), [...spellings.keys()], { maxDistance }) ?? "");
}

/** Longer words are no slips of the hand, and comparing them would be slow. */
const LONGEST_SLIP = 200;

/** A sentence that offers the right word, with a space before it. It is empty if no candidate is close. */
export function didYouMean(word: string, candidates: readonly string[], ending = ""): string {
  if (word.length > LONGEST_SLIP) return "";
  const part = word.toLowerCase();
  const meant =
    nearest(word, candidates, Math.max(2, Math.ceil(word.length / 3))) ??
    nearest(word, part.length > 2 ? candidates.filter((each) => each.toLowerCase().includes(part)) : []);
  return meant === undefined ? "" : ` Did you mean "${meant}${ending}"?`;
}

/** Gives the choice that a word names, directly or by an alias. `what` is how the error calls such a word. */
export function choose<Choice extends string>(
  what: string,
  word: string,
  choices: readonly Choice[],
  aliases: Readonly<Record<string, Choice>> = {},
): Choice {
  const name = word.toLowerCase().replaceAll("_", "-");
  const chosen = Object.hasOwn(aliases, name) ? aliases[name] : choices.find((choice) => choice === name);
  if (chosen !== undefined) return chosen;
  throw new QueryError(
    `There is no ${what} "${word}".${didYouMean(name, choices)}`,
    `Choose from: ${choices.join(", ")}.`,
  );
}
