// The one way in which anything is cached. A cache is a file with a row for each item of a mirror, and further
// contents that its format makes of the items. Before each use, the items that changed are read again.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseBundlePath } from "@x/format";
import { ColumnsBuilder, fields, valuesAt, valuesOf, type Column } from "@x/query";
import { ACTIVITY_VERSION } from "../activity/activity.js";
import { unmarkedVoters } from "../activity/reviews.js";
import { loadItem, type MirroredItem } from "../source/item.js";
import { factsOf, newestFirst, type Facts } from "../facts/facts.js";
import { namedMaintainers, type Mirror } from "../source/mirror.js";
import { Rows } from "../source/rows.js";
import { searchableOf } from "../facts/searchable.js";
import { countDetails, statusOf, type Coverage, type SourceStatus } from "../source/status.js";
import { turnedOffKinds } from "../source/turned-off.js";
import {
  allSame,
  findChanges,
  SMALL_MIRROR_ITEMS,
  syncStamps,
  type Changes,
  type Stamps,
} from "./changes.js";
import { cacheDirectory, tryOnDisk, writeCacheFile, type CacheOptions } from "./directory.js";
import { jsonAt, jsonList, kept, parseAt, parserOf, toJson, type JsonList } from "./json-list.js";
import { pack, unpack } from "./packing.js";

/** Raise it when the same mirror gives other facts or words, or a file is laid out differently. */
const CACHE_VERSION = 13;
/** A followed mirror is compared in full this often, for changes that no sync made. */
const FULL_CHECK_MS = 60_000;

/** Makes a cache's contents from one part for each item. */
interface Builder<OfItem, Contents> {
  fromItem(item: MirroredItem): OfItem;
  /** The part of an unchanged item, taken from the earlier contents. */
  fromEarlier(contents: Contents, position: number): OfItem;
  finish(parts: OfItem[]): Contents;
}

export interface Format<OfItem, Contents> {
  /** The name of the file. */
  name: string;
  builder(mirror: Mirror): Builder<OfItem, Contents>;
}

/** Items are in the same order everywhere in a cache: newest first. */
export interface Cache<Contents> {
  status: SourceStatus;
  size: number;
  facts: (position: number) => Facts;
  column: (field: string) => Column;
  contents: Contents;
}

interface CacheFile<Contents> {
  version: string;
  stamps: Stamps;
  /** Those whose written verdicts were counted because the settings name them. */
  maintainers: string[];
  /** By position: who wrote a verdict that counts only if the settings name them. */
  voters: Map<number, string[]>;
  /** For each item of `stamps`, its position in the cache; or -1 for a directory with no item in it yet. */
  positions: Int32Array;
  details: Coverage["details"];
  facts: JsonList;
  /** In the order of the table of fields. */
  columns: JsonList;
  contents: Contents;
}

function readCacheFile<Contents>(path: string, version: string): CacheFile<Contents> | undefined {
  try {
    const stored = unpack(readFileSync(path)) as CacheFile<Contents>;
    return stored.version === version ? stored : undefined;
  } catch {
    // Whatever is wrong with a cache, it is simply made again.
    return undefined;
  }
}

/** What it takes to sort and count the items. The whole facts of all would take far more memory. */
function orderOf({
  kind,
  number,
  state,
  details,
  created_at,
}: Facts): Pick<Facts, "kind" | "number" | "state" | "details" | "created_at"> {
  return { kind, number, state, details, created_at };
}

function rebuild<OfItem, Contents>(
  { mirror, rows, options }: { mirror: Mirror; rows: Rows; options: CacheOptions },
  builder: Builder<OfItem, Contents>,
  before: CacheFile<Contents> | undefined,
  { paths, kept: unchanged }: Changes,
): Omit<CacheFile<Contents>, "version" | "stamps" | "maintainers"> {
  const progress = {
    source: mirror.manifest.identity,
    done: 0,
    total: unchanged.filter((at) => at < 0).length,
  };
  const columns = before
    ? Array.from(before.columns.ends, (_, at) => parseAt(before.columns, at) as Column)
    : [];
  const values = new ColumnsBuilder();
  const items = paths.flatMap((path, at) => {
    const position = before?.positions[unchanged[at] ?? -1] ?? -1;
    if (before && position >= 0) {
      const json = jsonAt(before.facts, position);
      return {
        at,
        json,
        order: orderOf(parseAt(before.facts, position) as Facts),
        row: values.add(columns.map((column) => valuesAt(column, position))),
        voters: before.voters.get(position) ?? [],
        part: builder.fromEarlier(before.contents, position),
      };
    }
    if (unchanged[at] !== -1) return [];
    const key = parseBundlePath(mirror.normaliser.layout, path);
    const item = key && loadItem(mirror, key, rows);
    options.onProgress?.({ ...progress, done: ++progress.done });
    if (!item) return [];
    const facts = factsOf(mirror, item);
    return {
      at,
      json: toJson(facts),
      order: orderOf(facts),
      row: values.add(valuesOf(searchableOf(mirror, item, facts))),
      voters: unmarkedVoters(item, mirror),
      part: builder.fromItem(item),
    };
  });
  items.sort((a, b) => newestFirst(a.order, b.order));
  const positions = new Int32Array(paths.length).fill(-1);
  for (const [position, { at }] of items.entries()) positions[at] = position;
  return {
    positions,
    voters: new Map(
      items.flatMap(({ voters }, position) => (voters.length > 0 ? [[position, voters] as const] : [])),
    ),
    details: countDetails(
      mirror,
      items.map(({ order }) => order),
    ),
    facts: jsonList(items.map(({ json }) => json)),
    columns: jsonList(Object.values(values.finish(items.map(({ row }) => row))).map(toJson)),
    contents: builder.finish(items.map(({ part }) => part)),
  };
}

