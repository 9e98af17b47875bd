// Draws some texts from every bundle, and reads only the bundles that have changed since the last time.
import { lstatSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { loose } from "@x/format";
import type { Store } from "./store.js";

const BUNDLES_PER_PAUSE = 200;

/** When a path last changed, and what was drawn from it then. */
type Scanned = [changedAt: number | null, ...found: string[]];
/** A bundle's directory or a top-level file, and how to draw from it. */
export type Source = [path: string, draw: () => string[]];

export interface ScanOptions {
  /** The name of the cache entry, and what the result depends on besides the files. */
  cache?: { name: string; version: string } | undefined;
  signal?: AbortSignal | undefined;
}

/**
 * Gives what each source has, by its path. Replacing a file changes its directory's time, so this also sees what was
 * written by a run that was killed, or that did not scan.
 */
export async function scanSources(
  store: Store,
  sources: readonly Source[],
  { cache, signal }: ScanOptions,
): Promise<Map<string, string[]>> {
  const saved = loose.record(cache && store.cache.get(cache.name));
  const known = saved.version === cache?.version ? loose.record(saved.paths) : {};
  const paths: Record<string, Scanned> = {};
  let changed = false;
  for (const [at, [path, draw]] of sources.entries()) {
    if (at % BUNDLES_PER_PAUSE === 0) await setImmediate().then(() => signal?.throwIfAborted());
    const mtimeMs = lstatSync(`${store.dir}/${path}`, { throwIfNoEntry: false })?.mtimeMs;
    if (mtimeMs === undefined) continue;
    const before = known[path];
    if (Array.isArray(before) && before[0] === mtimeMs) {
      paths[path] = before as Scanned;
      continue;
    }
    // Where a file system keeps whole seconds, a directory that has just changed can change again unnoticed.
    const isUnsure = mtimeMs % 1000 === 0 && Math.abs(Date.now() - mtimeMs) < 3000;
    paths[path] = [isUnsure ? null : mtimeMs, ...new Set(draw())];
    changed = true;
  }
  if (changed && cache) store.cache.set(cache.name, { version: cache.version, paths });
  return new Map(Object.entries(paths).map(([path, [, ...found]]) => [path, found]));
}
