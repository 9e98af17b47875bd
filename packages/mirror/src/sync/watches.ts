import { isApproval } from "../approval.js";
import { readMeta, type SyncMeta, type Watch } from "../format/bundle.js";
import { isRecord } from "../format/json.js";
import { bundlePath, parseBundlePath, type ItemKey, type Layout } from "../format/layout.js";
import type { Item } from "../model.js";
import type { Store } from "../store/store.js";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
/** A little less than a day, so that a sync which runs once a day is never just too early. */
const DAILY_MS = 22 * HOUR_MS;
/** An old watch is polled again after this share of its age. */
const REST_SHARE = 1 / 8;

/** A failure is watched for a day, in case someone runs the check again, and a closed item for 30 at most. */
export function lasting(watch: Watch | undefined, open: boolean, now: number): Watch | undefined {
  if (!watch || (open && watch.reason !== "failed")) return watch;
  return now - Date.parse(watch.since) < (watch.reason === "failed" ? 1 : 30) * DAY_MS ? watch : undefined;
}

/** Whether a briefing could call a review ready. A late check or a conflict would end that without a sign. */
export function mayBeReady({ draft, proposal, entries, author }: Item, words: readonly string[]): boolean {
  if (draft || proposal?.merge === "conflicts") return false;
  if (proposal?.checks?.some(({ state }) => state === "failed")) return false;
  return entries.some((entry) => entry.author?.login !== author?.login && isApproval(entry, words));
}

function isDue(watch: Watch, open: boolean, polledAt: number, now: number): boolean {
  if (watch.reason === "approved") return now - polledAt >= DAILY_MS;
  // A watch that has run out gets a last look, since its check may have moved before it did.
  if (!lasting(watch, open, now)) return true;
  const age = now - Date.parse(watch.since);
  return age < (watch.reason === "unfinished" ? DAY_MS : HOUR_MS) || now - polledAt >= age * REST_SHARE;
}

export interface Watched {
  key: ItemKey;
  meta: SyncMeta;
  /** Whether its watch should be polled now. */
  due: boolean;
}

/** Remembers the items that need another look although no list will show them: watched checks, and gaps. */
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

  /** Records that an item was just fetched, and got this marker. */
  saw(key: ItemKey, meta: SyncMeta | undefined, now: number): void {
    const path = bundlePath(key);
    const keep = meta?.watch ?? meta?.gaps;
    if (keep) {
      this.#polledAt.set(path, now);
      this.#fresh.add(path);
    }
    if (keep ?? this.#polledAt.delete(path)) this.#changed = true;
  }

  /** Those not seen in this run. The longest unpolled come first, so that a small quota reaches all. */
  list(layout: Layout, openItems: readonly ItemKey[], now: number): Watched[] {
    const open = new Set(openItems.filter(({ kind }) => kind.isReview).map(bundlePath));
    const polledAt = (path: string): number => this.#polledAt.get(path) ?? 0;
    return [...new Set([...open, ...this.#polledAt.keys()])]
      .sort((a, b) => polledAt(a) - polledAt(b))
      .flatMap((path) => {
        const key = this.#fresh.has(path) ? undefined : parseBundlePath(layout, path);
        const meta = key && readMeta(this.#store.dir, key);
        if (!meta || meta.gone || !(meta.watch ?? meta.gaps)) return [];
        return { key, meta, due: !!meta.watch && isDue(meta.watch, open.has(path), polledAt(path), now) };
      });
  }

  save(): void {
    if (this.#changed) this.#store.cache.set("watches", Object.fromEntries(this.#polledAt));
    this.#changed = false;
  }
}
