import type { CacheOptions } from "../cache/places.js";
import { DEFAULT_LIMIT, matcher, type Filter } from "../filter.js";
import type { Found } from "../list.js";
import { loadItem } from "../source/item.js";
import { listingOf, type Facts, type Listing } from "../source/listing.js";
import type { Mirror } from "../source/mirror.js";
import { Rows } from "../source/rows.js";
import { statusOf, type SourceStatus } from "../source/status.js";
import { withIndex } from "./index-file.js";
import { matchExpression, parseQuery, type Term } from "./query.js";
import { snippetOf, type Snippet } from "./snippet.js";
import { rank } from "./tables.js";

export interface Hit extends Listing, Snippet {
  /** Higher is better. It means nothing outside its own search. */
  score: number;
}

/** The index holds no text, so snippets come from the mirror, for the hits that are shown. */
function snippetFor(mirror: Mirror, rows: Rows, facts: Facts, terms: readonly Term[]): Snippet {
  const kind = mirror.normaliser.layout.kinds.find(({ name }) => name === facts.kind);
  const key = kind && { kind, number: facts.number };
  const item = key && loadItem(mirror, key, rows);
  return item ? snippetOf(item, terms) : { snippet: "", highlights: [], file: facts.file };
}

/** The items that hold every term of `query`, best first. `state` defaults to "all". */
export function search(
  mirrors: readonly Mirror[],
  query: string,
  options: Filter & CacheOptions = {},
): Found<Hit> {
  const { state = "all", limit = DEFAULT_LIMIT } = options;
  const terms = parseQuery(query);
  const sources: SourceStatus[] = [];
  const found = mirrors.flatMap((mirror) => {
    const matches = matcher(mirror, { ...options, state });
    const { ranked, status } = withIndex(mirror, options, (db, contents) => ({
      ranked: rank(db, matchExpression(terms), matches, limit + 1),
      status: statusOf(mirror, contents),
    }));
    sources.push(status);
    const rows = new Rows(mirror);
    return ranked.map((hit) => ({ ...hit, mirror, rows }));
  });
  const items = found
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ mirror, rows, facts, score }) => ({
      ...listingOf(mirror, facts),
      score,
      ...snippetFor(mirror, rows, facts, terms),
    }));
  return { items, more: found.length > limit, sources };
}
