// One mirror, made ready for a query.
import { textIndexOf, wordsIn, type Corpus, type Query, type WordIndex } from "@x/query";
import { readCache, type Cache } from "../cache/cache.js";
import { readCatalog } from "../cache/catalog.js";
import type { CacheOptions } from "../cache/directory.js";
import type { MirroredItem } from "../source/item.js";
import { loginsOf, type Mirror } from "../source/mirror.js";
import { Rows } from "../source/rows.js";
import { readEarlierTexts, withEarlierTexts, type EarlierTexts } from "./earlier.js";
import { WORD_CACHE } from "./word-cache.js";

export interface QuerySource {
  mirror: Mirror;
  rows: Rows;
  cache: Cache<unknown>;
  corpus: Corpus;
  /** Absent if the query has no words. */
  words?: WordIndex;
  earlier?: EarlierTexts;
  /** The comment that the query's address leads to. */
  anchor?: string;
}

function positionOf({ size, facts }: Cache<unknown>, { key }: MirroredItem): number[] {
  for (let at = 0; at < size; at++)
    if (facts(at).number === key.number && facts(at).kind === key.kind.name) return [at];
  return [];
}

export function openSource(
  mirror: Mirror,
  query: Query,
  referred: readonly MirroredItem[],
  options: CacheOptions & { earlier?: boolean },
): QuerySource {
  const withWords = wordsIn(query.clauses).length > 0 ? readCache(mirror, WORD_CACHE, options) : undefined;
  const cache = withWords ?? readCatalog(mirror, options);
  const corpus: Corpus = {
    name: mirror.manifest.identity,
    size: cache.size,
    column: cache.column,
    texts: withWords && textIndexOf(withWords.contents),
    me: () => loginsOf(mirror, "@me"),
    referred: referred.flatMap((item) => positionOf(cache, item)),
  };
  const source = {
    mirror,
    rows: new Rows(mirror),
    cache,
    words: withWords?.contents,
    anchor: query.references.find(({ anchor }) => anchor)?.anchor,
  };
  if (!options.earlier || mirror.assistant) return { ...source, corpus };
  const earlier = readEarlierTexts(mirror, cache);
  return { ...source, earlier, ...withEarlierTexts(corpus, earlier, source) };
}
