import type { EarlyFile, Listing, Page } from "../forge.js";
import { bundlePath, type ItemKey } from "../format/layout.js";
import { planBackfill } from "../plan/update.js";
import { planRechecks } from "../plan/watches.js";
import { readBundleStates } from "./bundle-states.js";
import { mergeEarlyFiles, openBundle } from "./bundles.js";
import { Checkpoint } from "./checkpoint.js";
import type { Context } from "./context.js";
import type { Executor } from "./executor.js";
import { noteGap } from "./top-level.js";
import { walk } from "./walk.js";

/** By listing: the page to go on from, or null once all are read. */
type Saved = Record<string, { next?: string | null } | undefined>;

export function pendingListings({ connection, manifest }: Context): Listing[] {
  const { backfilled = [] } = manifest.current;
  return connection.list("backfill").filter(({ name }) => !backfilled.includes(name));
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
  const { manifest, open } = context;
  const { failures, settled } = executor.fetcher;
  const checkpoint = new Checkpoint<Saved>(context, "backfill");
  const saved = checkpoint.read((state) => state) ?? {};

  async function savePage({ items = [], early = [], hints = [] }: Page): Promise<void> {
    const failedBefore = failures.size;
    await saveEarlyFiles(context, executor, early);
    await executor.fetch(planBackfill(items, await readBundleStates(context, items), (key) => open.has(key)));
    const rechecks = planRechecks(hints, [], [], context.forge.normaliser.layout.kinds, 0);
    await executor.recheck(rechecks.filter((key) => !open.has(key) && !settled.has(bundlePath(key))));
    // The checkpoint is about to move past an item that failed, so the manifest must owe it first.
    if (failures.size > failedBefore) await manifest.save();
  }

  /** Says whether it got to the end. */
  async function follow(listing: Listing): Promise<boolean> {
    const state = (saved[listing.name] ??= {});
    try {
      for await (const page of state.next === null ? [] : walk(context, listing, state.next)) {
        await savePage(page);
        state.next = page.next ?? null;
        await checkpoint.write(saved);
      }
      return true;
    } catch (error) {
      if (!listing.optional) throw error;
      noteGap(context, listing.name, error);
      return false;
    }
  }

  const unfinished: Saved = {};
  for (const listing of pendingListings(context)) {
    const { name, early = [] } = listing;
    if (early.length > 0 && !manifest.current.backfilled_before?.includes(name) && !saved[name]) {
      await manifest.save({ earlyFilesOf: name });
      for (const feed of early) await follow(feed);
    }
    if (!(await follow(listing))) {
      if (saved[name]?.next) unfinished[name] = saved[name];
      continue;
    }
    manifest.note({ backfilled: [...(manifest.outcome.backfilled ?? []), name] });
    // Whatever an early feed could not give has come with the items.
    for (const each of [listing, ...early]) noteGap(context, each.name, undefined);
  }
  await manifest.save({ backfillPending: false });
  // An optional listing that failed goes on from the same page in a later run.
  await (Object.keys(unfinished).length > 0 ? checkpoint.write(unfinished) : checkpoint.remove());
}
