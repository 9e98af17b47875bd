import { codeOf } from "../errors.js";
import type { Listed } from "../forge.js";
import { bundlePath, CHANGED_FILE } from "../format/layout.js";
import { joinRows } from "../format/serialise.js";
import { recheckItem, syncItem, type Job } from "./items.js";
import { enterRows, planLeftovers, planRechecks, type Recheck } from "./plan.js";
import { workOn, type Progress } from "./pool.js";
import { beginReconciliation, isReconciliationDue } from "./reconcile.js";
import { isoTime, type Run } from "./run.js";
import { keepNewer, Scan } from "./scan.js";

/** A change can become visible a little after the time it carries. */
const OVERLAP_MS = 5 * 60_000;
/** A window that stays still is read on every run, so it must stay small. */
const MAX_STILL_WINDOW = 99;

async function start(run: Run): Promise<void> {
  const { manifest, connection } = run;
  const { project, files = {}, unsupported, disabled = [] } = await connection.start();
  if (project ?? !manifest.project) {
    const known = manifest.project !== undefined;
    await run.identity.prove(project);
    if (!known) await run.saveManifest();
  }
  for (const [name, value] of Object.entries(files)) await run.store.put(name, value);
  manifest.unsupported_resources = unsupported;
  run.disabled = disabled;
  const backfilled = manifest.backfilled ?? [];
  manifest.backfill_in_progress =
    run.forge.closed && connection.listClosed().some(({ name }) => !backfilled.includes(name));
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
  for (const key of run.open.all()) {
    // A full listing lacks what was closed, deleted or moved, and only the item itself says which.
    const vanished = !listing.items.has(bundlePath(key)) && !jobs.has(bundlePath(key));
    const current = delta.items.get(bundlePath(key));
    if (!vanished || run.disabled.includes(key.kind)) continue;
    if (current && Date.parse(current.updatedAt) >= (listing.startedAt ?? 0) - 1000) continue;
    run.open.doubt(key);
  }
  return jobs;
}

/** Lists first, and publishes the index before any request is spent on details. */
async function list(run: Run, delta: Scan, listing: Scan): Promise<Job[]> {
  const { open, manifest } = run;
  const first = manifest.cursor.next_safe === null && !delta.resumed;
  if (manifest.reconciliation_in_progress) open.load();
  const relist = first || run.forge.relistsOpen || open.incomplete || manifest.listing_in_progress === true;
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
async function fetchChanges(run: Run, delta: Scan, jobs: readonly Job[]): Promise<Error | undefined> {
  const progress: Progress = { phase: "update", done: 0, total: 0 };
  const recheck = (items: Recheck[]): Promise<void> =>
    workOn(run, progress, items, (item) => recheckItem(run, item, item.hints, item.poll));
  try {
    await workOn(run, progress, jobs, (job) => syncItem(run, job, "if-behind"));
    const rechecks = planRechecks(run, [...delta.hints.values()]);
    await recheck(rechecks.filter(({ hints }) => hints.length > 0));
    return await recheck(rechecks.filter(({ hints }) => hints.length === 0)).then(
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

/** The cheap step of a sync: everything that changed since the cursor. It moves the cursor if all of it succeeds. */
export async function update(run: Run): Promise<void> {
  const { manifest, connection, forge } = run;
  await start(run);
  const cursor = manifest.cursor.next_safe;
  // A forge relists for what only a fresh row shows, so it has no use for saved ones.
  const listing = new Scan(run, "bootstrap", forge.relistsOpen ? undefined : cursor, () =>
    connection.listOpen(),
  );
  const delta = new Scan(run, "delta", cursor, (since) => connection.listChanged(since));
  const jobs = await list(run, delta, listing);

  const quotaStop = await fetchChanges(run, delta, jobs).catch(async (error: unknown) => {
    await delta.save();
    throw error;
  });
  const reached = delta.startedAt ?? 0;
  if (cursor === null) manifest.last_reconciliation_at ??= isoTime(reached);
  if (run.failures.size > 0) return delta.save();

  await run.open.publish();
  const changed = [...delta.items.values()];
  await run.store.put(CHANGED_FILE, joinRows(changed.map(({ bytes }) => bytes)));
  manifest.counts.changed_reviews = changed.filter(({ kind }) => kind.isReview).length;
  manifest.counts.changed_issues = changed.length - manifest.counts.changed_reviews;

  const small = !delta.paged && Math.max(delta.items.size, delta.hints.size) <= MAX_STILL_WINDOW;
  const idle = jobs.length === 0 && run.changed.size === 0;
  // The same query as last time can be answered with a free 304.
  const still = cursor !== null && Date.parse(cursor) <= reached && !forge.relistsOpen && idle && small;
  if (!still) manifest.cursor.next_safe = isoTime(reached);
  await run.complete();
  await delta.discard();
  if (quotaStop) throw quotaStop;
}
