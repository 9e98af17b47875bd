import { printable } from "@x/format";
import { excerptOf, type Excerpt } from "@x/query";
import { find, type FindOptions, type Found } from "./results.js";
import { listItemOf, type ListItem } from "../facts/facts.js";
import type { Mirror } from "../source/mirror.js";
import { passageOf, type Origin } from "./passages.js";

export interface Hit extends ListItem, Excerpt, Origin {
  /** Higher is better. It means nothing outside its own search. */
  score: number;
  /** The words of the query that it lacks. Given only if no item has them all. */
  missing?: string[];
}

export interface SearchOptions extends FindOptions {
  /** Also search the texts that were edited or deleted. They may have been withdrawn for a reason. */
  earlier?: boolean;
}

/** The items that meet `query`, best first. If none has all its words, those that have the most of them. */
export function search(mirrors: readonly Mirror[], query: string, options: SearchOptions = {}): Found<Hit> {
  return find(mirrors, { text: query, isSearch: true }, options, (match, source, answer) => {
    const facts = source.cache.facts(match.position);
    const { text, ...origin } = passageOf(source, match);
    return {
      ...listItemOf(source.mirror, facts),
      score: match.score,
      ...excerptOf(text, answer.terms, printable),
      ...origin,
      ...(answer.partial && { missing: answer.missingFrom(match) }),
    };
  });
}