/** Naming other maintainers changes only the reviews on which one of those wrote a verdict, so the rest of the cache is kept. */
function withOtherMaintainers(
  changes: Changes,
  before: CacheFile<unknown>,
  maintainers: readonly string[],
): Changes {
  const differs = (login: string): boolean =>
    maintainers.includes(login) !== before.maintainers.includes(login);
  const affected = new Set(
    [...before.voters].flatMap(([position, logins]) => (logins.some(differs) ? position : [])),
  );
  if (affected.size === 0) return changes;
  return {
    ...changes,
    any: true,
    kept: changes.kept.map((at) => (affected.has(before.positions[at] ?? -1) ? -1 : at)),
  };
}

function nameOf({ assistant }: Mirror, { name }: { name: string }): string {
  return assistant ? `${name}-assistant` : name;
}

function refresh<OfItem, Contents>(
  mirror: Mirror,
  format: Format<OfItem, Contents>,
  inMemory: CacheFile<Contents> | undefined,
  options: CacheOptions,
): CacheFile<Contents> {
  const { provider, version: normaliserVersion } = mirror.normaliser;
  const conventions = JSON.stringify(mirror.conventions);
  // Turning a kind off or on changes how its items are read, though it touches none of their files.
  const turnedOff = turnedOffKinds(mirror).map((kind) => kind.name);
  const version = [
    CACHE_VERSION,
    ACTIVITY_VERSION,
    provider,
    normaliserVersion,
    conventions,
    mirror.manifest.identity,
    ...fields.keys(),
    ...turnedOff,
  ].join(" ");
  // Two programs may read a mirror, one with conventions and one without. With one file, each would rebuild the other's.
  const name = `${nameOf(mirror, format)}${conventions === "{}" ? "" : "-configured"}`;
  const path = join(cacheDirectory(mirror.dir, options), name);
  const before = inMemory?.version === version ? inMemory : readCacheFile<Contents>(path, version);
  const rows = new Rows(mirror);
  const [found, maintainers] = [findChanges(mirror, rows, before?.stamps), namedMaintainers(mirror)];
  const changes = before ? withOtherMaintainers(found, before, maintainers) : found;
  if (before && !changes.any) return before;
  const areItemsSame = changes.stamps.paths === before?.stamps.paths && !changes.kept.includes(-1);
  const items = areItemsSame
    ? before
    : rebuild({ mirror, rows, options }, format.builder(mirror), before, changes);
  const stored = { ...items, version, stamps: changes.stamps, maintainers };
  tryOnDisk(options, () => writeCacheFile(mirror.dir, name, pack(stored), options));
  return stored;
}

interface Remembered<Contents> {
  stored: CacheFile<Contents>;
  syncStamps: number[];
  checkedMs: number;
}

/** Skips the look at every bundle of a large mirror while no sync has written to it. */
function refreshInMemory<OfItem, Contents>(
  mirror: Mirror,
  format: Format<OfItem, Contents>,
  memory: Map<string, unknown>,
  options: CacheOptions,
): CacheFile<Contents> {
  const [key, nowMs] = [
    JSON.stringify([nameOf(mirror, format), mirror.conventions, namedMaintainers(mirror)]),
    Date.now(),
  ];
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
export function readCache<OfItem, Contents>(
  mirror: Mirror,
  format: Format<OfItem, Contents>,
  options: CacheOptions,
): Cache<Contents> {
  const { stamps, details, facts, columns, contents } = mirror.memory
    ? refreshInMemory(mirror, format, mirror.memory, options)
    : refresh(mirror, format, undefined, options);
  const columnAt = kept(columns, columns.ends.length, (at) => parseAt(columns, at) as Column);
  return {
    status: statusOf(mirror, { listed: stamps.listed, details }),
    size: facts.ends.length,
    facts: parserOf(mirror, facts) as (position: number) => Facts,
    column: (field) => columnAt([...fields.keys()].indexOf(field)),
    contents,
  };
}
