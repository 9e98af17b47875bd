import { bundlePath, listBundles, type ItemKey } from "@x/format";
import type { EarlyFile, Listing, Page } from "../forge.js";
import { endsRun } from "../parts.js";
import { planLooks } from "../plan/reconciliation.js";
import { planBackfill } from "../plan/update.js";
import { DAILY_MS } from "../time.js";
import { readBundleStates } from "./bundle-states.js";
import { mergeEarlyFiles, openBundle } from "./bundles.js";
import { Checkpoint } from "./checkpoint.js";
import type { Context } from "./context.js";
import type { Executor } from "./executor.js";
import { noteGap } from "./top-level.js";
import { RollCall } from "./roll-call.js";
import { rowGapOf, walk } from "./walk.js";

/** By listing: the page to go on from, or null once all are read. */
type Saved = Record<string, { next?: string | null } | undefined>;

/** The listings that are not read to their end, and once a day those that could not show some item. */
export function pendingListings(context: Context): Listing[] {
  const { backfilled = [], gaps = {} } = context.manifest.current;
  const isRetryDue = (gap: string): boolean => gap in gaps && !context.due.isWaiting("listing", gap);
  return context.connection
    .list("backfill")
    .filter((listing) => !backfilled.includes(listing.name) || isRetryDue(rowGapOf(listing)));
}

/** Writes what repository-wide feeds show of the closed items that have no finished bundle yet. */
function saveEarlyFiles(
  { store, open }: Context,
  executor: Executor,
  early: readonly EarlyFile[],
): Promise<void> {
  const byItem = new Map<string, ItemKey & { files: EarlyFile[] }>();
  for (const file of early.filter((key) => !open.has(key))) {
    const item = byItem.get(bundlePath(file)) ?? { kind: file.kind, number: file.number, files: [] };
    byItem.set(bundlePath(file), item);
    item.files.push(file);
  }
  return executor.workOn([...byItem.values()], async (item) => {
    const stored = openBundle(store.dir, item);
    if (!stored.meta) await executor.fetcher.save(stored, mergeEarlyFiles(stored, item.files), undefined);
  });
}

/** Mirrors the closed items page by page, holding no more than one page in memory. */
export async function backfill(context: Context, executor: Executor): Promise<void> {
  const { manifest, open, store, forge } = context;
  const { failures, settled } = executor.fetcher;
  const checkpoint = new Checkpoint<Saved>(context, "backfill");
  const saved = checkpoint.read((state) => state) ?? {};
  const closedCount = listBundles(store.dir, forge.normaliser.layout).length - open.all().length;

  async function savePage({ items = [], early = [], lookAgain = [] }: Page): Promise<void> {
    const failedBefore = failures.size;
    await saveEarlyFiles(context, executor, early);
    await executor.fetch(planBackfill(items, await readBundleStates(context, items), (key) => open.has(key)));
    const unfetched = lookAgain.filter((key) => !open.has(key) && !settled.has(bundlePath(key)));
    if (unfetched.length > 0) await executor.recheck(planLooks(unfetched, manifest.current, closedCount));
    // The checkpoint is about to move past an item that failed, so the manifest must owe it first.
    if (failures.size > failedBefore) await manifest.save();
  }

  /** Says whether it got to the end. */
  async function follow(listing: Listing): Promise<boolean> {
    const state = (saved[listing.name] ??= {});
    const rollCall = listing.kinds && new RollCall(context, listing);
    if (state.next === undefined) await rollCall?.begin();
    try {
      for await (const page of state.next === null ? [] : walk(context, listing, state.next)) {
        await savePage(page);
        await rollCall?.note(page.items ?? []);
        state.next = page.next ?? null;
        await checkpoint.write(saved);
      }
    } catch (error) {
      if (context.signal.aborted || endsRun(error)) throw error;
      // An outage of the whole server is a failure, and no gap.
      if (!listing.optional) await context.identity.verifyAgain();
      noteGap(context, listing.name, error);
      return false;
    }
    await rollCall?.finish(executor);
    return true;
  }

  const unfinished: Saved = {};
  let backfillPending = false;
  for (const listing of pendingListings(context)) {
    const { name, early = [] } = listing;
    const { backfilled = [], backfilled_before: backfilledBefore = [] } = manifest.current;
    if (early.length > 0 && ![...backfilled, ...backfilledBefore].includes(name) && !saved[name]) {
      await manifest.save({ earlyFilesOf: name });
      for (const feed of early) await follow(feed);
    }
    if (!(await follow(listing))) {
      // This entry also keeps the next run from reading the early feeds again.
      unfinished[name] = saved[name];
      backfillPending ||= !listing.optional;
      continue;
    }
    manifest.note({ backfilled: [...(manifest.outcome.backfilled ?? []), name] });
    if (manifest.current.gaps?.[rowGapOf(listing)]) context.due.note("listing", rowGapOf(listing), DAILY_MS);
    // Whatever an early feed could not give has come with the items.
    for (const each of [listing, ...early]) noteGap(context, each.name, undefined);
  }
  await manifest.save({ backfillPending });
  // A listing that failed goes on from the same page in a later run.
  await (Object.keys(unfinished).length > 0 ? checkpoint.write(unfinished) : checkpoint.remove());
}
