// Keeps the words that an update would erase. They are on disk before the file that held them is replaced.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { forgetAttachments } from "../attachments/forget.js";
import { unlessMissing } from "../errors.js";
import { digest } from "../fields.js";
import { listBundles } from "../format/bundle.js";
import { earlierPath, readEarlier } from "../format/earlier.js";
import { readBytes, unlessDamaged } from "../format/json.js";
import { STATE_DIRECTORY, type ItemKey } from "../format/layout.js";
import type { EarlierText, Normaliser } from "../model.js";
import { readWithdrawn, replaceCopies } from "./copies.js";
import type { Store } from "./store.js";
import type { Text } from "./texts.js";

function fingerprint({ id, text }: Text): string {
  return `${id} ${text}`;
}

/** Adds the texts that the item's file lacks. A run that is killed and repeated thus saves each once. */
export async function keepEarlier(store: Store, key: ItemKey, texts: readonly EarlierText[]): Promise<void> {
  if (texts.length === 0) return;
  const path = earlierPath(key);
  const kept = unlessDamaged(() => readEarlier(store.dir, key));
  if (!kept) {
    // These words are nowhere else, so what is left of a damaged file is set aside and not overwritten.
    const bytes = unlessDamaged(() => readBytes(join(store.dir, path)));
    if (bytes) await store.put(`${path}.damaged-${digest(bytes.toString())}`, bytes);
  }
  const all = new Map(kept?.map((text) => [fingerprint(text), text]));
  for (const text of texts) if (!all.has(fingerprint(text))) all.set(fingerprint(text), text);
  await store.put(path, [...all.values()]);
}

/** Drops the texts that seemed deleted and are back, or calls them edited. Call it once the bundle is durable. */
export async function dropReturned(
  store: Store,
  key: ItemKey,
  current: () => readonly Text[],
): Promise<void> {
  const kept = unlessDamaged(() => readEarlier(store.dir, key)) ?? [];
  if (!kept.some(({ change }) => change === "deleted")) return;
  const now = new Map(current().map(({ id, text }) => [id, text]));
  const rest = kept.flatMap((earlier): EarlierText | [] => {
    if (earlier.change !== "deleted" || !now.has(earlier.id)) return earlier;
    return now.get(earlier.id) === earlier.text ? [] : { ...earlier, change: "edited" };
  });
  await (rest.length > 0 ? store.put(earlierPath(key), rest) : store.remove(earlierPath(key)));
}

function filesIn(store: Store, directory: string): string[] {
  const entries = unlessMissing(() => readdirSync(join(store.dir, directory), { withFileTypes: true }));
  return (entries ?? []).filter((entry) => entry.isFile()).map(({ name }) => join(directory, name));
}

/** Erases an item's earlier texts from the mirror, with their copies in other files, cached answers and checkpoints, and gives them. */
export async function forgetEarlier(
  store: Store,
  normaliser: Normaliser,
  key: ItemKey,
): Promise<EarlierText[]> {
  const texts = unlessDamaged(() => readEarlier(store.dir, key)) ?? [];
  const cache = `${STATE_DIRECTORY}/cache`;
  const checkpoints = [...filesIn(store, "."), ...filesIn(store, STATE_DIRECTORY)].filter((path) =>
    /-(bootstrap|delta|reconciliation)\.json$/.test(path),
  );
  const ownCache = `${cache}/${key.kind.directory}/${key.number}.json`;
  for (const path of [...filesIn(store, cache), ownCache, ...checkpoints]) {
    const bytes = unlessDamaged(() => readBytes(join(store.dir, path)));
    if (texts.some(({ text }) => bytes?.includes(JSON.stringify(text)))) await store.remove(path);
  }
  const { withdrawn } = readWithdrawn(store.dir, normaliser, key);
  await replaceCopies(store, key, withdrawn, listBundles(store.dir, normaliser.layout));
  await forgetAttachments(
    store,
    texts.map(({ text }) => text),
  );
  // These go last, so that after a kill the next try still knows what to look for.
  const own = earlierPath(key);
  for (const path of filesIn(store, dirname(own))) if (path.startsWith(own)) await store.remove(path);
  return texts;
}
