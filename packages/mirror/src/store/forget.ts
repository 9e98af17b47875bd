// Erases what the forge no longer has, when the user asks for that.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  bundlePath,
  bundleReader,
  CHANGED_FILE,
  earlierPath,
  FORGOTTEN_FILE,
  linksIn,
  listBundles,
  loose,
  readBytes,
  readEarlier,
  readForgotten,
  readIntactJson,
  readMeta,
  STATE_DIRECTORY,
  unlessDamaged,
  unlessMissing,
  type EarlierText,
  type ItemKey,
  type Normaliser,
  type Text,
} from "@x/format";
import { forgetAttachments, forgetAttachmentsOf } from "../attachments/forget.js";
import { readWithdrawn, replaceCopies, withdrawnOf } from "./copies.js";
import type { Store } from "./store.js";
import { isName, textsOf } from "./texts.js";

const CACHE = `${STATE_DIRECTORY}/cache`;

function filesIn(store: Store, directory: string): string[] {
  const entries = unlessMissing(() => readdirSync(join(store.dir, directory), { withFileTypes: true }));
  return (entries ?? []).filter((entry) => entry.isFile()).map(({ name }) => join(directory, name));
}

/** Removes the cached answers and checkpoints that hold any of these words. Losing them only costs requests. */
async function removeCached(store: Store, key: ItemKey, words: readonly string[]): Promise<void> {
  const checkpoints = [...filesIn(store, "."), ...filesIn(store, STATE_DIRECTORY)].filter((path) =>
    /-(bootstrap|delta|reconciliation)\.json$/.test(path),
  );
  for (const path of [...filesIn(store, CACHE), `${CACHE}/${bundlePath(key)}.json`, ...checkpoints]) {
    const bytes = unlessDamaged(() => readBytes(join(store.dir, path)));
    if (words.some((each) => bytes?.includes(JSON.stringify(each)))) await store.remove(path);
  }
}

/** Erases an item's earlier texts from the mirror, with their copies in other files, cached answers and checkpoints, and gives them. */
export async function forgetEarlier(
  store: Store,
  normaliser: Normaliser,
  key: ItemKey,
): Promise<EarlierText[]> {
  const texts = unlessDamaged(() => readEarlier(store.dir, key)) ?? [];
  const links = await forgetAttachments(
    store,
    texts.flatMap(({ text, attached = [] }) => [...linksIn(text), ...attached.map(({ url }) => url)]),
  );
  await removeCached(store, key, [...texts.map(({ text }) => text), ...links]);
  const { withdrawn } = readWithdrawn(store.dir, normaliser, key);
  await replaceCopies(store, normaliser, key, withdrawn, listBundles(store.dir, normaliser.layout));
  // These go last, so that after a kill the next try still knows what to look for.
  const own = earlierPath(key);
  for (const path of filesIn(store, dirname(own))) if (path.startsWith(own)) await store.remove(path);
  return texts;
}

/**
 * Erases an item that the forge has deleted, in the same way and with its attachments, and gives its last texts.
 * For any other item it does nothing, and gives undefined. Call `forgetEarlier` first.
 */
export async function forgetDeleted(
  store: Store,
  normaliser: Normaliser,
  key: ItemKey,
): Promise<Text[] | undefined> {
  const meta = readMeta(store.dir, key);
  if (meta?.gone?.reason !== "deleted") return undefined;
  const read = bundleReader(store.dir, key);
  const item = normaliser.item(key.kind, loose.record(read(key.kind.files[0])), read);
  const texts = textsOf(item).filter((each) => !isName(each) && each.text !== "");

  const links = await forgetAttachmentsOf(store, normaliser, key);
  await removeCached(store, key, [...texts.map(({ text }) => text), ...links]);
  await store.remove(`${CACHE}/${bundlePath(key)}.json`);
  const changed = loose.records(readIntactJson(join(store.dir, CHANGED_FILE)));
  const others = changed.filter((row) => row.id !== meta.id || row[normaliser.numberField] !== key.number);
  if (others.length < changed.length) await store.put(CHANGED_FILE, others);
  const formerKey = { ...key, number: meta.former_number ?? key.number };
  const withdrawn = texts.map((text) => withdrawnOf(text, formerKey, ""));
  await replaceCopies(store, normaliser, formerKey, withdrawn, listBundles(store.dir, normaliser.layout));

  // Without this record, the history would take the bundle for one that was lost by accident, and keep it.
  await store.put(FORGOTTEN_FILE, [...new Set([...readForgotten(store.dir), bundlePath(key)])]);
  await store.removeDirectory(bundlePath(key));
  return texts;
}
