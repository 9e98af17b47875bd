// The weekly pass, which finds what moves no `updated_at` and repairs damaged bundles.
import { bundlePath, type ItemKey, type Kind, type Manifest, type SyncMeta } from "@x/format";
import type { Listed } from "../forge.js";
import {
  detailsOf,
  isBehind,
  jobFor,
  newestFirst,
  type BundleState,
  type IndexChange,
  type Job,
  type OpenItem,
  type Plan,
} from "./job.js";
import type { Recheck } from "./rechecks.js";

/** Each pass fetches this fraction of the items whatever the pulse says, so all of them once a quarter. */
const PASSES_PER_QUARTER = 13;
const CLOSED_ITEMS_PER_PASS = 200;

export interface PassFacts {
  manifest: Readonly<Manifest>;
  /** By `bundlePath`, with unreadable files counted as missing. */
  bundles: ReadonlyMap<string, BundleState>;
  /** The bundles that this pass has already been through. */
  done: { has(path: string): boolean };
  disabled: readonly Kind[];
}

function hasGaps(meta: SyncMeta | undefined): boolean {
  return Object.values(meta?.incomplete ?? {}).includes("unavailable");
}

function isInWeeklyShare(
  { number }: ItemKey,
  { reconciliations = 0 }: Manifest,
  passes = PASSES_PER_QUARTER,
): boolean {
  return number % passes === reconciliations % passes;
}

/** Plans the looks that a backfill's page asks for. A mirror with many closed items spreads the thorough ones over several passes. */
export function planLooks(
  keys: readonly ItemKey[],
  manifest: Readonly<Manifest>,
  closedCount: number,
): Recheck[] {
  const passes = Math.min(Math.ceil(closedCount / CLOSED_ITEMS_PER_PASS) || 1, PASSES_PER_QUARTER);
  return keys.map(({ kind, number }) => {
    const look = isInWeeklyShare({ kind, number }, manifest, passes) ? "thorough" : "quick";
    return { kind, number, hints: [], poll: false, look };
  });
}

/** Plans the pass over the open items. A row enters the index only once its bundle is current, so the mirror stays complete meanwhile. */
export function planOpenItems(
  rows: ReadonlyMap<string, Listed>,
  open: readonly OpenItem[],
  { manifest, bundles, done, disabled, full }: PassFacts & { full: boolean },
): Plan {
  const isCurrent = (item: Listed | undefined): boolean =>
    item !== undefined && detailsOf(item, bundles.get(bundlePath(item))) === "current";
  const index: IndexChange[] = [];
  const jobs: Job[] = [];
  for (const [path, item] of rows) {
    if (disabled.includes(item.kind)) continue;
    if (isCurrent(item)) index.push({ type: "put", item, details: "current" });
    const bundle = bundles.get(path);
    // This pass may have fetched it for an earlier row, from which the listed one differs without a new time.
    const hasOtherRow = bundle?.meta?.updated_at === item.updatedAt && !bundle.meta.gone && !isCurrent(item);
    if (done.has(path) && !hasOtherRow) continue;
    const isNeeded =
      full || isInWeeklyShare(item, manifest) || isBehind(item, bundle) || hasGaps(bundle?.meta);
    jobs.push({ ...jobFor(item, item, "with-gaps"), skipIfPulse: isNeeded ? [] : ["same"], checked: bundle });
  }
  // A run that was killed may have found an item closed or gone, and not got to the index.
  const doubtful = open.filter((item) =>
    done.has(bundlePath(item)) ? !isCurrent(item.listed) : !rows.has(bundlePath(item)),
  );
  // A pulse of reviews may have to wait for the forge, so they are kept together in few batches.
  const reviewsFirst = newestFirst(jobs).sort((a, b) => Number(b.kind.isReview) - Number(a.kind.isReview));
  return {
    index,
    jobs: [...doubtful.map((item) => jobFor(item, undefined, "with-gaps")), ...reviewsFirst],
    vanished: doubtful.filter((item) => !rows.has(bundlePath(item)) && !disabled.includes(item.kind)),
  };
}

/** Plans to fetch the other bundles that are damaged, lack a part, await their checks, or never saw their item close. */
export function planRepairs(
  { manifest, bundles, done, disabled }: PassFacts,
  unlisted: ReadonlySet<string>,
  rowOf: (key: ItemKey) => Listed | undefined,
): Job[] {
  return [...bundles].flatMap(([path, bundle]) => {
    const { kind, meta, missing } = bundle;
    const awaitsBackfill = !meta && manifest.unfinished_bundles !== undefined && !rowOf(bundle);
    if (meta?.gone || awaitsBackfill || disabled.includes(kind)) return [];
    const lacksNewParts =
      !meta?.files && kind.parts.some(({ added }) => added) && isInWeeklyShare(bundle, manifest);
    const isUnfinished = !!meta?.watch || hasGaps(meta) || lacksNewParts || unlisted.has(path);
    return missing.length > 0 || (isUnfinished && !done.has(path))
      ? jobFor(bundle, rowOf(bundle), "with-gaps")
      : [];
  });
}
