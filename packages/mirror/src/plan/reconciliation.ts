// The weekly pass, which finds what moves no `updated_at` and repairs damaged bundles.
import type { Listed } from "../forge.js";
import type { SyncMeta } from "../format/bundle.js";
import { bundlePath, type ItemKey, type Kind } from "../format/layout.js";
import type { Manifest } from "../format/manifest.js";
import { WEEK_MS } from "../time.js";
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

/** Each pass fetches this fraction of the items whatever the pulse says, so all of them once a quarter. */
const PASSES_PER_QUARTER = 13;

export interface PassFacts {
  manifest: Readonly<Manifest>;
  /** By `bundlePath`, with unreadable files counted as missing. */
  bundles: ReadonlyMap<string, BundleState>;
  /** The bundles that this pass has already been through. */
  done: { has(path: string): boolean };
  disabled: readonly Kind[];
}

export function isReconciliationDue(
  { cursor, last_reconciliation_at: last }: Manifest,
  now: number,
): boolean {
  if (last === null) return cursor.next_safe !== null;
  // A cursor in the future came from a wrong clock, and has hidden changes.
  return now - Date.parse(last) >= WEEK_MS || Date.parse(cursor.next_safe ?? last) > now + 60_000;
}

function hasGaps(meta: SyncMeta | undefined): boolean {
  return Object.values(meta?.incomplete ?? {}).includes("unavailable");
}

function isInWeeklyShare({ number }: ItemKey, { reconciliations = 0 }: Manifest): boolean {
  return number % PASSES_PER_QUARTER === reconciliations % PASSES_PER_QUARTER;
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
    if (done.has(path)) continue;
    const bundle = bundles.get(path);
    const isNeeded =
      full || isInWeeklyShare(item, manifest) || isBehind(item, bundle) || hasGaps(bundle?.meta);
    jobs.push({ ...jobFor(item, item, "with-gaps"), skipIfPulse: isNeeded ? [] : ["same"] });
  }
  // A run that was killed may have found an item closed or gone, and not got to the index.
  const doubtful = open.filter((item) =>
    done.has(bundlePath(item)) ? !isCurrent(item.listed) : !rows.has(bundlePath(item)),
  );
  return {
    index,
    jobs: [...doubtful.map((item) => jobFor(item, undefined, "with-gaps")), ...newestFirst(jobs)],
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
