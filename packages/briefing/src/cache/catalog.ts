// The cache of `brief` and `list`.
import { summarise, type Activity, type ItemQuotes, type ItemReasons } from "../activity/activity.js";
import type { Mirror } from "../source/mirror.js";
import { readCache, type Cache, type Format } from "./cache.js";
import type { CacheOptions } from "./directory.js";
import { jsonAt, jsonList, parseAt, parserOf, toJson, type JsonList } from "./json-list.js";

/** Every item of a mirror, newest first. */
export interface Catalog extends Cache<unknown> {
  /** Who has been seen doing what only a maintainer can, in lower case. */
  seenMaintainers: string[];
  /** Who has been seen using write access, in lower case. */
  seenColleagues: string[];
  /** Each is made when it is reached. To hold them all at once would cost more than making them. */
  activities: Iterable<Activity>;
  activity: (position: number) => Activity;
  reasons: (position: number) => ItemReasons;
  quotes: (position: number) => ItemQuotes;
}

interface CatalogEntry {
  activity: Buffer;
  people: Pick<Activity, "maintainers" | "colleagues">;
  reasons: Buffer;
  quotes: Buffer;
}

interface Contents {
  activities: JsonList;
  reasons: JsonList;
  quotes: JsonList;
  seenMaintainers: string[];
  seenColleagues: string[];
}

function peopleOf({ maintainers, colleagues }: Activity): CatalogEntry["people"] {
  return { maintainers, colleagues };
}

const CATALOG: Format<CatalogEntry, Contents> = {
  name: "items",
  builder: (mirror) => ({
    fromItem(item) {
      const { activity, reasons, quotes } = summarise(item, mirror);
      return {
        activity: toJson(activity),
        people: peopleOf(activity),
        reasons: toJson(reasons),
        quotes: toJson(quotes),
      };
    },
    fromEarlier: ({ activities, reasons, quotes }, at) => ({
      activity: jsonAt(activities, at),
      people: peopleOf(parseAt(activities, at) as Activity),
      reasons: jsonAt(reasons, at),
      quotes: jsonAt(quotes, at),
    }),
    finish: (parts) => ({
      activities: jsonList(parts.map(({ activity }) => activity)),
      reasons: jsonList(parts.map(({ reasons }) => reasons)),
      quotes: jsonList(parts.map(({ quotes }) => quotes)),
      seenMaintainers: [...new Set(parts.flatMap(({ people }) => people.maintainers ?? []))],
      seenColleagues: [...new Set(parts.flatMap(({ people }) => people.colleagues ?? []))],
    }),
  }),
};

/** Gives a mirror's items as of now, reading only those that changed since the last call. */
export function readCatalog(mirror: Mirror, options: CacheOptions = {}): Catalog {
  const cache = readCache(mirror, CATALOG, options);
  const { contents } = cache;
  const activity = parserOf(mirror, contents.activities) as (position: number) => Activity;
  return {
    ...cache,
    seenMaintainers: contents.seenMaintainers,
    seenColleagues: contents.seenColleagues,
    activities: {
      *[Symbol.iterator]() {
        for (let position = 0; position < cache.size; position++) yield activity(position);
      },
    },
    activity,
    reasons: parserOf(mirror, contents.reasons) as Catalog["reasons"],
    quotes: parserOf(mirror, contents.quotes) as Catalog["quotes"],
  };
}
