import { readFileSync } from "node:fs";
import { digestOf, type Digest } from "../digest/digest.js";
import type { Mirror } from "../source/mirror.js";
import { countDetails, statusOf, type SourceStatus } from "../source/status.js";
import { cacheFile, isSystemError, type CacheOptions } from "./places.js";
import { replaceFile } from "./replace.js";
import { survey, type Stamps } from "./survey.js";

/** A digest of every item in a mirror. */
export interface Catalog {
  mirror: Mirror;
  status: SourceStatus;
  digests: Digest[];
}

interface Stored {
  stamps: Stamps;
  /** In the order of `stamps.paths`; null for a directory with no item in it yet. */
  digests: (Digest | null)[];
}

function readStored(path: string): Stored | undefined {
  try {
    const stored = JSON.parse(readFileSync(path, "latin1")) as Stored;
    return stored.digests.length === stored.stamps.paths.length ? stored : undefined;
  } catch {
    // Whatever is wrong with a cache, making it again is the cure.
    return undefined;
  }
}

/** One character outside ASCII would make the whole file slower to decode and to parse. */
function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u0080-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Gives a mirror's digests as of now, reading only the items that changed since the last call. */
export function readCatalog(mirror: Mirror, options: CacheOptions = {}): Catalog {
  const path = cacheFile(mirror, options, "catalog.json");
  const stored = readStored(path);
  const found = survey(mirror, stored?.stamps, options);
  const slots = found.kept.map((place) => stored?.digests[place] ?? null);
  if (found.changed) {
    for (const [at, item] of found.read()) slots[at] = item ? digestOf(item) : null;
    try {
      replaceFile(path, asciiJson({ stamps: found.stamps, digests: slots } satisfies Stored));
    } catch (error) {
      if (!isSystemError(error)) throw error;
      options.onCacheError?.(error);
    }
  }
  const digests = slots.filter((digest) => digest !== null);
  const details = countDetails(digests.map(({ facts }) => facts));
  return { mirror, digests, status: statusOf(mirror, { listed: found.stamps.listed, details }) };
}
