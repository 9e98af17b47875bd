// Finds which items of a mirror have changed since a cache was made, from the times of its files.
import { readdirSync, statSync } from "node:fs";
import { crc32 } from "node:zlib";
import { INDEX_FILE, MANIFEST_FILE, STATE_DIRECTORY, unlessMissing } from "@x/format";
import type { Mirror } from "../source/mirror.js";
import type { Rows } from "../source/rows.js";

/** A file system may give two changes this close together the same time. FAT is the coarsest. */
const TIME_GRAIN_MS = 2000;
/** The stamp of a file that changed too lately to be trusted. It equals no stamp, not even itself. */
const UNSETTLED = NaN;
const ABSENT = 0;

/** Up to this many items, it is quick enough to look at every file, and so to notice an edit in place. */
export const SMALL_MIRROR_ITEMS = 500;

/** When the top of a mirror last changed. */
interface TopStamps {
  root: number;
  manifest: number;
  /** Of the index and the open lists. */
  lists: number[];
  /** Of the directories that hold the bundles. */
  folders: number[];
}

/** The last three have one entry for each item. */
export interface Stamps extends TopStamps {
  /** Whether the mirror has an index. */
  listed: boolean;
  /** The bundles' paths, with spaces between. One string loads much faster than an array. */
  paths: string;
  /** A checksum of the item's row in the index. */
  rows: Float64Array;
  bundles: Float64Array;
}

export interface Changes {
  stamps: Stamps;
  paths: string[];
  /** For each item, its position in the earlier stamps, or -1 if it must be read again. */
  kept: number[];
  /** False if the earlier stamps are still right. */
  any: boolean;
}

/** Files are replaced by rename, which moves their directory's ctime. Unlike mtime, no tool sets it back. */
function stampOf(path: string, nowMs: number): number {
  const changedMs = statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? ABSENT;
  return nowMs - changedMs < TIME_GRAIN_MS ? UNSETTLED : changedMs;
}

function stampWithFiles(dir: string, nowMs: number): number {
  const files = unlessMissing(() => readdirSync(dir)) ?? [];
  return Math.max(stampOf(dir, nowMs), ...files.map((file) => stampOf(`${dir}/${file}`, nowMs)));
}

export function allSame(now: readonly number[], before: readonly number[] | undefined): boolean {
  return now.every((stamp, at) => stamp === before?.[at]);
}

function topStamps({ dir, normaliser }: Mirror, nowMs: number): TopStamps {
  const stamp = (path: string): number => stampOf(`${dir}/${path}`, nowMs);
  const { kinds } = normaliser.layout;
  return {
    manifest: stamp(MANIFEST_FILE),
    root: stamp("."),
    folders: kinds.map((kind) => stamp(kind.directory)),
    lists: [INDEX_FILE, ...kinds.flatMap((kind) => kind.openList ?? [])].map(stamp),
  };
}

/** A few stamps, of which a sync moves at least one with every write: each file passes through `staging`. */
export function syncStamps(mirror: Mirror, nowMs: number): number[] {
  const { root, manifest, folders, lists } = topStamps(mirror, nowMs);
  return [root, manifest, ...folders, ...lists, stampOf(`${mirror.dir}/${STATE_DIRECTORY}/staging`, nowMs)];
}

function pathsOf(stamps: Pick<Stamps, "paths"> | undefined): string[] {
  return stamps?.paths ? stamps.paths.split(" ") : [];
}

type Items = Pick<Stamps, "listed" | "paths" | "rows"> & { positions?: number[] };

/** Lists the items anew, each with its earlier position if its row is what it was. */
function listItems(rows: Rows, lists: readonly number[], before: Stamps | undefined): Items {
  const paths = [...rows.keys().keys()];
  const listed = rows.index !== undefined;
  const checksums = Float64Array.from(paths, (path) => {
    const row = rows.index?.get(path);
    if (!row) return ABSENT;
    // Until its details are current, an item is read from its open list as well.
    const listsStamp = (row.details ?? "current") === "current" ? 0 : Math.max(...lists);
    return crc32(JSON.stringify(row)) + listsStamp;
  });
  const earlier = new Map(
    pathsOf(listed === before?.listed ? before : undefined).map((path, at) => [path, at]),
  );
  const positions = paths.map((path, at) => {
    const position = earlier.get(path) ?? -1;
    return before?.rows[position] === checksums[at] ? position : -1;
  });
  return { listed, paths: paths.join(" "), rows: checksums, positions };
}

/** Every stamp is taken before its file is read, so a cache is never older than its stamps say. */
export function findChanges(mirror: Mirror, rows: Rows, earlier: Stamps | undefined): Changes {
  const nowMs = Date.now();
  const top = topStamps(mirror, nowMs);
  const isTopSame = top.root === earlier?.root && top.manifest === earlier.manifest;
  // A new manifest in an untouched directory means that files were copied over in place, which moves no stamp.
  const before = top.root === earlier?.root && !isTopSame ? undefined : earlier;
  const sameItems = before && allSame(top.lists, before.lists) && allSame(top.folders, before.folders);
  const items: Items = sameItems ? before : listItems(rows, top.lists, before);
  const paths = pathsOf(items);
  const stamp = paths.length <= SMALL_MIRROR_ITEMS ? stampWithFiles : stampOf;
  const bundles = new Float64Array(paths.length);
  const kept = paths.map((path, at) => {
    const position = items.positions?.[at] ?? at;
    bundles[at] = stamp(`${mirror.dir}/${path}`, nowMs);
    return bundles[at] === before?.bundles[position] ? position : -1;
  });
  return {
    stamps: { ...top, listed: items.listed, paths: items.paths, rows: items.rows, bundles },
    paths,
    kept,
    any: !sameItems || !isTopSame || kept.includes(-1),
  };
}
