import { readMeta, type Watch } from "../format/bundle.js";
import { isRecord } from "../format/json.js";
import { bundlePath, parseBundlePath, type ItemKey, type Layout } from "../format/layout.js";
import type { Store } from "../store/store.js";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
/** An old watch is polled again after this share of its age. */
const REST_SHARE = 1 / 8;

/** A failure is watched for a day, in case someone runs the check again, and a closed item for 30 at most. */
export function lasting(watch: Watch | undefined, open: boolean, now: number): Watch | undefined {
  if (!watch || (open && watch.reason === "unfinished")) return watch;
  return now - Date.parse(watch.since) < (watch.reason === "failed" ? 1 : 30) * DAY_MS ? watch : undefined;
}

function isDue(watch: Watch, open: boolean, polledAt: number, now: number): boolean {
  // A watch that has run out gets a last look, since its check may have moved before it did.
  if (!lasting(watch, open, now)) return true;
  const age = now - Date.parse(watch.since);
  return age < (watch.reason === "unfinished" ? DAY_MS : HOUR_MS) || now - polledAt >= age * REST_SHARE;
}

/** Decides whose checks to poll, since a check moves no item's `updated_at`. */
export class Watches {
  readonly #store: Store;
  readonly #polledAt: Map<string, number>;
  readonly #fresh = new Set<string>();
  #changed = false;

  constructor(store: Store) {
    this.#store = store;
    const saved = store.cache.get("watches");
    this.#polledAt = new Map(Object.entries(isRecord(saved) ? (saved as Record<string, number>) : {}));
  }

  /** Records that an item's checks were just fetched. */
  saw(key: ItemKey, watch: Watch | undefined, now: number): void {
    const path = bundlePath(key);
    if (watch) {
      this.#polledAt.set(path, now);
      this.#fresh.add(path);
    }
    if (watch ?? this.#polledAt.delete(path)) this.#changed = true;
  }

  /** The watches not seen in this run. The longest unpolled come first, so that a small quota reaches all. */
  list(
    layout: Layout,
    openItems: readonly ItemKey[],
    now: number,
  ): { key: ItemKey; watch: Watch; due: boolean }[] {
    const open = new Set(openItems.filter(({ kind }) => kind.isReview).map(bundlePath));
    const polledAt = (path: string): number => this.#polledAt.get(path) ?? 0;
    return [...new Set([...open, ...this.#polledAt.keys()])]
      .sort((a, b) => polledAt(a) - polledAt(b))
      .flatMap((path) => {
        const key = this.#fresh.has(path) ? undefined : parseBundlePath(layout, path);
        const watch = key && readMeta(this.#store.dir, key)?.watch;
        return watch ? [{ key, watch, due: isDue(watch, open.has(path), polledAt(path), now) }] : [];
      });
  }

  save(): void {
    if (this.#changed) this.#store.cache.set("watches", Object.fromEntries(this.#polledAt));
    this.#changed = false;
  }
}
