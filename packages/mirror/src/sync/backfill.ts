import type { Listing } from "../forge.js";
import { readMeta } from "../format/bundle.js";
import { bundlePath, parseBundlePath } from "../format/layout.js";
import { detailsOf, predates } from "./bundles.js";
import { Checkpoint } from "./checkpoint.js";
import { jobFor, syncItem, type Job } from "./items.js";
import { workOn, type Progress } from "./pool.js";
import type { Run } from "./run.js";
import { walk } from "./walk.js";

/** By listing: the page to go on from, null once all are read, and the items that failed on the way. */
type Saved = Record<string, { next?: string | null; failed: string[] } | undefined>;

/** Mirrors the closed items page by page, holding no more than one page in memory. */
export async function backfill(run: Run): Promise<void> {
  const { manifest, connection } = run;
  const checkpoint = new Checkpoint<Saved>(run, "backfill");
  const saved = checkpoint.read((state) => state) ?? {};
  const progress: Progress = { phase: "backfill", done: 0, total: 0 };

  /** Gives the paths of the items that failed. */
  async function fetchAll(jobs: Job[]): Promise<string[]> {
    await workOn(run, progress, jobs, (job) => syncItem(run, job, "if-behind"));
    return jobs.map(bundlePath).filter((path) => run.failures.has(path));
  }

  async function follow(listing: Listing): Promise<boolean> {
    const state = (saved[listing.name] ??= { failed: [] });
    const keys = state.failed.flatMap((path) => parseBundlePath(run.forge.layout, path) ?? []);
    state.failed = await fetchAll(keys.map((key) => jobFor(key)));
    for await (const { items = [], next } of state.next === null ? [] : walk(run, listing, state.next)) {
      // What is open, or was closed since the update, belongs to the next update.
      const behind = items.filter((item) => {
        if (item.open || run.open.has(item)) return false;
        const meta = readMeta(run.store.dir, item);
        return !predates(item, meta) && detailsOf(run, item, meta) !== "current";
      });
      state.failed.push(...(await fetchAll(behind.map((item) => jobFor(item, item)))));
      state.next = next ?? null;
      await checkpoint.write(saved);
    }
    return state.failed.length === 0;
  }

  const listings = connection.listClosed().filter(({ name }) => !manifest.backfilled?.includes(name));
  let unfinished = listings.length;
  for (const listing of listings) {
    if (!(await follow(listing))) continue;
    manifest.backfilled = [...(manifest.backfilled ?? []), listing.name];
    unfinished--;
  }
  if (unfinished > 0) return checkpoint.write(saved);
  manifest.backfill_in_progress = false;
  await run.saveManifest();
  await checkpoint.remove();
}
