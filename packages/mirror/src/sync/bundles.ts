import { setImmediate } from "node:timers/promises";
import type { EarlyFile, Forge, Stored } from "../forge.js";
import { bundleFile, listBundles, readMeta, type SyncMeta } from "../format/bundle.js";
import { EARLIER_DIRECTORY, earlierPath } from "../format/earlier.js";
import { readIntactJson } from "../format/json.js";
import { bundlePath, META_FILE, parseBundlePath, type ItemKey } from "../format/layout.js";
import { serialise } from "../format/serialise.js";
import { loose, type Item, type ReadFile } from "../model.js";
import { ABSENT } from "../parts.js";
import { readWithdrawn, replaceCopies } from "../store/copies.js";
import { dropReturned, keepEarlier } from "../store/earlier.js";
import type { Writes } from "../store/store.js";
import { lostTexts, textsOf } from "../store/texts.js";
import { isoTime } from "../time.js";
import type { Context } from "./context.js";

export function openBundle(dir: string, { kind, number }: ItemKey): Stored {
  const key = { kind, number };
  const files = new Map<string, unknown>();
  return {
    ...key,
    meta: readMeta(dir, key),
    read(file) {
      if (!files.has(file)) files.set(file, readIntactJson(bundleFile(dir, key, file)));
      return files.get(file);
    },
  };
}

/** The item as it reads with `files` laid over the stored ones. */
export function readItem(forge: Forge, stored: Stored, files: Record<string, unknown> = {}): Item {
  const read: ReadFile = (file) => {
    if (!(file in files)) return stored.read(file);
    return files[file] === ABSENT ? undefined : files[file];
  };
  return forge.normaliser.item(stored.kind, loose.record(read(stored.kind.files[0])), read);
}

/** Saves the texts that are about to go, then the files that changed, then the marker that vouches for them. Says whether the item changed. */
export async function saveBundle(
  { store, forge, connection }: Context,
  stored: Stored,
  files: Record<string, unknown>,
  meta: SyncMeta | undefined,
): Promise<boolean> {
  const path = bundlePath(stored);
  const essence = (value: unknown): string => JSON.stringify(value, forge.dropNoise);
  const writes: Writes = stored.kind.parts.flatMap(({ file }) => {
    if (!(file in files) || files[file] === ABSENT) return [];
    const bytes = serialise(files[file]);
    if (store.holds(`${path}/${file}`, bytes)) return [];
    const before = forge.dropNoise && stored.read(file);
    return before !== undefined && essence(before) === essence(files[file])
      ? []
      : [[`${path}/${file}`, bytes]];
  });
  const removals = Object.keys(files).filter(
    (file) => files[file] === ABSENT && stored.read(file) !== undefined,
  );
  const changed = writes.length > 0 || removals.length > 0;
  const textsAfter = (): ReturnType<typeof textsOf> => textsOf(readItem(forge, stored, files));
  if (changed && store.has(path)) {
    const before = textsOf(readItem(forge, stored));
    await keepEarlier(store, stored, lostTexts(before, textsAfter(), isoTime(connection.usage().now)));
  }
  for (const file of removals) await store.remove(`${path}/${file}`);
  const marker = [`${path}/${META_FILE}`, serialise(meta ?? null)] as const;
  await store.replace(writes, !meta || store.holds(...marker) ? [] : [marker]);
  if (changed) await dropReturned(store, stored, textsAfter);
  return changed || meta?.gone?.at !== stored.meta?.gone?.at;
}

/**
 * Takes the earlier words of the changed bundles out of the files that repeat them. Only a mention makes a
 * reference, so it looks no further. A killed run may not have got here, so the next run and each weekly pass
 * take all bundles.
 */
export async function updateCopies(
  { store, forge, manifest }: Context,
  changed: Iterable<string>,
): Promise<void> {
  const { layout } = forge.normaliser;
  const takesAll = manifest.before.finished_at === null || manifest.outcome.reconciled !== undefined;
  const keys =
    takesAll && store.has(EARLIER_DIRECTORY)
      ? listBundles(store.dir, layout)
      : [...changed].flatMap((path) => parseBundlePath(layout, path) ?? []);
  for (const key of keys.filter((each) => store.has(earlierPath(each)))) {
    // This gives the lock's heartbeat its turn.
    await setImmediate();
    const { withdrawn, mentioned } = readWithdrawn(store.dir, forge.normaliser, key);
    const others = mentioned.flatMap((number) => layout.kinds.map((kind) => ({ kind, number })));
    await replaceCopies(store, key, withdrawn, [
      key,
      ...others.filter((other) => store.has(bundlePath(other))),
    ]);
  }
}

/** The files to write for an unfinished bundle, given what a page of a feed shows of it. */
export function mergeEarlyFiles(stored: Stored, early: readonly EarlyFile[]): Record<string, unknown> {
  const files: Record<string, unknown> = {};
  for (const { file, content } of early) {
    if (Array.isArray(content)) {
      const rows = [...loose.records(files[file] ?? stored.read(file)), ...loose.records(content)];
      const byId = new Map(rows.map((row) => [Number(row.id), row]));
      files[file] = [...byId].sort(([a], [b]) => a - b).map(([, row]) => row);
      // What is already there may be the item's whole detail, or even another item.
    } else if (stored.read(file) === undefined) files[file] = content;
  }
  // Comments without their item belong to one that was open, or did not exist, when the items were listed.
  const [main] = stored.kind.files;
  return main in files || stored.read(main) !== undefined ? files : {};
}
