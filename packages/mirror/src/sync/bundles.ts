import { existsSync, readdirSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { crc32 } from "node:zlib";
import {
  bundlePath,
  bundleReader,
  EARLIER_DIRECTORY,
  earlierPath,
  listBundles,
  loose,
  META_FILE,
  parseBundlePath,
  readIntactJson,
  readMeta,
  serialise,
  unlessEmpty,
  unlessMissing,
  type ChangedFile,
  type EarlierText,
  type Item,
  type ItemKey,
  type ReadFile,
  type SyncMeta,
  readRestrictions,
  withRestrictions,
} from "@x/format";
import type { EarlyFile, Forge, Stored } from "../forge.js";
import { ABSENT } from "../parts.js";
import type { BundleState } from "../plan/job.js";
import { readWithdrawn, replaceCopies } from "../store/copies.js";
import { dropReturned, keepEarlier } from "../store/earlier.js";
import type { Writes } from "../store/store.js";
import { lostTexts, textsOf, withTheirCode } from "../store/texts.js";
import { isoTime } from "../time.js";
import type { Context } from "./context.js";

/** `checked` spares reading the marker again. */
export function openBundle(dir: string, { kind, number }: ItemKey, checked?: BundleState): Stored {
  const key = { kind, number };
  const read = bundleReader(dir, key);
  if (checked) return { ...key, meta: checked.meta, isUntouched: checked.isUntouched, read };
  // A new bundle lacks most files, and one listing finds that out faster than a failed read of each.
  const path = `${dir}/${bundlePath(key)}`;
  const names = (existsSync(path) && unlessMissing(() => readdirSync(path))) || [];
  return {
    ...key,
    meta: names.includes(META_FILE) ? readMeta(dir, key) : undefined,
    read: (file) => (names.includes(file) ? read(file) : undefined),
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

function differsByNoise({ dropNoise }: Forge, stored: Stored, file: string, content: unknown): boolean {
  const before = dropNoise && stored.read(file);
  if (before === undefined) return false;
  if (Array.isArray(before) && Array.isArray(content) && before.length !== content.length) return false;
  return JSON.stringify(before, dropNoise) === JSON.stringify(content, dropNoise);
}

/** Saves the texts that are about to go, then the files that changed, then the marker that vouches for them. Says whether the item changed. */
export async function saveBundle(
  { store, forge, connection }: Context,
  stored: Stored,
  files: Record<string, unknown>,
  meta: SyncMeta | undefined,
): Promise<boolean> {
  const path = bundlePath(stored);
  const checksums = { ...stored.meta?.checksums };
  const writes: Writes = stored.kind.parts.flatMap(({ file }) => {
    if (!(file in files)) return [];
    Reflect.deleteProperty(checksums, file);
    if (files[file] === ABSENT) return [];
    const bytes = serialise(files[file]);
    const held = store.read(`${path}/${file}`);
    const stays =
      held !== undefined && (held.equals(bytes) || differsByNoise(forge, stored, file, files[file]));
    checksums[file] = crc32(stays ? held : bytes);
    return stays ? [] : [[`${path}/${file}`, bytes]];
  });
  const removals = Object.keys(files).filter(
    (file) => files[file] === ABSENT && stored.read(file) !== undefined,
  );
  const changed = writes.length > 0 || removals.length > 0;
  const textsAfter = (): ReturnType<typeof textsOf> => textsOf(readItem(forge, stored, files));
  if (changed && store.has(path)) {
    const { kind, read } = stored;
    const { normaliser } = forge;
    const [item, after] = [readItem(forge, stored), textsAfter()];
    const lostOf = (before: Item): EarlierText[] =>
      lostTexts(textsOf(before), after, isoTime(connection.usage().now));
    if (lostOf(item).length > 0) {
      const rule = readRestrictions(store.dir, forge, normaliser.layout);
      const source = { kind, raw: loose.record(read(kind.files[0])), read };
      // An internal note must still be marked as one after it is deleted.
      const lost = lostOf(withRestrictions(rule, normaliser, source, item));
      // A file that was unavailable may hold the diff of an earlier head.
      const isCurrent = (file: string): boolean => stored.meta?.incomplete?.[file] !== "unavailable";
      const diff = (): ChangedFile[] | null | undefined =>
        normaliser.diff?.((file) => (isCurrent(file) ? read(file) : undefined));
      await keepEarlier(store, stored, withTheirCode(lost, diff));
    }
  }
  for (const file of removals) await store.remove(`${path}/${file}`);
  const inOrder = Object.fromEntries(Object.entries(checksums).sort());
  const marker = [`${path}/${META_FILE}`, serialise({ ...meta, checksums: unlessEmpty(inOrder) })] as const;
  // A marker that was read and patched has its fields in another order, which is no change.
  const isSame = (): boolean =>
    isDeepStrictEqual(readIntactJson(`${store.dir}/${marker[0]}`), JSON.parse(marker[1].toString()));
  await store.replace(writes, !meta || (stored.meta && (store.holds(...marker) || isSame())) ? [] : [marker]);
  if (changed && store.has(earlierPath(stored))) await dropReturned(store, stored, textsAfter);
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
    await replaceCopies(store, forge.normaliser, key, withdrawn, [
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
