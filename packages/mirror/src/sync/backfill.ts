import type { EarlyFile, Listing, Page } from "../forge.js";
import { readMeta } from "../format/bundle.js";
import { bundlePath, type ItemKey } from "../format/layout.js";
import { detailsOf, predates, saveEarlyFiles } from "./bundles.js";
import { Checkpoint } from "./checkpoint.js";
import { noteGap, workAfterPulse } from "./follow-up.js";
import { jobFor, syncItem } from "./items.js";
import { isIndexed } from "./open-items.js";
import { workOn, type Progress } from "./pool.js";
import type { Run } from "./run.js";
import { walk } from "./walk.js";

/** By listing: the page to go on from, or null once all are read. */
type Saved = Record<string, { next?: string | null } | undefined>;

export function pendingListings({ connection, manifest }: Run): Listing[] {
  return connection.list("backfill").filter(({ name }) => !manifest.backfilled?.includes(name));
}

async function fetchPage(run: Run, progress: Progress, { items = [] }: Page): Promise<void> {
  // What is open, or was closed since the update, belongs to the next update.
  const behind = items.filter((item) => {
    if (isIndexed(item) || run.open.has(item)) return false;
    const meta = readMeta(run.store.dir, item);
    return !predates(item, meta) && detailsOf(run, item, meta) !== "current";
  });
  const jobs = behind.map((item) => jobFor(item, item));
  await workAfterPulse(run, progress, jobs, (job) => syncItem(run, job, "if-behind"));
}

async function saveEarlyPage(run: Run, { early = [] }: Page): Promise<void> {
  const byItem = new Map<string, ItemKey & { files: EarlyFile[] }>();
  for (const file of early) {
    const item = byItem.get(bundlePath(file)) ?? { kind: file.kind, number: file.number, files: [] };
    byItem.set(bundlePath(file), item);
    item.files.push(file);
  }
  await workOn(run, undefined, [...byItem.values()], (item) => saveEarlyFiles(run, item, item.files));
}

/** Mirrors the closed items page by page, holding no more than one page in memory. */
export async function backfill(run: Run): Promise<void> {
  const { manifest } = run;
  const checkpoint = new Checkpoint<Saved>(run, "backfill");
  const saved = checkpoint.read((state) => state) ?? {};
  const progress: Progress = { phase: "backfill", done: 0, total: 0 };

  /** Says whether it got to the end. */
  async function follow(listing: Listing, save: (page: Page) => Promise<void>): Promise<boolean> {
    const state = (saved[listing.name] ??= {});
    try {
      for await (const page of state.next === null ? [] : walk(run, listing, state.next)) {
        const failed = run.failures.size;
        await save(page);
        // The checkpoint moves past an item that failed, so the manifest must owe it first.
        if (run.failures.size > failed) await run.saveManifest();
        state.next = page.next ?? null;
        await checkpoint.write(saved);
      }
      noteGap(run, listing.name, undefined);
      return true;
    } catch (error) {
      if (!listing.optional || !(error instanceof Error)) throw error;
      noteGap(run, listing.name, error);
      return false;
    }
  }

  for (const listing of pendingListings(run)) {
    const { name, early = [] } = listing;
    if (early.length > 0 && !manifest.backfilled_before?.includes(name) && saved[name] === undefined) {
      manifest.unfinished_bundles = name;
      await run.saveManifest();
      for (const feed of early) await follow(feed, (page) => saveEarlyPage(run, page));
    }
    if (!(await follow(listing, (page) => fetchPage(run, progress, page)))) continue;
    manifest.backfilled = [...(manifest.backfilled ?? []), name];
    if (manifest.unfinished_bundles === name) manifest.unfinished_bundles = undefined;
    // What the feeds could not give has come with the items.
    for (const feed of early) noteGap(run, feed.name, undefined);
  }
  manifest.backfill_in_progress = false;
  await run.saveManifest();
  await checkpoint.remove();
}
