import { join } from "node:path";
import type { Listed } from "../forge.js";
import { listBundles, readMeta, unreadableFiles } from "../format/bundle.js";
import { unlessDamaged } from "../format/json.js";
import { bundlePath, STATE_DIRECTORY, type ItemKey } from "../format/layout.js";
import { PathLog } from "../store/path-log.js";
import { detailsOf, openBundle } from "./bundles.js";
import { jobFor, newestFirst, syncItem, type Job } from "./items.js";
import { visit, workOn, type Progress } from "./pool.js";
import { isoTime, type Run } from "./run.js";
import { Scan } from "./scan.js";

const INTERVAL_MS = 7 * 24 * 3_600_000;
export const RECONCILED_LOG = `${STATE_DIRECTORY}/reconciled`;

export function isReconciliationDue({ manifest, connection }: Run): boolean {
  const { cursor, last_reconciliation_at: last } = manifest;
  if (last === null) return cursor.next_safe !== null;
  const now = connection.now();
  // A cursor in the future came from a wrong clock, and has hidden changes.
  return now - Date.parse(last) >= INTERVAL_MS || Date.parse(cursor.next_safe ?? last) > now + 60_000;
}

async function resetLog(run: Run, content: Buffer | undefined): Promise<void> {
  await (content ? run.store.put(RECONCILED_LOG, content) : run.store.remove(RECONCILED_LOG));
  run.reconciled = new PathLog(join(run.store.dir, RECONCILED_LOG));
}

/** From here on, every bundle that is fetched counts as reconciled. A pass that is under way goes on. */
export async function beginReconciliation(run: Run): Promise<void> {
  if (run.manifest.reconciliation_in_progress && run.reconciled.exists) return;
  await resetLog(run, Buffer.alloc(0));
  run.manifest.reconciliation_in_progress = true;
  run.open.load();
}

function isCurrent(run: Run, item: Listed | undefined): boolean {
  return item !== undefined && detailsOf(run, item, readMeta(run.store.dir, item)) === "current";
}

/** A row enters the index only with its details, so that the mirror stays complete throughout. */
async function planOpen(run: Run, scan: Scan): Promise<Job[]> {
  const jobs: Job[] = [];
  await visit(run, scan.items, ([path, item]) => {
    if (run.disabled.includes(item.kind)) return;
    if (!run.reconciled.has(path)) jobs.push(jobFor(item, item));
    else if (isCurrent(run, item)) run.open.put(item, "current");
  });
  const doubtful: Job[] = [];
  await visit(run, run.open.all(), (key) => {
    const path = bundlePath(key);
    // A run that was killed may have found an item closed or gone, and not got to the index.
    const sure = run.reconciled.has(path) ? isCurrent(run, run.open.listed(key)) : scan.items.has(path);
    if (!sure) doubtful.push(jobFor(key));
  });
  return [...doubtful, ...newestFirst(jobs)];
}

/** Whether a bundle outside the index lacks a file, awaits its checks, or never saw its item close. */
function hasLooseEnds(run: Run, key: ItemKey): boolean {
  const { meta, read } = openBundle(run, key);
  if (meta?.watch || Object.values(meta?.incomplete ?? {}).includes("unavailable")) return true;
  return unlessDamaged(() => run.forge.describe(key.kind, read(key.kind.files[0])))?.open ?? false;
}

async function planRepairs(run: Run, fetched: readonly Job[]): Promise<Job[]> {
  const { dir } = run.store;
  const fresh = new Set(fetched.map(bundlePath));
  const jobs: Job[] = [];
  await visit(run, listBundles(dir, run.forge.layout), (key) => {
    const path = bundlePath(key);
    if (fresh.has(path) || run.disabled.includes(key.kind) || readMeta(dir, key)?.gone) return;
    if (unreadableFiles(dir, key).length > 0 || (!run.reconciled.has(path) && hasLooseEnds(run, key))) {
      jobs.push(jobFor(key, run.open.listed(key)));
    }
  });
  return jobs;
}

/** Fetches every open item again, for what moves no `updated_at`, and repairs damaged bundles. */
export async function reconcile(run: Run): Promise<void> {
  const { manifest, connection } = run;
  await beginReconciliation(run);
  const scan = new Scan(run, "reconciliation", manifest.last_reconciliation_at, () => connection.listOpen());
  await scan.read();
  await scan.save();

  const progress: Progress = { phase: "reconciliation", done: 0, total: 0 };
  const refetch = (job: Job): Promise<void> => syncItem(run, job, "thorough");
  const jobs = await planOpen(run, scan);
  await workOn(run, progress, jobs, refetch);
  await workOn(run, progress, await planRepairs(run, jobs), refetch);
  if (run.failures.size > 0) {
    if (connection.now() - (scan.startedAt ?? 0) < INTERVAL_MS) return;
    // The pass stays open for the items that fail, and that must not cost the others their next one.
    await scan.discard();
    await resetLog(run, undefined);
    return reconcile(run);
  }

  await run.open.publish();
  await scan.discard();
  manifest.reconciliation_in_progress = false;
  manifest.last_reconciliation_at = isoTime(connection.now());
  if (!manifest.backfill_in_progress) {
    // Only a new listing shows the closed items whose bundles are lost or behind.
    manifest.backfilled = undefined;
    manifest.backfill_in_progress = run.forge.closed;
  }
  await run.saveManifest();
  await resetLog(run, undefined);
}
