import { closestMatch } from "leven";

/** The candidate that is spelt most like a word, whatever the letter case. Undefined if there is none. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const spellings = new Map(Array.from(candidates, (candidate) => [candidate.toLowerCase(), candidate]));
  return spellings.get(closestMatch(word.toLowerCase(), [...spellings.keys()]) ?? "");
}
