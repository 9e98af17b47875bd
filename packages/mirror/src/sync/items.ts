import { existsSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../errors.js";
import type { Fetched, Hint, Listed, Stored } from "../forge.js";
import type { GoneReason } from "../format/bundle.js";
import { bundlePath, type ItemKey } from "../format/layout.js";
import { detailsOf, openBundle, predates, saveBundle } from "./bundles.js";
import { isoTime, type Run } from "./run.js";
import { lasting } from "./watches.js";

/** An item to bring up to date, with its row if one is at hand. */
export interface Job extends ItemKey {
  listed?: Listed;
}

export function jobFor({ kind, number }: ItemKey, listed?: Listed): Job {
  return { kind, number, listed };
}

export function newestFirst(jobs: Iterable<Job>): Job[] {
  const timed = [...jobs].map((job) => ({ job, time: job.listed ? Date.parse(job.listed.updatedAt) : 0 }));
  return timed.sort((a, b) => b.time - a.time).map(({ job }) => job);
}

/** The item leaves the index. Its files stay. */
async function retire(run: Run, stored: Stored, reason: GoneReason | "disabled"): Promise<void> {
  if (reason !== "disabled" && existsSync(join(run.store.dir, bundlePath(stored)))) {
    const at = isoTime(run.connection.now());
    const gone = stored.meta?.gone ?? { reason, at };
    await saveBundle(run, stored, {}, { updated_at: at, ...stored.meta, watch: undefined, gone });
  }
  run.watches.saw(stored, undefined, 0);
  run.open.remove(stored);
  run.retired.add(bundlePath(stored));
}

async function locate(run: Run, stored: Stored): Promise<Listed | undefined> {
  if (run.disabled.includes(stored.kind)) {
    await retire(run, stored, "disabled");
    return undefined;
  }
  const found = await run.connection.locate(stored);
  if (typeof found === "object" && found.kind === stored.kind) return found;
  // In a project that has taken the name, every item would seem deleted.
  await run.identity.reprove();
  if (found === "disabled") run.disabled = [...run.disabled, stored.kind];
  await retire(run, stored, typeof found === "object" ? "transferred" : found);
  return undefined;
}

async function fetchBundle(run: Run, item: Listed, stored: Stored, thorough: boolean): Promise<void> {
  if ((stored.meta?.id ?? item.id) !== item.id) await run.identity.reprove();
  let fetched: Fetched;
  try {
    fetched = await run.connection.fetch(item, stored, thorough);
  } catch (error) {
    if (codeOf(error) === "ERR_ITEM_MISSING" && !(await locate(run, stored))) return;
    throw error;
  }
  const now = run.connection.now();
  const watch = lasting(fetched.watch, item.open, now);
  await saveBundle(run, stored, fetched.files, {
    updated_at: item.updatedAt,
    id: item.id,
    revision: item.revision,
    unsettled: fetched.since - Date.parse(item.updatedAt) < run.forge.settleMs ? true : undefined,
    diff: fetched.diff,
    watch,
    incomplete: fetched.incomplete,
  });
  run.watches.saw(item, watch, now);
  run.open.put(item, "current");
}

/** Brings one item's bundle and index row up to date. "thorough" also retries what was unavailable. */
export async function syncItem(run: Run, job: Job, when: "if-behind" | "always" | "thorough"): Promise<void> {
  await run.identity.prove();
  const stored = openBundle(run, job);
  const item = job.listed && !predates(job.listed, stored.meta) ? job.listed : await locate(run, stored);
  if (item) {
    if (when === "if-behind" && !stored.meta?.unsettled && detailsOf(run, item, stored.meta) === "current") {
      run.open.put(item, "current");
      return;
    }
    await fetchBundle(run, item, stored, when === "thorough" || run.manifest.reconciliation_in_progress);
  }
  await run.reconciled.add(bundlePath(job));
}

/** Looks for changes that moved no `updated_at`, in a bundle that is otherwise current. */
export async function recheckItem(
  run: Run,
  key: ItemKey,
  hints: readonly Hint[],
  poll: boolean,
): Promise<void> {
  const stored = openBundle(run, key);
  if (!stored.meta || stored.meta.gone) return;
  const patch = await run.connection.recheck(stored, hints, poll).catch((error: unknown) => {
    if (codeOf(error) === "ERR_ITEM_MISSING") return "stale" as const;
    throw error;
  });
  if (patch === "stale") return syncItem(run, jobFor(key, run.open.listed(key)), "always");
  if (!patch) return;
  const now = run.connection.now();
  const watch = poll ? lasting(patch.watch, run.open.has(key), now) : stored.meta.watch;
  const { incomplete, ...rest } = stored.meta;
  await saveBundle(run, stored, patch.files, { ...rest, watch, incomplete });
  if (poll) run.watches.saw(key, watch, now);
}
