import { BriefingError } from "../errors.js";
import { wordsOf } from "./words.js";

/** Words that must stand together, in this order. */
export interface Term {
  words: string[];
  /** Whether the last one may go on. */
  prefix: boolean;
}

const MAX_WORDS = 256;

/** Everything is text to look for, except quotes around a phrase and a star after a term. */
export function parseQuery(query: string): Term[] {
  const terms = (query.match(/["“”„][^"“”„]*["“”]?\*?|[^\s"“”„]+/g) ?? [])
    .map((text) => ({ words: wordsOf(text), prefix: /[^*]\*"?$/.test(text) }))
    .filter(({ words }) => words.length > 0);
  const count = terms.reduce((sum, { words }) => sum + words.length, 0);
  if (count > 0 && count <= MAX_WORDS) return terms;
  throw count === 0
    ? new BriefingError(
        "ERR_BAD_ARGUMENT",
        `There is no word to search for in "${query}".`,
        "Punctuation is not indexed.",
      )
    : new BriefingError("ERR_BAD_ARGUMENT", `The query has ${count} words.`, `Use at most ${MAX_WORDS}.`);
}

/** Words hold no quotes, so nothing in them can become an operator. */
export function matchExpression(terms: readonly Term[]): string {
  return terms.map(({ words, prefix }) => `"${words.join(" ")}"${prefix ? "*" : ""}`).join(" ");
}
