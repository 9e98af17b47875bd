import type { Hint, Listed } from "../forge.js";
import { listBundles, missingFiles, readMeta } from "../format/bundle.js";
import { bundlePath, META_FILE, parseBundlePath, type ItemKey } from "../format/layout.js";
import { detailsOf, predates } from "./bundles.js";
import { jobFor, newestFirst, type Job } from "./items.js";
import { visit } from "./pool.js";
import type { Run } from "./run.js";

/** Enters fresh rows in the index, and gives the items whose details are behind. */
export async function enterRows(
  run: Run,
  rows: Iterable<Listed>,
  listedAll: boolean,
): Promise<Map<string, Job>> {
  const jobs = new Map<string, Job>();
  await visit(run, rows, (item) => {
    if (run.disabled.includes(item.kind)) return;
    const meta = readMeta(run.store.dir, item);
    const details = detailsOf(run, item, meta);
    if (details !== "current" || meta?.unsettled) jobs.set(bundlePath(item), jobFor(item, item));
    if (predates(item, meta) && !listedAll) return;
    if (listedAll || details !== "current" || !run.open.reflects(item)) run.open.put(item, details);
  });
  return jobs;
}

/** The open items that earlier runs left unfinished, and every bundle that has lost a file. */
export async function planLeftovers(run: Run, jobs: Map<string, Job>): Promise<Job[]> {
  const { dir } = run.store;
  await visit(run, run.open.all(), (key) => {
    if (run.disabled.includes(key.kind)) run.open.remove(key);
    else if (key.indexRow.details === "current" && missingFiles(dir, key).length > 0)
      run.open.mark(key, "missing");
  });
  const backfilling = run.manifest.backfill_in_progress || run.manifest.unfinished_bundles !== undefined;
  await visit(run, listBundles(dir, run.layout), (key) => {
    if (run.open.has(key) || jobs.has(bundlePath(key)) || run.disabled.includes(key.kind)) return;
    const missing = missingFiles(dir, key);
    const needsRepair = missing.includes(META_FILE)
      ? !backfilling
      : missing.length > 0 && !readMeta(dir, key)?.gone;
    if (needsRepair) jobs.set(bundlePath(key), jobFor(key));
  });
  // Loading a list can show more to be pending.
  run.open.load([...new Set(run.open.pending().map(({ kind }) => kind))]);
  await visit(run, run.open.pending(), (key) => {
    if (jobs.has(bundlePath(key))) return;
    const listed = run.open.listed(key);
    const meta = listed && readMeta(dir, key);
    const details = listed && detailsOf(run, listed, meta);
    if (listed && details) run.open.put(listed, details);
    if (details !== "current" || meta?.unsettled) jobs.set(bundlePath(key), jobFor(key, listed));
  });
  for (const path of run.manifest.owed ?? []) {
    const key = parseBundlePath(run.layout, path);
    if (key && !jobs.has(path)) jobs.set(path, jobFor(key, run.open.listed(key)));
  }
  return newestFirst(jobs.values());
}

export interface Recheck extends ItemKey {
  hints: Hint[];
  poll: boolean;
}

/** The reviews that a hint points at, or whose checks are due a look. */
export function planRechecks(run: Run, hints: readonly Hint[]): Recheck[] {
  const rechecks = new Map<string, Recheck>();
  const open = run.open.all();
  function recheckOf({ kind, number }: ItemKey): Recheck {
    const path = bundlePath({ kind, number });
    const recheck = rechecks.get(path) ?? { kind, number, hints: [], poll: false };
    rechecks.set(path, recheck);
    return recheck;
  }

  const byHead = new Map<string | null | undefined, ItemKey[]>();
  const watched = run.watches.list(run.layout, open, run.connection.usage().now);
  const heads = [
    ...open.map((item) => [item.indexRow.head_sha, item] as const),
    ...watched
      .filter(({ key }) => !run.open.has(key))
      .map(({ key, meta }) => [meta.watch?.sha, key] as const),
  ];
  for (const [head, key] of hints.length > 0 ? heads : []) {
    if (head) byHead.set(head, [...(byHead.get(head) ?? []), key]);
  }
  const reviewKinds = run.layout.kinds.filter(({ isReview }) => isReview);
  for (const hint of hints) {
    const { number, headSha } = hint;
    const keys =
      number === undefined ? (byHead.get(headSha) ?? []) : reviewKinds.map((kind) => ({ kind, number }));
    for (const key of keys) recheckOf(key).hints.push(hint);
  }
  for (const { key, due } of watched) if (due) recheckOf(key).poll = true;
  return [...rechecks.values()].filter(({ kind }) => !run.disabled.includes(kind));
}
