import { statSync } from "node:fs";
import { crc32 } from "node:zlib";
import { bundlePath, INDEX_FILE, listBundles, MANIFEST_FILE, parseBundlePath } from "@x/mirror/read";
import { loadItem, type MirroredItem } from "../source/item.js";
import type { Mirror } from "../source/mirror.js";
import { Rows } from "../source/rows.js";
import type { CacheOptions } from "./places.js";

/** Raise it when the same mirror gives another digest or other search words. */
const CACHE_VERSION = 2;

/** A file system may give two changes this close together the same time. FAT is the coarsest. */
const TIME_GRAIN_MS = 2000;
const UNSETTLED = -1;
const ABSENT = 0;

/** What a mirror looked like when a cache was made of it. */
export interface Stamps {
  version: string;
  root: number;
  manifest: number;
  /** Of the index and the open lists. */
  lists: number[];
  /** Of the directories that hold the bundles. */
  folders: number[];
  listed: boolean;
  /** These three have one entry for each item. Words in one string parse much faster than an array. */
  paths: string;
  rows: string;
  bundles: number[];
}

export interface Survey {
  stamps: Stamps;
  /** For each item, its place in the earlier stamps, or -1 if it must be read again. */
  kept: number[];
  /** False if the cache can stay as it is. */
  changed: boolean;
  /** Reads the items that were not kept, with their places in `stamps`. */
  read(): Generator<[number, MirroredItem | undefined]>;
}

/** Files are replaced by rename, which moves their directory's ctime. Unlike mtime, no tool sets it back. */
function stampOf(path: string, nowMs: number): number {
  const changedMs = statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? ABSENT;
  return nowMs - changedMs < TIME_GRAIN_MS ? UNSETTLED : Math.round(changedMs);
}

function same(now: number, before: number | undefined): boolean {
  return now === before && now !== UNSETTLED;
}

function allSame(now: number[], before: number[] | undefined): boolean {
  return now.every((stamp, at) => same(stamp, before?.[at]));
}

function usable(
  before: Stamps | undefined,
  now: Pick<Stamps, "version" | "root" | "manifest">,
): Stamps | undefined {
  if (before?.version !== now.version) return undefined;
  // A new manifest in an untouched directory: files were copied over in place, which moves no stamp.
  const isCopiedOver = same(now.root, before.root) && now.manifest !== before.manifest;
  return isCopiedOver ? undefined : before;
}

/** Every item that has a bundle or a row, with a stamp of that row. */
function enumerate({ dir, normaliser }: Mirror, rows: Rows, lists: number[]): Map<string, string> {
  // Bundles first: a sync lists an item before it writes the bundle.
  const items = new Map(listBundles(dir, normaliser.layout).map((key) => [bundlePath(key), "-"]));
  // Lists that are not settled must equal no stamp, earlier or later.
  const listsStamp = lists.includes(UNSETTLED) ? Math.random() : lists;
  for (const [path, row] of rows.index ?? []) {
    // Until its details are current, an item is read from its open list as well.
    const isCurrent = (row.details ?? "current") === "current";
    items.set(path, String(crc32(JSON.stringify(isCurrent ? row : [row, listsStamp]))));
  }
  return items;
}

function words(text: string | undefined): string[] {
  return text ? text.split(" ") : [];
}

/** Which items there are, and for each its earlier place if its row is what it was. */
function census(
  mirror: Mirror,
  rows: Rows,
  lists: number[],
  before: Stamps | undefined,
): Pick<Stamps, "listed" | "paths" | "rows"> & { places: number[] } {
  const items = enumerate(mirror, rows, lists);
  const listed = rows.index !== undefined;
  const earlierRows = listed === before?.listed ? words(before.rows) : [];
  const earlier = new Map(words(before?.paths).map((path, place) => [path, place]));
  const places = Array.from(items, ([path, row]) => {
    const place = earlier.get(path) ?? -1;
    return earlierRows[place] === row ? place : -1;
  });
  return { listed, paths: [...items.keys()].join(" "), rows: [...items.values()].join(" "), places };
}

/** Finds what changed since `earlier`. Every stamp is taken before its file is read, so none runs ahead. */
export function survey(mirror: Mirror, earlier: Stamps | undefined, options: CacheOptions): Survey {
  const { dir, normaliser, manifest } = mirror;
  const { layout } = normaliser;
  const nowMs = Date.now();
  const stamp = (path: string): number => stampOf(`${dir}/${path}`, nowMs);
  const top = {
    version: `${CACHE_VERSION} ${normaliser.provider} ${normaliser.version}`,
    manifest: stamp(MANIFEST_FILE),
    root: stamp("."),
    folders: layout.kinds.map((kind) => stamp(kind.directory)),
    lists: [INDEX_FILE, ...layout.kinds.flatMap((kind) => kind.openList ?? [])].map(stamp),
  };
  const before = usable(earlier, top);
  const rows = new Rows(mirror);
  const sameItems = before && allSame(top.lists, before.lists) && allSame(top.folders, before.folders);
  const items = sameItems ? { ...before, places: undefined } : census(mirror, rows, top.lists, before);
  const paths = words(items.paths);
  const bundles = paths.map(stamp);
  const kept = bundles.map((now, at) => {
    const place = items.places?.[at] ?? at;
    return same(now, before?.bundles[place]) ? place : -1;
  });
  const total = kept.filter((place) => place < 0).length;

  function* read(): ReturnType<Survey["read"]> {
    let done = 0;
    for (const [at, path] of paths.entries()) {
      if (kept[at] !== -1) continue;
      const key = parseBundlePath(layout, path);
      yield [at, key && loadItem(mirror, key, rows)];
      options.onProgress?.({ source: manifest.identity, done: ++done, total });
    }
  }
  return {
    stamps: { ...top, listed: items.listed, paths: items.paths, rows: items.rows, bundles },
    kept,
    changed: !sameItems || total > 0 || top.root !== before.root || top.manifest !== before.manifest,
    read,
  };
}
