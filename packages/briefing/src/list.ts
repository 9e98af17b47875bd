import { readCatalog } from "./cache/catalog.js";
import type { CacheOptions } from "./cache/places.js";
import { DEFAULT_LIMIT, matcher, type Filter } from "./filter.js";
import { listingOf, type Facts, type Listing } from "./source/listing.js";
import type { Mirror } from "./source/mirror.js";
import type { SourceStatus } from "./source/status.js";

export interface Found<T> {
  items: T[];
  /** Whether the limit left any out. */
  more: boolean;
  sources: SourceStatus[];
}

function newestFirst(a: Facts, b: Facts): number {
  if (a.created_at === b.created_at) return b.number - a.number;
  return (a.created_at ?? "") < (b.created_at ?? "") ? 1 : -1;
}

/** The items that pass a filter, newest first. `state` defaults to "open". */
export function list(mirrors: readonly Mirror[], options: Filter & CacheOptions = {}): Found<Listing> {
  const { state = "open", limit = DEFAULT_LIMIT } = options;
  const sources: SourceStatus[] = [];
  const found = mirrors.flatMap((mirror) => {
    const matches = matcher(mirror, { ...options, state });
    const catalog = readCatalog(mirror, options);
    sources.push(catalog.status);
    const newest = [];
    for (let at = 0; at < catalog.size && newest.length <= limit; at++) {
      const facts = catalog.facts(at);
      if (matches(facts)) newest.push({ mirror, facts });
    }
    return newest;
  });
  found.sort((a, b) => newestFirst(a.facts, b.facts));
  const items = found.slice(0, limit).map(({ mirror, facts }) => listingOf(mirror, facts));
  return { items, more: found.length > limit, sources };
}
