import type { Listed, Stored } from "../forge.js";
import { bundleFile, missingFiles, readMeta, type SyncMeta } from "../format/bundle.js";
import type { Details } from "../format/index-file.js";
import { readIntactJson } from "../format/json.js";
import { bundlePath, META_FILE, type ItemKey } from "../format/layout.js";
import { serialise } from "../format/serialise.js";
import type { Writes } from "../store/store.js";
import type { Run } from "./run.js";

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

/** How a bundle stands to a list row. */
export function detailsOf(run: Run, item: Listed, meta: SyncMeta | undefined): Details {
  if (!meta || missingFiles(run.store.dir, item).length > 0) return "missing";
  const same =
    Date.parse(meta.updated_at) === Date.parse(item.updatedAt) &&
    (meta.id ?? item.id) === item.id &&
    (meta.revision ?? item.revision) === item.revision;
  return same && !meta.gone ? "current" : "stale";
}

/** A row from a checkpoint or a server's cache can be older than the bundle. */
export function predates(item: Listed, meta: SyncMeta | undefined): boolean {
  return meta !== undefined && Date.parse(item.updatedAt) < Date.parse(meta.updated_at);
}

/** Writes the files that changed, and then the marker that vouches for them. */
export async function saveBundle(
  run: Run,
  stored: Stored,
  files: Record<string, unknown>,
  meta: SyncMeta,
): Promise<void> {
  const { store, forge } = run;
  const path = bundlePath(stored);
  const essence = (value: unknown): string => JSON.stringify(value, forge.dropNoise);
  const writes: Writes = stored.kind.files.flatMap((file) => {
    if (!(file in files)) return [];
    const bytes = serialise(files[file]);
    if (store.holds(`${path}/${file}`, bytes)) return [];
    const before = forge.dropNoise && stored.read(file);
    return before !== undefined && essence(before) === essence(files[file])
      ? []
      : [[`${path}/${file}`, bytes]];
  });
  const marker = [`${path}/${META_FILE}`, serialise(meta)] as const;
  await store.replace(writes, store.holds(...marker) ? [] : [marker]);
  if (writes.length > 0 || meta.gone?.at !== stored.meta?.gone?.at) run.changed.add(path);
}
