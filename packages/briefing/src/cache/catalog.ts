// The cache of `brief` and `list`.
import { ACTIVITY_VERSION, summarise, type Activity, type ItemReasons } from "../activity/activity.js";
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
  reasons: (position: number) => ItemReasons;
}

/** What is kept of one item, as JSON. */
interface Part {
  activity: string;
  reasons: Buffer;
}

interface Contents {
  activities: string[];
  mergers: string[];
  /** Few are ever read, so they stay bytes, end to end, which cost nothing to load. */
  reasons: Buffer;
  reasonEnds: Uint32Array;
}

function reasonBytes({ reasons, reasonEnds }: Contents, position: number): Buffer {
  return reasons.subarray(reasonEnds[position - 1] ?? 0, reasonEnds[position]);
}

const CATALOG: Format<Part, Contents> = {
  name: "items",
  version: ACTIVITY_VERSION,
  builder: ({ conventions }) => ({
    fromItem(item) {
      const { activity, reasons } = summarise(item, conventions);
      return { activity: JSON.stringify(activity), reasons: Buffer.from(JSON.stringify(reasons)) };
    },
    fromEarlier: (contents, position) => ({
      activity: contents.activities[position] ?? "",
      reasons: reasonBytes(contents, position),
    }),
    finish(parts) {
      const activities = parts.map(({ activity }) => activity);
      const mergers = activities.flatMap((json) => (JSON.parse(json) as Activity).maintainers ?? []);
      let end = 0;
      return {
        activities,
        mergers: [...new Set(mergers)],
        reasons: Buffer.concat(parts.map(({ reasons }) => reasons)),
        reasonEnds: Uint32Array.from(parts, ({ reasons }) => (end += reasons.length)),
      };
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
    reasons: (position) => JSON.parse(reasonBytes(contents, position).toString()) as ItemReasons,
  };
}
