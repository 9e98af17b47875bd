// The catalog file: a checksum, a header, each item's activity and then each item's facts, one to a line.
// A reader parses only the lines that it needs.
import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { activityOf, type Activity } from "../activity/activity.js";
import { factsOf, type Facts } from "../source/listing.js";
import type { Mirror } from "../source/mirror.js";
import { countDetails, statusOf, type Coverage, type SourceStatus } from "../source/status.js";
import { cacheFile, isSystemError, type CacheOptions } from "./places.js";
import { replaceFile } from "./replace.js";
import { survey, type Stamps, type Survey } from "./survey.js";

/** Every item of a mirror, newest first. */
export interface Catalog {
  status: SourceStatus;
  size: number;
  /** Who has been seen merging, in lower case. */
  mergers: string[];
  /** Each is parsed when it is reached. To hold them all at once would cost more than the parsing. */
  activities: Iterable<Activity>;
  facts: (at: number) => Facts;
}

interface Header {
  stamps: Stamps;
  /** For each item of `stamps`, its place in the catalog; or -1 for a directory with no item in it yet. */
  places: number[];
  details: Coverage["details"];
  mergers: string[];
}

interface Stored {
  header: Header;
  activities: string[];
  facts: string[];
}

function readStored(path: string): Stored | undefined {
  let bytes;
  try {
    bytes = readFileSync(path);
  } catch {
    // Whatever is wrong with a cache, making it again is the cure.
    return undefined;
  }
  const start = bytes.indexOf("\n") + 1;
  if (bytes.toString("latin1", 0, start) !== `${crc32(bytes.subarray(start))}\n`) return undefined;
  const lines = bytes.toString("latin1", start).split("\n");
  const middle = (lines.length + 1) / 2;
  const header = JSON.parse(lines[0] ?? "") as Header;
  return { header, activities: lines.slice(1, middle), facts: lines.slice(middle) };
}

function writeStored(path: string, { header, activities, facts }: Stored): void {
  const text = [asciiJson(header), ...activities, ...facts].join("\n");
  replaceFile(path, `${crc32(text)}\n${text}`);
}

/** One character outside ASCII would make the whole file slower to decode and to parse. */
function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u0080-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function updated(stored: Stored | undefined, found: Survey): Stored {
  const items = found.kept.flatMap((earlier, at) => {
    const place = stored?.header.places[earlier] ?? -1;
    const [line, facts] = [stored?.activities[place], stored?.facts[place]];
    return line && facts ? [{ at, activity: JSON.parse(line) as Activity, line, facts }] : [];
  });
  for (const [at, item] of found.read()) {
    if (!item) continue;
    const activity = activityOf(item);
    items.push({ at, activity, line: asciiJson(activity), facts: asciiJson(factsOf(item)) });
  }
  items.sort(({ activity: a }, { activity: b }) => b.createdMs - a.createdMs || b.number - a.number);
  const places = found.kept.map(() => -1);
  for (const [place, { at }] of items.entries()) places[at] = place;
  const activities = items.map(({ activity }) => activity);
  const mergers = [...new Set(activities.flatMap(({ maintainers }) => maintainers ?? []))];
  return {
    header: { stamps: found.stamps, places, details: countDetails(activities), mergers },
    activities: items.map(({ line }) => line),
    facts: items.map(({ facts }) => facts),
  };
}

function refreshed(mirror: Mirror, options: CacheOptions): Stored {
  const path = cacheFile(mirror, options, "catalog");
  const stored = readStored(path);
  const found = survey(mirror, stored?.header.stamps, options);
  if (stored && !found.changed) return stored;
  const fresh = updated(stored, found);
  try {
    writeStored(path, fresh);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    options.onCacheError?.(error);
  }
  return fresh;
}

/** Gives a mirror's items as of now, reading only those that changed since the last call. */
export function readCatalog(mirror: Mirror, options: CacheOptions = {}): Catalog {
  const { header, activities, facts } = refreshed(mirror, options);
  return {
    status: statusOf(mirror, { listed: header.stamps.listed, details: header.details }),
    size: facts.length,
    mergers: header.mergers,
    activities: {
      *[Symbol.iterator]() {
        for (const line of activities) yield JSON.parse(line) as Activity;
      },
    },
    facts: (at) => JSON.parse(facts[at] ?? "") as Facts,
  };
}
