import type { Listed } from "../forge.js";
import { listBundles, readMeta, unreadableFiles, type SyncMeta } from "../format/bundle.js";
import { unlessDamaged } from "../format/json.js";
import { bundlePath, STATE_DIRECTORY, type ItemKey, type Kind } from "../format/layout.js";
import { PathLog } from "../store/path-log.js";
import { detailsOf, openBundle } from "./bundles.js";
import { workAfterPulse } from "./follow-up.js";
import { jobFor, newestFirst, syncItem, type Job } from "./items.js";
import { visit, workOn, type Progress } from "./pool.js";
import { isoTime, type Run } from "./run.js";
import { Scan } from "./scan.js";

const INTERVAL_MS = 7 * 24 * 3_600_000;
/** Thirteen weekly passes make a quarter. */
const PASSES_PER_ROUND = 13;
export const RECONCILED_LOG = `${STATE_DIRECTORY}/reconciled`;

export function isReconciliationDue({ manifest, connection }: Run): boolean {
  const { cursor, last_reconciliation_at: last } = manifest;
  if (last === null) return cursor.next_safe !== null;
  const now = connection.usage().now;
  // A cursor in the future came from a wrong clock, and has hidden changes.
  return now - Date.parse(last) >= INTERVAL_MS || Date.parse(cursor.next_safe ?? last) > now + 60_000;
}

async function resetLog(run: Run, content: Buffer | undefined): Promise<void> {
  await (content ? run.store.put(RECONCILED_LOG, content) : run.store.remove(RECONCILED_LOG));
  run.reconciled = new PathLog(run.store.dir, RECONCILED_LOG);
}

/** From here on, every bundle that is fetched counts as reconciled. A pass that is under way goes on. */
export async function beginReconciliation(run: Run): Promise<void> {
  if (run.manifest.reconciliation_in_progress && run.reconciled.exists) return;
  await resetLog(run, Buffer.alloc(0));
  run.manifest.reconciliation_in_progress = true;
  run.manifest.weekly_files_at = undefined;
  run.open.load();
}

/** When most open items of a kind vanish at once, the likelier cause is a login that could not see them. */
export async function noteVanished(run: Run, vanished: readonly ItemKey[]): Promise<void> {
  const count = (keys: readonly ItemKey[], kind: Kind): number =>
    keys.filter((key) => key.kind === kind).length;
  const open = run.open.all();
  const kinds = run.layout.kinds.filter((kind) => count(vanished, kind) > count(open, kind) / 2);
  const total = vanished.filter(({ kind }) => kinds.includes(kind)).length;
  if (total < 2) return;
  run.manifest.vanished_at = isoTime(run.connection.usage().now);
  await run.saveManifest();
  run.warn(
    `${vanished.length} of ${open.length} open items vanished at once. Check what the login may see. Their files are kept, and the next runs will look for them again.`,
  );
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
  await noteVanished(
    run,
    doubtful.filter((key) => !scan.items.has(bundlePath(key)) && !run.disabled.includes(key.kind)),
  );
  return [...doubtful, ...newestFirst(jobs)];
}

function hasGaps(meta: SyncMeta | undefined): boolean {
  return Object.values(meta?.incomplete ?? {}).includes("unavailable");
}

/** Whether it is this item's turn among those that each pass fetches whatever the pulse says. */
function isInShare({ manifest }: Run, { number }: ItemKey): boolean {
  return number % PASSES_PER_ROUND === (manifest.reconciliations ?? 0) % PASSES_PER_ROUND;
}

/** Whether the pulse's word that an item is unchanged can stand in for fetching it. */
function canSkip(run: Run, item: Listed): boolean {
  const meta = readMeta(run.store.dir, item);
  if (run.full || isInShare(run, item) || meta?.unsettled || hasGaps(meta)) return false;
  return isCurrent(run, item) && unreadableFiles(run.store.dir, item).length === 0;
}

/** Whether a bundle outside the index lacks a file, awaits its checks, or never saw its item close. */
function hasLooseEnds(run: Run, key: ItemKey): boolean {
  const { meta, read } = openBundle(run, key);
  if (meta?.watch || hasGaps(meta)) return true;
  if (meta?.files === undefined && key.kind.parts.some(({ added }) => added) && isInShare(run, key))
    return true;
  return unlessDamaged(() => run.forge.describe(key.kind, read(key.kind.files[0])))?.open ?? false;
}

async function planRepairs(run: Run, fetched: readonly Job[]): Promise<Job[]> {
  const { dir } = run.store;
  const fresh = new Set(fetched.map(bundlePath));
  const jobs: Job[] = [];
  await visit(run, listBundles(dir, run.layout), (key) => {
    const path = bundlePath(key);
    const meta = readMeta(dir, key);
    if (fresh.has(path) || run.disabled.includes(key.kind) || meta?.gone) return;
    if (!meta && run.manifest.unfinished_bundles !== undefined && !run.open.has(key)) return;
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
  const scan = new Scan(run, "reconciliation", manifest.last_reconciliation_at, () =>
    connection.list("open"),
  );
  await scan.read();
  await scan.save();

  const progress: Progress = { phase: "reconciliation", done: 0, total: 0 };
  const refetch = (job: Job): Promise<void> => syncItem(run, job, "thorough");
  const jobs = await planOpen(run, scan);
  await workAfterPulse(run, progress, jobs, async (job, verdict) => {
    if (verdict !== "same" || !job.listed || !canSkip(run, job.listed)) return refetch(job);
    run.open.put(job.listed, "current");
    await run.reconciled.add(bundlePath(job));
  });
  await workOn(run, progress, await planRepairs(run, jobs), refetch);

  await run.open.publish();
  await scan.discard();
  manifest.reconciliation_in_progress = false;
  manifest.last_reconciliation_at = isoTime(connection.usage().now);
  manifest.reconciliations = (manifest.reconciliations ?? 0) + 1;
  if (!manifest.backfill_in_progress) {
    // Only a new listing shows the closed items whose bundles are lost or behind.
    manifest.backfilled_before = [
      ...new Set([...(manifest.backfilled_before ?? []), ...(manifest.backfilled ?? [])]),
    ];
    manifest.backfilled = undefined;
    manifest.backfill_in_progress = connection.list("backfill").length > 0;
  }
  await run.saveManifest();
  await resetLog(run, undefined);
}
