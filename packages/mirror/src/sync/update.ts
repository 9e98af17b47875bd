// The cheap step of a sync: list what changed since the cursor, plan, fetch, and move the cursor.
import { CHANGED_FILE, codeOf, joinRows, listBundles, parseBundlePath, type ItemKey } from "@x/format";
import type { Listed, Overview } from "../forge.js";
import { PAGE_SIZE } from "../paging/page-size.js";
import type { Reason } from "../plan/due.js";
import { byPath, type Job } from "../plan/job.js";
import { planUpdate } from "../plan/update.js";
import { isoTime } from "../time.js";
import { pendingListings } from "./backfill.js";
import { readBundleStates } from "./bundle-states.js";
import type { Context } from "./context.js";
import type { Executor } from "./executor.js";
import { followHints, pollWatched, pulseReviews, retryGaps } from "./follow-up.js";
import { countsOtherwise, noteSurplus } from "./open-count.js";
import { beginReconciliation } from "./reconcile.js";
import { keepNewer, Scan } from "./scan.js";
import { saveTopLevel } from "./top-level.js";
import { isBackOn, turnedOffIn } from "./turned-off.js";
import { rowGapOf } from "./walk.js";
import { fetchWeeklyFiles } from "./weekly-files.js";

/** A change can become visible a little after the time it carries. */
const OVERLAP_MS = 5 * 60_000;

interface Scans {
  /** All open items, if this run lists them. */
  listing: Scan;
  /** What changed since the cursor. */
  delta: Scan;
}

async function start(context: Context): Promise<Overview> {
  const { manifest, connection, identity } = context;
  const overview = await connection.start();
  if (overview.project ?? !manifest.before.project) await identity.verify(overview.project);
  if (!manifest.before.project) await manifest.save();
  await saveTopLevel(context, overview.files ?? {});
  const backfillPending = pendingListings(context).some(({ optional }) => !optional);
  manifest.note({ unsupported: overview.unsupported, backfillPending });
  return overview;
}

function mustListOpen(
  { manifest, open, connection, forge, due }: Context,
  { delta }: Scans,
  relistOpen: boolean,
): boolean {
  const isFirst = manifest.before.cursor.next_safe === null;
  if ((isFirst && !delta.resumed) || open.incomplete || due.plan().due("open items").length > 0) return true;
  if (isBackOn(turnedOffIn(manifest.before, forge.normaliser.layout.kinds), manifest.outcome.project))
    return true;
  // The cursor has passed the items that a listing could not show, so only that listing finds them again.
  const { gaps = {} } = manifest.before;
  if (connection.list("open").some((listing) => listing.name in gaps || rowGapOf(listing) in gaps))
    return true;
  // A first sync that takes many runs spends them on details, and lists the rows afresh only when it is through.
  return relistOpen && !(isFirst && open.pending().length > PAGE_SIZE);
}

function isPassDue({ due }: Context): boolean {
  return due.plan().due("weekly pass").length > 0;
}

/** Reads the open items if need be, then what changed, and then the pages that earlier runs left. */
async function readRows(context: Context, scans: Scans, relistOpen: boolean): Promise<void> {
  const { listing, delta } = scans;
  if (mustListOpen(context, scans, relistOpen)) {
    await listing.read();
    // A listing that was begun in an earlier run may be older than the doubt.
    if (!listing.resumed) context.due.remove("open items");
  }
  const cursor = context.manifest.before.cursor.next_safe;
  const from = delta.startedAt ?? (cursor === null ? listing.startedAt : Date.parse(cursor)) ?? 0;
  const since = isoTime(Math.floor((from - OVERLAP_MS) / 1000) * 1000);
  context.manifest.note({ since: delta.since ?? since });
  const { before, outcome } = context.manifest;
  const beginsPass =
    !before.reconciliation_in_progress &&
    !delta.resumed &&
    (outcome.reconciliationBegun ?? isPassDue(context));
  await delta.readNewest(since, beginsPass ? before.last_reconciliation_at?.replace(/\.\d+/, "") : undefined);
  await delta.readRest();
  await listing.readRest();
}

/** Plans from what the scans have read so far, enters that in the index, and gives what is to be fetched. */
async function plan(context: Context, executor: Executor, { listing, delta }: Scans): Promise<Job[]> {
  const { open, store } = context;
  const { layout } = context.forge.normaliser;
  const manifest = context.manifest.current;
  const [earlier, later] = delta.resumed && !listing.resumed ? [delta, listing] : [listing, delta];
  const rows = new Map<string, Listed>(earlier.items);
  for (const item of later.items.values()) keepNewer(rows, item);
  const { startedAt, finished, unreadKinds, items: paths } = listing;
  const wholeKinds = layout.kinds.filter((kind) => finished && !unreadKinds.includes(kind));
  if (startedAt !== undefined) open.load();
  const pending = byPath(open.pending());
  const bundles = await readBundleStates(context, listBundles(store.dir, layout), {
    needsMarker: (path) => rows.has(path) || pending.has(path),
  });
  const dueItems = (reason: Reason): ItemKey[] =>
    context.due
      .plan()
      .due(reason)
      .flatMap(({ subject }) => parseBundlePath(layout, subject) ?? []);
  const facts = {
    rows,
    listing: startedAt === undefined ? undefined : { paths, startedAt, wholeKinds },
    bundles,
    owed: dueItems("owed"),
    unsettled: dueItems("unsettled"),
    disabled: executor.fetcher.disabled,
    backfilling: manifest.backfill_in_progress === true || manifest.unfinished_bundles !== undefined,
  };
  let planned = planUpdate({ ...facts, open: byPath(open.all()) });
  // The open lists are large, so only those of the kinds that the plan touches are loaded, and it is made again.
  const touched = [...planned.jobs, ...planned.index.map(({ item }) => item)];
  if (open.load(touched.map(({ kind }) => kind))) {
    for (const [path, state] of await readBundleStates(context, open.pending())) bundles.set(path, state);
    planned = planUpdate({ ...facts, open: byPath(open.all()) });
  }
  await executor.updateIndex(planned);
  return planned.jobs;
}

