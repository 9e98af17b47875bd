import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { earlierPath, unlessMissing, type EarlierText, type ItemKey } from "@x/format";
import { cacheDirectory, removeDirectory, removeOrphanCaches, type CacheOptions } from "./cache/directory.js";
import { findItem, keysFor } from "./reference.js";
import { earlierTextsOf } from "./source/earlier.js";
import { referenceOf, type Mirror } from "./source/mirror.js";

export interface Forgotten {
  key: ItemKey;
  /** As in "#12". */
  reference: string;
  /** What was erased. */
  texts: EarlierText[];
  /** A damaged file was erased too, so there may have been more than `texts`. */
  damaged: boolean;
  /** If the forge had deleted the item, so that all of it was erased: its last title, description and comments. */
  lastTexts?: Omit<EarlierText, "change" | "noticed_at">[] | undefined;
}

/** The item's file of earlier texts, and the damaged ones that a sync set aside. */
function earlierFiles({ dir }: Mirror, key: ItemKey): string[] {
  const path = join(dir, earlierPath(key));
  return (unlessMissing(() => readdirSync(dirname(path))) ?? []).filter((name) =>
    name.startsWith(basename(path)),
  );
}

/** Earlier texts can be erased even if their item's bundle has been removed by hand. */
export function keyToForget(mirror: Mirror, reference: string): ItemKey {
  return (
    keysFor(mirror, reference).find((key) => earlierFiles(mirror, key).length > 0) ??
    findItem(mirror, reference).key
  );
}

/** Erases items' edited and deleted texts from a mirror and its caches, and whole items that the forge has deleted. It takes the mirror's lock. */
export async function forget(
  mirror: Mirror,
  references: readonly string[],
  options: CacheOptions & { signal?: AbortSignal } = {},
): Promise<Forgotten[]> {
  const keys = new Map(
    references.map((each) => keyToForget(mirror, each)).map((key) => [earlierPath(key), key]),
  );
  // Every other function only reads, and should not have to load the code that writes.
  const { forgetDeleted, forgetEarlier, lockMirror } = await import("@x/mirror");
  const store = await lockMirror(mirror.dir, options);
  try {
    // A cache that was last used before the edit still has the words. Deleting it whole leaves no trace of them.
    removeDirectory(cacheDirectory(mirror.dir, options));
    mirror.memory?.clear();
    removeOrphanCaches(options);
    const forgotten: Forgotten[] = [];
    for (const key of keys.values()) {
      const damaged =
        !earlierTextsOf(mirror, key) || earlierFiles(mirror, key).some((name) => !name.endsWith(".json"));
      const reference = referenceOf(mirror, { kind: key.kind.name, number: key.number });
      const texts = await forgetEarlier(store, mirror.normaliser, key);
      forgotten.push({
        key,
        reference,
        damaged,
        texts,
        lastTexts: await forgetDeleted(store, mirror.normaliser, key),
      });
    }
    return forgotten;
  } finally {
    await store.close();
  }
}
