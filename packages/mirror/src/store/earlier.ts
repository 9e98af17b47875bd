// Keeps the words that an update would erase. They are on disk before the file that held them is replaced.
import { join } from "node:path";
import {
  digest,
  earlierPath,
  readBytes,
  readEarlier,
  unlessDamaged,
  type EarlierText,
  type ItemKey,
  type Text,
} from "@x/format";
import type { Store } from "./store.js";
import { isName } from "./texts.js";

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
    if (now.get(earlier.id) === earlier.text) return [];
    // The place of a deleted account's name is still there, with nobody in it.
    return isName(earlier) ? earlier : { ...earlier, change: "edited" };
  });
  await (rest.length > 0 ? store.put(earlierPath(key), rest) : store.remove(earlierPath(key)));
}
