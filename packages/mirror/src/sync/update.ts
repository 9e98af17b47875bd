import { codeOf } from "../errors.js";
import type { Listed, Overview } from "../forge.js";
import { bundlePath, CHANGED_FILE } from "../format/layout.js";
import { joinRows } from "../format/serialise.js";
import { PAGE_SIZE } from "../paging/offset.js";
import { pendingListings } from "./backfill.js";
import {
  fetchWeeklyFiles,
  pulseReviews,
  retryGaps,
  saveTopLevel,
  takeTurn,
  workAfterPulse,
} from "./follow-up.js";
import { recheckItem, syncItem, type Job } from "./items.js";
import { enterRows, planLeftovers, planRechecks, type Recheck } from "./plan.js";
import { workOn, type Progress } from "./pool.js";
import { beginReconciliation, isReconciliationDue, noteVanished } from "./reconcile.js";
import { isoTime, type Run } from "./run.js";
import { keepNewer, Scan } from "./scan.js";

/** A change can become visible a little after the time it carries. */
const OVERLAP_MS = 5 * 60_000;
/** A window that stays still is read on every run, so it must stay small. */
const MAX_STILL_WINDOW = 99;
/** After this long, items that vanished together are left to the weekly pass. */
const VANISHED_WAIT_MS = 7 * 24 * 3_600_000;

async function start(run: Run): Promise<Overview> {
  const { manifest, connection } = run;
  const overview = await connection.start();
  const { project, files = {}, unsupported, disabled = [] } = overview;
  if (project ?? !manifest.project) {
    const known = manifest.project !== undefined;
    await run.identity.prove(project);
    if (!known) await run.saveManifest();
  }
  await saveTopLevel(run, files);
  manifest.unsupported_resources = unsupported;
  run.disabled = disabled;
  manifest.backfill_in_progress = pendingListings(run).some(({ optional }) => !optional);
  return overview;
}

/** Reads what changed, newest first, and then the pages that earlier runs left. */
async function readChanges(run: Run, delta: Scan, listing: Scan): Promise<void> {
  const cursor = run.manifest.cursor.next_safe;
  const from = delta.startedAt ?? (cursor === null ? listing.startedAt : Date.parse(cursor)) ?? 0;
  const since = isoTime(Math.floor((from - OVERLAP_MS) / 1000) * 1000);
  run.manifest.cursor.used = delta.since ?? since;
  await delta.readNewest(since);
  await delta.readRest();
}

/** Enters what the scans have read so far, and gives the items whose details are behind. */
async function enterScans(run: Run, delta: Scan, listing: Scan): Promise<Map<string, Job>> {
  const [earlier, later] = delta.resumed && !listing.resumed ? [delta, listing] : [listing, delta];
  const rows = new Map<string, Listed>(earlier.items);
  for (const item of later.items.values()) keepNewer(rows, item);
  const jobs = await enterRows(run, rows.values(), listing.startedAt !== undefined);
  if (!listing.finished) return jobs;
  run.open.load();
  // A full listing lacks what was closed, deleted or moved, and only the item itself says which.
  const vanished = run.open.all().filter((key) => {
    const path = bundlePath(key);
    if (listing.items.has(path) || jobs.has(path) || run.disabled.includes(key.kind)) return false;
    const current = delta.items.get(path);
    return !current || Date.parse(current.updatedAt) < (listing.startedAt ?? 0) - 1000;
  });
  await noteVanished(run, vanished);
  for (const key of vanished) run.open.doubt(key);
  return jobs;
}

/** Lists first, and publishes the index before any request is spent on details. */
async function list(run: Run, delta: Scan, listing: Scan, relistOpen: boolean): Promise<Job[]> {
  const { open, manifest } = run;
  const first = manifest.cursor.next_safe === null && !delta.resumed;
  if (manifest.reconciliation_in_progress) open.load();
  // A long first sync spends its runs on details. The rows are listed afresh once it is through.
  const isBusy = manifest.cursor.next_safe === null && open.pending().length > PAGE_SIZE;
  const unsure =
    open.incomplete || manifest.listing_in_progress === true || manifest.vanished_at !== undefined;
  const relist = first || unsure || (relistOpen && !isBusy);
  let jobs;
  try {
    if (relist && !listing.resumed) await listing.read();
    await readChanges(run, delta, listing);
    await listing.readRest();
    if (manifest.reconciliation_in_progress || isReconciliationDue(run)) await beginReconciliation(run);
    jobs = await planLeftovers(run, await enterScans(run, delta, listing));
    if (open.incomplete && !listing.finished) {
      await listing.read();
      jobs = await planLeftovers(run, await enterScans(run, delta, listing));
    }
  } catch (error) {
    await listing.save();
    await delta.save();
    if (listing.startedAt !== undefined) {
      // The next run must learn that the lists are not whole, so this goes before they are published.
      manifest.listing_in_progress = true;
      await run.saveManifest();
    }
    if (!run.signal.aborted) await enterScans(run, delta, listing);
    if (listing.startedAt !== undefined) open.incomplete = false;
    throw error;
  }
  open.incomplete = false;
  await open.publish();
  if (jobs.length > 0 && (first || delta.paged)) await delta.save();
  manifest.listing_in_progress = undefined;
  await listing.discard();
  return jobs;
}

