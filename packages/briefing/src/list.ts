import { readCatalog } from "./cache/catalog.js";
import type { CacheOptions } from "./cache/directory.js";
import { choose } from "./filter.js";
import { findPage, type FindOptions, type Found } from "./results.js";
import { listingOf, type Facts, type Listing } from "./source/listing.js";
import { isIndexed, type Mirror } from "./source/mirror.js";
import { newestFirst, type Summary } from "./source/summary.js";

export const SORTS = ["created", "updated", "comments"] as const;

export interface ListOptions extends FindOptions {
  /** One of `SORTS`, with the newest or the most first. Default: "created". */
  sort?: string;
}

const ORDERS: Record<(typeof SORTS)[number], (a: Facts, b: Facts) => number> = {
  created: newestFirst,
  updated: ({ updated_at: a }, { updated_at: b }) => (a === b ? 0 : (a ?? "") < (b ?? "") ? 1 : -1),
  comments: (a, b) => (b.comments ?? 0) - (a.comments ?? 0),
};

interface Candidate {
  mirror: Mirror;
  summary: Summary;
}

/** The items that pass a filter. `state` defaults to "open", and discussions are listed only if `kind` asks. */
export function list(mirrors: readonly Mirror[], options: ListOptions = {}): Found<Listing> {
  const { state = "open", sort = "created", kind } = options;
  const order = choose("sort", sort, ORDERS);
  const compare = ({ summary: a }: Candidate, { summary: b }: Candidate): number =>
    order(a.facts, b.facts) || newestFirst(a.facts, b.facts);
  return findPage(
    mirrors,
    { ...options, state },
    {
      candidates(mirror, passes) {
        const { status, size, summary } = readCatalog(mirror, options);
        const isWanted = ({ summary }: Candidate): boolean =>
          passes(summary) && (kind !== undefined || isIndexed(mirror, summary.facts.kind));
        // The catalog is in this order already, so only the start of it has to be parsed.
        const newest = {
          *[Symbol.iterator]() {
            for (let at = 0; at < size; at++) yield { mirror, summary: summary(at) };
          },
        };
        return {
          status,
          isWanted,
          all: order === newestFirst ? newest : [...newest].filter(isWanted).sort(compare),
        };
      },
      compare,
      result: ({ mirror, summary }) => listingOf(mirror, summary.facts),
    },
  );
}

/** Every login, in lower case, and every label that occurs in a mirror. */
export function namesIn(
  mirror: Mirror,
  options: CacheOptions = {},
): { logins: Set<string>; labels: Set<string> } {
  const { size, summary } = readCatalog(mirror, options);
  const [logins, labels] = [new Set<string>(), new Set<string>()];
  for (let at = 0; at < size; at++) {
    const { facts, commenters = [], mentioned = [], awaited = [] } = summary(at);
    for (const login of [facts.author, ...facts.assignees, ...commenters, ...mentioned, ...awaited]) {
      if (login !== null) logins.add(login.toLowerCase());
    }
    for (const label of facts.labels) labels.add(label);
  }
  return { logins, labels };
}
