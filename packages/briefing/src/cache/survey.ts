import { statSync } from "node:fs";
import { bundlePath, INDEX_FILE, listBundles, MANIFEST_FILE, parseBundlePath } from "@x/mirror/read";
import { loadState, type MirroredItem } from "../source/item.js";
import type { Mirror } from "../source/mirror.js";
import { Rows } from "../source/rows.js";
import { hash, type CacheOptions } from "./places.js";

/** Raise it when the same mirror gives another digest or other search words. */
const CACHE_VERSION = 1;

/** A file system may give two changes this close together the same time. FAT is the coarsest. */
const TIME_GRAIN_MS = 2000;
const UNSETTLED = "?";
const ABSENT = "";

/** What a mirror looked like when a cache was made of it. */
export interface Stamps {
  version: string;
  root: string;
  manifest: string;
  lists: string;
  listed: boolean;
  /** Parallel arrays, which parse faster than one object for each item. */
  paths: string[];
  bundles: string[];
  rows: string[];
}

export interface Survey {
  stamps: Stamps;
  /** For each of `stamps.paths`, its place in the earlier stamps, or -1 if it must be read again. */
  kept: number[];
  /** False if the cache can stay as it is. */
  changed: boolean;
  /** Reads the items that were not kept, with their places in `stamps.paths`. */
  read(): Generator<[number, MirroredItem | undefined]>;
}

/** Files are replaced by rename, which moves their directory's ctime. Unlike mtime, no tool sets it back. */
function stampOf(path: string, nowMs: number): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return ABSENT;
  return nowMs - stats.ctimeMs < TIME_GRAIN_MS ? UNSETTLED : `${stats.ino}:${Math.round(stats.ctimeMs)}`;
}

function same(now: string, before: string | undefined): boolean {
  return now === before && !now.includes(UNSETTLED);
}

function usable(
  before: Stamps | undefined,
  now: Pick<Stamps, "version" | "root" | "manifest">,
): Stamps | undefined {
  if (before?.version !== now.version) return undefined;
  // A new manifest in an untouched directory: files were copied over in place, which moves no stamp.
  return same(now.root, before.root) && now.manifest !== before.manifest ? undefined : before;
}

function rowStamps(rows: Rows, lists: string): Map<string, string> {
  const stamps = new Map<string, string>();
  for (const [path, row] of rows.index ?? []) {
    // Until its details are current, an item is read from its open list as well.
    const isCurrent = (row.details ?? "current") === "current";
    stamps.set(path, `${hash(JSON.stringify(row)).slice(0, 12)}${isCurrent ? "" : lists}`);
  }
  return stamps;
}

/** Finds what changed since `earlier`. Every stamp is taken before its file is read, so none runs ahead. */
export function survey(mirror: Mirror, earlier: Stamps | undefined, options: CacheOptions): Survey {
  const { dir, normaliser, manifest } = mirror;
  const { layout } = normaliser;
  const nowMs = Date.now();
  const stamp = (path: string): string => stampOf(`${dir}/${path}`, nowMs);
  const top = {
    version: `${CACHE_VERSION} ${normaliser.provider} ${normaliser.version}`,
    manifest: stamp(MANIFEST_FILE),
    root: stamp("."),
  };
  const before = usable(earlier, top);
  // Bundles first: a sync lists an item before it writes the bundle.
  const bundled = listBundles(dir, layout).map(bundlePath);
  const lists = [INDEX_FILE, ...layout.kinds.map((kind) => kind.openList)].map(stamp).join();
  const rows = new Rows(mirror);
  const sameLists = before !== undefined && same(lists, before.lists);
  const listed = sameLists ? before.listed : rows.index !== undefined;
  const places = new Map(before?.paths.map((path, place) => [path, place]));
  const fresh = sameLists ? undefined : rowStamps(rows, lists);
  const rowOf = (path: string): string =>
    (fresh ? fresh.get(path) : before?.rows[places.get(path) ?? -1]) ?? ABSENT;

  const indexed = fresh?.keys() ?? before?.paths.filter((_, place) => before.rows[place] !== ABSENT) ?? [];
  const paths = [...new Set([...bundled, ...indexed])];
  const stamps: Stamps = { ...top, lists, listed, paths, bundles: paths.map(stamp), rows: paths.map(rowOf) };
  const kept = paths.map((path, at) => {
    const place = places.get(path) ?? -1;
    const isKept =
      listed === before?.listed &&
      same(stamps.bundles[at] ?? UNSETTLED, before.bundles[place]) &&
      same(stamps.rows[at] ?? UNSETTLED, before.rows[place]);
    return isKept ? place : -1;
  });
  const total = kept.filter((place) => place < 0).length;
  const sameTop = sameLists && top.root === before.root && top.manifest === before.manifest;

  function* read(): ReturnType<Survey["read"]> {
    let done = 0;
    for (const [at, path] of paths.entries()) {
      if (kept[at] !== -1) continue;
      const key = parseBundlePath(layout, path);
      yield [at, key && loadState(mirror, rows, key, rows.index?.get(path))];
      options.onProgress?.({ source: manifest.identity, done: ++done, total });
    }
  }
  return { stamps, kept, changed: !sameTop || total > 0 || paths.length !== before.paths.length, read };
}
