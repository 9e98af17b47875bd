// Keeps track of which uploads each bundle links to, and reads only the bundles that have changed.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { bundleFile, listBundles } from "../format/bundle.js";
import { readIntactJson } from "../format/json.js";
import { bundlePath, type ItemKey } from "../format/layout.js";
import { isSpeech, loose, type Normaliser } from "../model.js";
import type { Store } from "../store/store.js";
import { linksIn } from "./links.js";
import type { Uploads } from "./uploads.js";

const CACHE_NAME = "attachment-links";
const BUNDLES_PER_PAUSE = 200;

/** When a path last changed, and the links that it had then. */
type Scanned = [changedAt: number | null, ...links: string[]];
/** A bundle's directory or a top-level file, and how to read its texts. */
type Source = [path: string, texts: () => string[]];

function textsOfItem(dir: string, normaliser: Normaliser, key: ItemKey): string[] {
  const read = (file: string): unknown => readIntactJson(bundleFile(dir, key, file));
  const item = normaliser.item(key.kind, loose.record(read(key.kind.files[0])), read);
  return [item, ...item.entries.filter(isSpeech)].flatMap(({ body, attached = [] }) => [
    body,
    ...attached.map(({ url }) => url),
  ]);
}

/** Releases and milestones have texts too. A draft's are left out, since its files would be published. */
function textsOfList(dir: string, { layout }: Normaliser, file: string): string[] {
  const content = readIntactJson(join(dir, file));
  const rows = loose.records(layout.publishable?.(file, content) ?? content);
  return rows.map((row) => loose.text(row.body ?? row.description));
}

function sourcesOf({ dir }: Store, normaliser: Normaliser): Source[] {
  const { layout } = normaliser;
  return [
    ...listBundles(dir, layout).map((key): Source => [
      bundlePath(key),
      () => textsOfItem(dir, normaliser, key),
    ]),
    ...(layout.weeklyFiles ?? []).map((file): Source => [file, () => textsOfList(dir, normaliser, file)]),
  ];
}

/**
 * The links to uploads in the whole mirror. Replacing a file changes its directory's time, so this also
 * sees what was written by a run that was killed, or that did not save attachments.
 */
export async function linkedUploads(
  store: Store,
  normaliser: Normaliser,
  uploads: Uploads,
  signal: AbortSignal,
): Promise<Set<string>> {
  const saved = loose.record(store.cache.get(CACHE_NAME));
  const known = saved.version === normaliser.version ? loose.record(saved.paths) : {};
  const paths: Record<string, Scanned> = {};
  let changed = false;
  for (const [at, [path, texts]] of sourcesOf(store, normaliser).entries()) {
    if (at % BUNDLES_PER_PAUSE === 0) await setImmediate().then(() => signal.throwIfAborted());
    const mtimeMs = lstatSync(`${store.dir}/${path}`, { throwIfNoEntry: false })?.mtimeMs;
    if (mtimeMs === undefined) continue;
    const before = known[path];
    if (Array.isArray(before) && before[0] === mtimeMs) {
      paths[path] = before as Scanned;
      continue;
    }
    const links = new Set(texts().flatMap(linksIn));
    // Where a file system keeps whole seconds, a directory that has just changed can change again unnoticed.
    const isUnsure = mtimeMs % 1000 === 0 && Math.abs(Date.now() - mtimeMs) < 3000;
    paths[path] = [isUnsure ? null : mtimeMs, ...[...links].filter((link) => uploads.find(link))];
    changed = true;
  }
  if (changed) store.cache.set(CACHE_NAME, { version: normaliser.version, paths });
  return new Set(Object.values(paths).flatMap(([, ...links]) => links));
}
