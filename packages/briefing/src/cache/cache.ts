// The one way in which anything is cached. A cache is a file with a row for each item of a mirror, and further
// contents that its format makes of the items. Before each use, the items that changed are read again.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import { parseBundlePath } from "@x/mirror/read";
import { ACTIVITY_VERSION } from "../activity/activity.js";
import { loadItem, type MirroredItem } from "../source/item.js";
import type { Mirror } from "../source/mirror.js";
import { Rows } from "../source/rows.js";
import { countDetails, statusOf, type Coverage, type SourceStatus } from "../source/status.js";
import { newestFirst, summaryOf, type Summary } from "../source/summary.js";
import {
  allSame,
  findChanges,
  SMALL_MIRROR_ITEMS,
  syncStamps,
  type Changes,
  type Stamps,
} from "./changes.js";
import { cacheDirectory, tryOnDisk, writeCacheFile, type CacheOptions } from "./directory.js";
import { jsonAt, jsonList, parserOf, toJson, type JsonList } from "./json-list.js";

/** Raise it when the same mirror gives other summaries or words, or a file is laid out differently. */
const CACHE_VERSION = 7;
const CHECKSUM_BYTES = 4;
/** A followed mirror is compared in full this often, for changes that no sync made. */
const FULL_CHECK_MS = 60_000;

/** Makes a cache's contents from one part for each item. */
export interface Builder<Part, Contents> {
  fromItem(item: MirroredItem): Part;
  /** The part of an unchanged item, taken from the earlier contents. */
  fromEarlier(contents: Contents, position: number): Part;
  finish(parts: Part[]): Contents;
}

export interface Format<Part, Contents> {
  /** The name of the file. */
  name: string;
  builder(mirror: Mirror): Builder<Part, Contents>;
}

/** Items are in the same order everywhere in a cache: newest first. */
export interface Cache<Contents> {
  status: SourceStatus;
  size: number;
  summary: (position: number) => Summary;
  contents: Contents;
}

interface Stored<Contents> {
  version: string;
  stamps: Stamps;
  /** For each item of `stamps`, its position in the cache; or -1 for a directory with no item in it yet. */
  positions: Int32Array;
  details: Coverage["details"];
  summaries: JsonList;
  contents: Contents;
}

function readStored<Contents>(path: string, version: string): Stored<Contents> | undefined {
  try {
    const bytes = readFileSync(path);
    const body = bytes.subarray(0, -CHECKSUM_BYTES);
    if (bytes.readUInt32LE(body.length) !== crc32(body)) return undefined;
    const stored = deserialize(body) as Stored<Contents>;
    return stored.version === version ? stored : undefined;
  } catch {
    // Whatever is wrong with a cache, it is simply made again.
    return undefined;
  }
}

function toBytes(stored: Stored<unknown>): Buffer {
  const [body, checksum] = [serialize(stored), Buffer.alloc(CHECKSUM_BYTES)];
  checksum.writeUInt32LE(crc32(body));
  return Buffer.concat([body, checksum]);
}

function rebuild<Part, Contents>(
  { mirror, rows, options }: { mirror: Mirror; rows: Rows; options: CacheOptions },
  builder: Builder<Part, Contents>,
  before: Stored<Contents> | undefined,
  { paths, kept }: Changes,
): Omit<Stored<Contents>, "version" | "stamps"> {
  const progress = { source: mirror.manifest.identity, done: 0, total: kept.filter((at) => at < 0).length };
  const items = paths.flatMap((path, at) => {
    const position = before?.positions[kept[at] ?? -1] ?? -1;
    if (before && position >= 0) {
      const json = jsonAt(before.summaries, position);
      return {
        at,
        json,
        summary: JSON.parse(json.toString()) as Summary,
        part: builder.fromEarlier(before.contents, position),
      };
    }
    if (kept[at] !== -1) return [];
    const key = parseBundlePath(mirror.normaliser.layout, path);
    const item = key && loadItem(mirror, key, rows);
    options.onProgress?.({ ...progress, done: ++progress.done });
    if (!item) return [];
    const summary = summaryOf(mirror, item);
    return { at, json: toJson(summary), summary, part: builder.fromItem(item) };
  });
  items.sort((a, b) => newestFirst(a.summary.facts, b.summary.facts));
  const positions = new Int32Array(paths.length).fill(-1);
  for (const [position, { at }] of items.entries()) positions[at] = position;
  return {
    positions,
    details: countDetails(
      mirror,
      items.map(({ summary }) => summary.facts),
    ),
    summaries: jsonList(items.map(({ json }) => json)),
    contents: builder.finish(items.map(({ part }) => part)),
  };
}

function refresh<Part, Contents>(
  mirror: Mirror,
  format: Format<Part, Contents>,
  inMemory: Stored<Contents> | undefined,
  options: CacheOptions,
): Stored<Contents> {
  const { provider, version: normaliserVersion } = mirror.normaliser;
  const conventions = JSON.stringify(mirror.conventions);
  const version = `${CACHE_VERSION} ${ACTIVITY_VERSION} ${provider} ${normaliserVersion} ${conventions}`;
  // A mirror is read now with its configuration and now without. With one file, each would rebuild the other's.
  const name = conventions === "{}" ? format.name : `${format.name}-configured`;
  const path = join(cacheDirectory(mirror.dir, options), name);
  const before = inMemory?.version === version ? inMemory : readStored<Contents>(path, version);
  const rows = new Rows(mirror);
  const changes = findChanges(mirror, rows, before?.stamps);
  if (before && !changes.any) return before;
  const areItemsSame = changes.stamps.paths === before?.stamps.paths && !changes.kept.includes(-1);
  const items = areItemsSame
    ? before
    : rebuild({ mirror, rows, options }, format.builder(mirror), before, changes);
  const stored = { ...items, version, stamps: changes.stamps };
  tryOnDisk(options, () => writeCacheFile(mirror.dir, name, toBytes(stored), options));
  return stored;
}

interface Remembered<Contents> {
  stored: Stored<Contents>;
  syncStamps: number[];
  checkedMs: number;
}

/** Skips the look at every bundle of a large mirror while no sync has written to it. */
function refreshInMemory<Part, Contents>(
  mirror: Mirror,
  format: Format<Part, Contents>,
  memory: Map<string, unknown>,
  options: CacheOptions,
): Stored<Contents> {
  const [key, nowMs] = [`${format.name} ${JSON.stringify(mirror.conventions)}`, Date.now()];
  const last = memory.get(key) as Remembered<Contents> | undefined;
  const now = { syncStamps: syncStamps(mirror, nowMs), checkedMs: nowMs };
  const isLarge = last && last.stored.positions.length > SMALL_MIRROR_ITEMS;
  if (isLarge && nowMs - last.checkedMs < FULL_CHECK_MS && allSame(now.syncStamps, last.syncStamps))
    return last.stored;
  const stored = refresh(mirror, format, last?.stored, options);
  memory.set(key, { ...now, stored });
  return stored;
}

/** Gives a cache that is as fresh as the mirror. */
export function readCache<Part, Contents>(
  mirror: Mirror,
  format: Format<Part, Contents>,
  options: CacheOptions,
): Cache<Contents> {
  const { stamps, details, summaries, contents } = mirror.memory
    ? refreshInMemory(mirror, format, mirror.memory, options)
    : refresh(mirror, format, undefined, options);
  return {
    status: statusOf(mirror, { listed: stamps.listed, details }),
    size: summaries.ends.length,
    summary: parserOf(mirror, summaries) as Cache<Contents>["summary"],
    contents,
  };
}
