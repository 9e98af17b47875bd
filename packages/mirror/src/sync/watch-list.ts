import { readMeta, type SyncMeta } from "../format/bundle.js";
import { isRecord } from "../format/json.js";
import { bundlePath, parseBundlePath, type ItemKey, type Layout } from "../format/layout.js";
import type { Watched } from "../plan/watches.js";
import type { Store } from "../store/store.js";

/** Remembers which items have a watch or a gap, since no list will show them, and when each was last asked for. */
export class WatchList {
  readonly #store: Store;
  readonly #polledAt: Map<string, number>;
  #changed = false;

  constructor(store: Store) {
    this.#store = store;
    const saved = store.cache.get("watches");
    this.#polledAt = new Map(Object.entries(isRecord(saved) ? (saved as Record<string, number>) : {}));
  }

  /** Records that an item was just fetched, and got this marker. */
  note(key: ItemKey, { watch, gaps, gone }: Partial<SyncMeta>, now: number): void {
    const stays = !gone && (watch ?? gaps) !== undefined;
    if (stays) this.#polledAt.set(bundlePath(key), now);
    if (stays || this.#polledAt.delete(bundlePath(key))) this.#changed = true;
  }

  /** Every open review's marker is read too, so that losing this list costs only the closed items a week. */
  read(layout: Layout, open: readonly ItemKey[]): Watched[] {
    const isOpen = new Set(open.map(bundlePath));
    const reviews = open.filter(({ kind }) => kind.isReview).map(bundlePath);
    return [...new Set([...reviews, ...this.#polledAt.keys()])].flatMap((path) => {
      const key = parseBundlePath(layout, path);
      const meta = key && readMeta(this.#store.dir, key);
      if (!meta || meta.gone || !(meta.watch ?? meta.gaps)) return [];
      return { ...key, meta, isOpen: isOpen.has(path), polledAt: this.#polledAt.get(path) ?? 0 };
    });
  }

  save(): void {
    if (this.#changed) this.#store.cache.set("watches", Object.fromEntries(this.#polledAt));
    this.#changed = false;
  }
}
