import { bundlePath, META_FILE, type ItemKey, type Kind } from "@x/format";
import type { Listed } from "../forge.js";
import {
  belongsInIndex,
  detailsOf,
  isBehind,
  jobFor,
  newestFirst,
  predates,
  type BundleState,
  type IndexChange,
  type Job,
  type OpenItem,
  type Plan,
} from "./job.js";

/** All maps are by `bundlePath`. */
export interface UpdateFacts {
  /** The newest row of each item that this run has listed. */
  rows: ReadonlyMap<string, Listed>;
  /** Given if the open items were listed too: those found, and the kinds of which that was all. */
  listing?:
    { paths: ReadonlyMap<string, unknown>; startedAt: number; wholeKinds: readonly Kind[] } | undefined;
  open: ReadonlyMap<string, OpenItem>;
  bundles: ReadonlyMap<string, BundleState>;
  owed: readonly ItemKey[];
  unsettled: readonly ItemKey[];
  disabled: readonly Kind[];
  /** A bundle without a marker then belongs to the backfill. */
  backfilling: boolean;
}

/** Whether the index already says what entering this row as current would. */
function isEntered(item: Listed, entry: OpenItem | undefined): boolean {
  if (!belongsInIndex(item)) return !entry;
  return entry?.indexRow.updated_at === item.updatedAt && entry.indexRow.details === "current";
}

/** Decides what an update fetches: what changed, what earlier runs left or owe, and what has lost a file. */
export function planUpdate(facts: UpdateFacts): Plan {
  const { rows, listing, open, bundles, disabled } = facts;
  const index: IndexChange[] = [];
  const jobs = new Map<string, Job>();
  const vanished: ItemKey[] = [];
  const fetch = (key: ItemKey, listed: Listed | undefined): void => {
    if (!jobs.has(bundlePath(key))) jobs.set(bundlePath(key), jobFor(key, listed, "if-behind"));
  };

  for (const [path, item] of rows) {
    if (disabled.includes(item.kind)) continue;
    const bundle = bundles.get(path);
    const details = detailsOf(item, bundle);
    if (isBehind(item, bundle)) fetch(item, item);
    const isNews =
      !predates(item, bundle?.meta) && (details !== "current" || !isEntered(item, open.get(path)));
    if (listing ?? isNews) index.push({ type: "put", item, details });
  }

  for (const [path, item] of open) {
    const [row, bundle] = [rows.get(path), bundles.get(path)];
    // A row from before the listing began may be of an item that has closed since.
    const isFresh = row && (!row.open || Date.parse(row.updatedAt) >= (listing?.startedAt ?? 0) - 1000);
    if (disabled.includes(item.kind)) index.push({ type: "remove", item });
    else if (
      listing?.wholeKinds.includes(item.kind) &&
      !listing.paths.has(path) &&
      !jobs.has(path) &&
      !isFresh
    ) {
      vanished.push(item);
      index.push({ type: "unlist", item });
      fetch(item, undefined);
    } else if (row || (item.indexRow.details === "current" && bundle?.missing.length === 0)) continue;
    else if (item.listed) {
      index.push({ type: "put", item: item.listed, details: detailsOf(item.listed, bundle) });
      if (isBehind(item.listed, bundle)) fetch(item, item.listed);
    } else {
      if (item.indexRow.details === "current") index.push({ type: "mark", item, details: "missing" });
      fetch(item, undefined);
    }
  }

  for (const [path, bundle] of bundles) {
    if (open.has(path) || bundle.missing.length === 0 || disabled.includes(bundle.kind)) continue;
    if (bundle.missing.includes(META_FILE) ? !facts.backfilling : !bundle.meta?.gone)
      fetch(bundle, undefined);
  }

  for (const key of facts.unsettled) {
    const path = bundlePath(key);
    if (bundles.has(path) && !disabled.includes(key.kind))
      fetch(key, rows.get(path) ?? open.get(path)?.listed);
  }

  for (const key of facts.owed) {
    const path = bundlePath(key);
    const listed = jobs.has(path) ? jobs.get(path)?.listed : (rows.get(path) ?? open.get(path)?.listed);
    jobs.set(path, jobFor(key, listed, "always"));
  }
  return { index, jobs: newestFirst(jobs.values()), vanished };
}

/** The items of a backfill's page that are behind. What the index has is the update's, even if it has closed since. */
export function planBackfill(
  items: readonly Listed[],
  bundles: ReadonlyMap<string, BundleState>,
  isOpen: (key: ItemKey) => boolean,
): Job[] {
  return items.flatMap((item) => {
    const bundle = bundles.get(bundlePath(item));
    const isDone = predates(item, bundle?.meta) || detailsOf(item, bundle) === "current";
    return isDone || isOpen(item) ? [] : jobFor(item, item, "if-behind");
  });
}
