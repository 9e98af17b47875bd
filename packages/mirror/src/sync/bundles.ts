import { field } from "../fields.js";
import type { EarlyFile, Listed, Stored } from "../forge.js";
import { bundleFile, missingFiles, readMeta, type SyncMeta } from "../format/bundle.js";
import type { Details } from "../format/index-file.js";
import { readIntactJson } from "../format/json.js";
import { bundlePath, META_FILE, type ItemKey } from "../format/layout.js";
import { serialise } from "../format/serialise.js";
import { loose, type Item, type ReadFile } from "../model.js";
import { ABSENT } from "../parts.js";
import { dropReturned, keepEarlier, lostTexts, textsOf } from "../store/earlier.js";
import type { Writes } from "../store/store.js";
import { isoTime, type Run } from "./run.js";

export function openBundle(run: Run, { kind, number }: ItemKey): Stored {
  const key = { kind, number };
  const files = new Map<string, unknown>();
  return {
    ...key,
    meta: readMeta(run.store.dir, key),
    read(file) {
      if (!files.has(file)) files.set(file, readIntactJson(bundleFile(run.store.dir, key, file)));
      return files.get(file);
    },
  };
}

/** Revisions that were worked out in different ways say nothing about each other. */
function isSameRevision(item: Listed, stored: string | undefined): boolean {
  const prefix = (revision: string): string => revision.slice(0, revision.indexOf(":") + 1);
  return stored === undefined || stored === item.revision || prefix(stored) !== prefix(item.revision);
}

/** How a bundle stands to a list row. */
export function detailsOf(run: Run, item: Listed, meta: SyncMeta | undefined): Details {
  if (!meta || missingFiles(run.store.dir, item).length > 0) return "missing";
  const same =
    Date.parse(meta.updated_at) === Date.parse(item.updatedAt) &&
    (meta.id ?? item.id) === item.id &&
    isSameRevision(item, meta.revision);
  return same && !meta.gone ? "current" : "stale";
}

/** A row from a checkpoint or a server's cache can be older than the bundle. */
export function predates(item: Listed, meta: SyncMeta | undefined): boolean {
  return meta !== undefined && Date.parse(item.updatedAt) < Date.parse(meta.updated_at);
}

/** The item as it reads with `files` laid over the stored ones. */
export function readItem(run: Run, stored: Stored, files: Record<string, unknown> = {}): Item {
  const read: ReadFile = (file) => {
    if (!(file in files)) return stored.read(file);
    return files[file] === ABSENT ? undefined : files[file];
  };
  return run.forge.normaliser.item(stored.kind, loose.record(read(stored.kind.files[0])), read);
}

/** Saves the texts that are about to go, then the files that changed, then the marker that vouches for them. */
export async function saveBundle(
  run: Run,
  stored: Stored,
  files: Record<string, unknown>,
  meta: SyncMeta | undefined,
): Promise<void> {
  const { store, forge } = run;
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
  const textsAfter = (): ReturnType<typeof textsOf> => textsOf(readItem(run, stored, files));
  if (changed && store.has(path)) {
    const before = textsOf(readItem(run, stored));
    await keepEarlier(store, stored, lostTexts(before, textsAfter(), isoTime(run.connection.usage().now)));
  }
  for (const file of removals) await store.remove(`${path}/${file}`);
  const marker = [`${path}/${META_FILE}`, serialise(meta ?? null)] as const;
  await store.replace(writes, !meta || store.holds(...marker) ? [] : [marker]);
  if (changed) await dropReturned(store, stored, textsAfter);
  if (changed || meta?.gone?.at !== stored.meta?.gone?.at) run.changed.add(path);
}

/** Writes what a repository-wide feed shows of a closed item that has no finished bundle yet. */
export async function saveEarlyFiles(run: Run, key: ItemKey, early: readonly EarlyFile[]): Promise<void> {
  const stored = openBundle(run, key);
  if (stored.meta || run.open.has(key)) return;
  const [main] = key.kind.files;
  const files: Record<string, unknown> = {};
  for (const { file, content } of early) {
    if (!Array.isArray(content)) {
      // What is already there may be the item's whole detail, or even another item.
      if (stored.read(file) === undefined) files[file] = content;
      continue;
    }
    const rows = [...loose.records(files[file] ?? stored.read(file)), ...loose.records(content)];
    const byId = new Map(rows.map((row) => [Number(field(row, "id")), row]));
    files[file] = [...byId].sort(([a], [b]) => a - b).map(([, row]) => row);
  }
  // Comments without their item belong to one that was open, or did not exist, when the items were listed.
  if (main in files || stored.read(main) !== undefined) await saveBundle(run, stored, files, undefined);
}
