// The cache of `brief` and `list`.
import { ACTIVITY_VERSION, activityOf, type Activity } from "../activity/activity.js";
import type { Facts } from "../source/listing.js";
import type { Mirror } from "../source/mirror.js";
import { lineParser, readCache, type Cache, type Format } from "./cache.js";
import type { CacheOptions } from "./directory.js";

/** Every item of a mirror, newest first. */
export interface Catalog extends Omit<Cache<unknown>, "contents"> {
  /** Who has been seen doing what only a maintainer can, in lower case. */
  mergers: string[];
  /** Each is parsed when it is reached. To hold them all at once would cost more than the parsing. */
  activities: Iterable<Activity>;
  facts: (position: number) => Facts;
}

/** What is kept of one item, as JSON. */
interface Part {
  activity: string;
}

interface Contents {
  activities: string[];
  mergers: string[];
}

const CATALOG: Format<Part, Contents> = {
  name: "items",
  version: ACTIVITY_VERSION,
  builder: () => ({
    fromItem: (item) => ({ activity: JSON.stringify(activityOf(item)) }),
    fromEarlier: ({ activities }, position) => ({ activity: activities[position] ?? "" }),
    finish(parts) {
      const activities = parts.map(({ activity }) => activity);
      const mergers = activities.flatMap((json) => (JSON.parse(json) as Activity).maintainers ?? []);
      return { activities, mergers: [...new Set(mergers)] };
    },
  }),
};

/** Gives a mirror's items as of now, reading only those that changed since the last call. */
export function readCatalog(mirror: Mirror, options: CacheOptions = {}): Catalog {
  const { contents, ...cache } = readCache(mirror, CATALOG, options);
  const activity = lineParser(mirror, contents.activities);
  return {
    ...cache,
    mergers: contents.mergers,
    activities: {
      *[Symbol.iterator]() {
        for (let position = 0; position < cache.size; position++) yield activity(position) as Activity;
      },
    },
    facts: (position) => cache.summary(position).facts,
  };
}