/** Lists and plans, and writes the index before any request is spent on details. */
async function listAndPlan(
  context: Context,
  executor: Executor,
  scans: Scans,
  { relistOpen = false, openCount }: Overview,
): Promise<Job[]> {
  const { open, manifest } = context;
  const { listing, delta } = scans;
  let jobs;
  try {
    if (manifest.current.reconciliation_in_progress) open.load();
    await readRows(context, scans, relistOpen);
    if (manifest.current.reconciliation_in_progress || isPassDue(context)) await beginReconciliation(context);
    jobs = await plan(context, executor, scans);
    // Loading an open list may have shown it to be damaged. Neither a deletion nor its undoing shows in a list of changes.
    if (!listing.finished && (open.incomplete || countsOtherwise(context, openCount))) {
      await listing.read();
      jobs = await plan(context, executor, scans);
    }
  } catch (error) {
    await listing.save();
    await delta.save();
    // The next run must learn that the lists are not whole, so this goes before they are written.
    if (listing.startedAt !== undefined) await manifest.save({ listingUnfinished: true });
    if (!context.signal.aborted) await plan(context, executor, scans);
    if (listing.startedAt !== undefined) open.incomplete = false;
    throw error;
  }
  open.incomplete = false;
  await open.save();
  if (jobs.length > 0 && (manifest.before.cursor.next_safe === null || delta.paged)) await delta.save();
  manifest.note({ listingUnfinished: false });
  await listing.discard();
  return jobs;
}

/** The cursor waits for the jobs and the hints alone. A quota that runs out after them is given back, not thrown. */
async function execute(
  context: Context,
  executor: Executor,
  jobs: readonly Job[],
  delta: Scan,
  overview: Overview,
): Promise<Error | undefined> {
  let isCaughtUp = false;
  try {
    await executor.fetch(jobs);
    const hinted = await followHints(context, executor, [...delta.hints.values()]);
    isCaughtUp = true;
    // The pulse goes first, since it spares the polls of the reviews that it covers.
    await pulseReviews(context, executor);
    await pollWatched(context, executor, hinted);
    await retryGaps(context, executor);
    await fetchWeeklyFiles(context, overview);
    return undefined;
  } catch (error) {
    if (isCaughtUp && codeOf(error) === "ERR_RATE_LIMITED") return error as Error;
    // Deleted items leave the checkpoint, or every run would ask for them again and could spend its quota so.
    for (const path of executor.fetcher.gone) delta.items.delete(path);
    await delta.save();
    throw error;
  }
}

/** Gives the error of a quota that ran out after the mirror had caught up. `localNow` reads the local clock. */
export async function update(
  context: Context,
  executor: Executor,
  localNow: () => number,
): Promise<Error | undefined> {
  const { manifest, connection, open, store } = context;
  const { failures, gone, disabled, changed: changedBundles } = executor.fetcher;
  const overview = await start(context);
  const { relistOpen = false } = overview;
  disabled.push(...(overview.disabled ?? []));

  const cursor = manifest.before.cursor.next_safe;
  const listing = new Scan(context, "bootstrap", cursor, () => connection.list("open"), relistOpen);
  const delta = new Scan(context, "delta", cursor, (since) => connection.list({ since }));
  const jobs = await listAndPlan(context, executor, { listing, delta }, overview);
  const quotaStop = await execute(context, executor, jobs, delta, overview);
  if (listing.finished) noteSurplus(context, overview.openCount);

  await open.save();
  manifest.note({ listedOpen: listing.finished });
  const changed = [...delta.items].flatMap(([path, item]) =>
    item.kind.openList && !gone.has(path) ? item : [],
  );
  await store.put(CHANGED_FILE, joinRows(changed.map(({ bytes }) => bytes)));
  // While the cursor stays, every run reads the same changes again, so they must fit in less than a page.
  const isSmall = !delta.paged && Math.max(delta.items.size, delta.hints.size) < PAGE_SIZE;
  const isIdle = jobs.length === 0 && changedBundles.size === 0;
  manifest.note({
    caughtUp: {
      reached: delta.startedAt ?? 0,
      keepsCursor: !relistOpen && isSmall && isIdle,
      changed,
      laggingFeeds: delta.lagging,
      completedAt: failures.size === 0 ? localNow() : undefined,
    },
    backfillPending: pendingListings(context).some(
      ({ name, intervalMs }) => !intervalMs || context.due.claim("listing", name, intervalMs),
    ),
  });
  // An idle run has no progress to lose, so the manifest that ends the attempt is enough.
  if (!isIdle) await manifest.save();
  await delta.discard();
  return quotaStop;
}
