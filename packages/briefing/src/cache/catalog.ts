// The cache of `brief` and `list`.
import { summarise, type Activity, type ItemQuotes, type ItemReasons } from "../activity/activity.js";
import type { Facts } from "../source/listing.js";
import type { Mirror } from "../source/mirror.js";
import { readCache, type Cache, type Format } from "./cache.js";
import type { CacheOptions } from "./directory.js";
import { jsonAt, jsonList, keptIfFollowed, parserOf, toJson, type JsonList } from "./json-list.js";
import { packActivities, unpacker, type PackedActivities } from "./packed-activities.js";

/** Every item of a mirror, newest first. */
export interface Catalog extends Omit<Cache<unknown>, "contents"> {
  /** Who has been seen doing what only a maintainer can, in lower case. */
  seenMaintainers: string[];
  /** Each is made when it is reached. To hold them all at once would cost more than making them. */
  activities: Iterable<Activity>;
  facts: (position: number) => Facts;
  reasons: (position: number) => ItemReasons;
  quotes: (position: number) => ItemQuotes;
}

interface Part {
  activity: Activity;
  reasons: Buffer;
  quotes: Buffer;
}

interface Contents {
  activities: PackedActivities;
  reasons: JsonList;
  quotes: JsonList;
  seenMaintainers: string[];
}

const CATALOG: Format<Part, Contents> = {
  name: "items",
  builder: ({ conventions }) => ({
    fromItem(item) {
      const { activity, reasons, quotes } = summarise(item, conventions);
      return { activity, reasons: toJson(reasons), quotes: toJson(quotes) };
    },
    fromEarlier: ({ activities, reasons, quotes }, at) => ({
      activity: unpacker(activities)(at),
      reasons: jsonAt(reasons, at),
      quotes: jsonAt(quotes, at),
    }),
    finish: (parts) => ({
      activities: packActivities(parts.map(({ activity }) => activity)),
      reasons: jsonList(parts.map(({ reasons }) => reasons)),
      quotes: jsonList(parts.map(({ quotes }) => quotes)),
      seenMaintainers: [...new Set(parts.flatMap(({ activity }) => activity.maintainers ?? []))],
    }),
  }),
};

/** Gives a mirror's items as of now, reading only those that changed since the last call. */
export function readCatalog(mirror: Mirror, options: CacheOptions = {}): Catalog {
  const { contents, ...cache } = readCache(mirror, CATALOG, options);
  const activity = keptIfFollowed(mirror, contents.activities, cache.size, unpacker(contents.activities));
  return {
    ...cache,
    seenMaintainers: contents.seenMaintainers,
    activities: {
      *[Symbol.iterator]() {
        for (let position = 0; position < cache.size; position++) yield activity(position);
      },
    },
    facts: (position) => cache.summary(position).facts,
    reasons: parserOf(mirror, contents.reasons) as Catalog["reasons"],
    quotes: parserOf(mirror, contents.quotes) as Catalog["quotes"],
  };
}