/** Fetches what is behind, and polls. The cursor need not wait for polls, so their quota stop is given back. */
async function fetchChanges(
  run: Run,
  delta: Scan,
  jobs: readonly Job[],
  { weekly = {} }: Overview,
): Promise<Error | undefined> {
  const progress: Progress = { phase: "update", done: 0, total: 0 };
  const recheck = (items: Recheck[]): Promise<void> =>
    workOn(run, progress, items, (item) => recheckItem(run, item, item.hints, item.poll));
  try {
    await workAfterPulse(run, progress, jobs, (job) => syncItem(run, job, "if-behind"));
    const rechecks = planRechecks(run, [...delta.hints.values()]);
    await recheck(rechecks.filter(({ hints }) => hints.length > 0));
    const followUp = async (): Promise<void> => {
      await recheck(rechecks.filter(({ hints }) => hints.length === 0));
      await retryGaps(run, progress);
      if (!run.manifest.reconciliation_in_progress) await pulseReviews(run, progress);
      await fetchWeeklyFiles(run, weekly);
    };
    return await followUp().then(
      () => undefined,
      (error: unknown) => {
        if (codeOf(error) === "ERR_RATE_LIMITED") return error as Error;
        throw error;
      },
    );
  } finally {
    // Left in the checkpoint, they would be asked for in every run, which can take its whole quota.
    for (const path of run.retired) delta.items.delete(path);
  }
}

/** The cheap step of a sync: everything that changed since the cursor. It moves the cursor, also past items that fail. */
export async function update(run: Run): Promise<Error | undefined> {
  const { manifest, connection } = run;
  const overview = await start(run);
  const { relistOpen = false } = overview;
  const cursor = manifest.cursor.next_safe;
  const listing = new Scan(run, "bootstrap", cursor, () => connection.list("open"), relistOpen);
  const delta = new Scan(run, "delta", cursor, (since) => connection.list({ since }));
  const jobs = await list(run, delta, listing, relistOpen);

  const quotaStop = await fetchChanges(run, delta, jobs, overview).catch(async (error: unknown) => {
    await delta.save();
    throw error;
  });
  const reached = delta.startedAt ?? 0;
  if (cursor === null) manifest.last_reconciliation_at ??= isoTime(reached);

  await run.open.publish();
  const changed = [...delta.items.values()].filter(({ kind }) => kind.openList !== undefined);
  await run.store.put(CHANGED_FILE, joinRows(changed.map(({ bytes }) => bytes)));
  manifest.counts.changed_reviews = changed.filter(({ kind }) => kind.isReview).length;
  manifest.counts.changed_issues = changed.length - manifest.counts.changed_reviews;

  const small = !delta.paged && Math.max(delta.items.size, delta.hints.size) <= MAX_STILL_WINDOW;
  const idle = jobs.length === 0 && run.changed.size === 0;
  // The same query as last time can be answered with a free 304.
  const still = !relistOpen && idle && small;
  // A login that sees nothing sees no changes either, so the cursor waits for the items to come back.
  if (reached - Date.parse(manifest.vanished_at ?? "") > VANISHED_WAIT_MS) manifest.vanished_at = undefined;
  const stays =
    cursor !== null && Date.parse(cursor) <= reached && (still || manifest.vanished_at !== undefined);
  if (!stays) manifest.cursor.next_safe = isoTime(reached);
  manifest.feeds = Object.keys(delta.lagging).length > 0 ? delta.lagging : undefined;
  manifest.backfill_in_progress = pendingListings(run).some(
    ({ name, intervalMs }) => !intervalMs || takeTurn(run, name, intervalMs),
  );
  await run.complete();
  await delta.discard();
  return quotaStop;
}
