import { codeOf, MirrorError } from "../errors.js";
import { field } from "../fields.js";
import type { Hint, Listed, Patch, Stored } from "../forge.js";
import { missingFiles, type GoneReason, type SyncMeta, type Watch } from "../format/bundle.js";
import { bundlePath, META_FILE, type ItemKey } from "../format/layout.js";
import { isTransient } from "../parts.js";
import { detailsOf, openBundle, predates, readItem, saveBundle } from "./bundles.js";
import { checkMainFile, isRetryDue, sortParts, type SortedParts } from "./gaps.js";
import { isoTime, type Run } from "./run.js";
import { lasting, mayBeReady } from "./watches.js";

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
  if (reason !== "disabled" && run.store.has(bundlePath(stored))) {
    const at = isoTime(run.connection.usage().now);
    const gone = stored.meta?.gone ?? { reason, at };
    const marker: SyncMeta = { updated_at: at, ...stored.meta, watch: undefined, gone };
    // What a bundle that was never finished lacks can no longer be fetched.
    for (const file of stored.meta ? [] : missingFiles(run.store.dir, stored)) {
      if (file !== META_FILE) marker.incomplete = { ...marker.incomplete, [file]: "unavailable" };
    }
    await saveBundle(run, stored, {}, marker);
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

/** Throws unless the stored bundle is of this item. A list row and an item's own file can have unlike ids. */
async function checkSameItem(run: Run, item: Listed, stored: Stored, main: unknown): Promise<void> {
  const storedId = stored.meta?.id ?? field(stored.read(item.kind.files[0]), "id") ?? item.id;
  if (storedId === item.id || (stored.meta?.id === undefined && storedId === field(main, "id"))) return;
  await run.identity.reprove();
  throw new MirrorError(
    "ERR_OTHER_ITEM",
    `The forge now has another item under this number, so the stored one was left as it is. To mirror the new one, move ${bundlePath(item)} out of the mirror.`,
  );
}

/** Sorts the answers, and makes sure that a failure is the part's own and not an outage of the server. */
async function acceptParts(run: Run, stored: Stored, patch: Patch): Promise<SortedParts> {
  const parts = sortParts(stored, patch, run.connection.usage().now);
  checkMainFile(stored, parts.files);
  if ([...parts.failures.values()].some(isTransient)) await run.identity.reprove();
  for (const [file, error] of parts.failures) {
    if (stored.meta?.incomplete?.[file] === "unavailable") continue;
    const subject = codeOf(error) === "ERR_NO_PERMISSION" ? file : `${bundlePath(stored)}/${file}`;
    run.warn(`${subject} is unavailable. ${parts.marks.gaps?.[file]?.reason ?? ""}`);
  }
  return parts;
}

function nextWatch(
  run: Run,
  stored: Stored,
  open: boolean,
  patch: Patch,
  parts: SortedParts,
): Watch | undefined {
  const watch = lasting(patch.watch, open, run.connection.usage().now);
  if (watch ?? !(open && stored.kind.isReview)) return watch;
  const item = readItem(run, stored, parts.files);
  return mayBeReady(item, run.approvalWords)
    ? { reason: "approved", since: item.updated_at ?? "" }
    : undefined;
}

async function fetchBundle(run: Run, item: Listed, stored: Stored, retry: boolean): Promise<void> {
  let fetched, parts;
  try {
    fetched = await run.connection.fetch(item, stored, retry);
    parts = await acceptParts(run, stored, fetched);
  } catch (error) {
    if (codeOf(error) === "ERR_ITEM_MISSING" && !(await locate(run, stored))) return;
    throw error;
  }
  await checkSameItem(run, item, stored, parts.files[item.kind.files[0]]);
  const marker: SyncMeta = {
    updated_at: item.updatedAt,
    id: item.id,
    revision: item.revision,
    unsettled: fetched.since - Date.parse(item.updatedAt) < run.forge.settleMs ? true : undefined,
    diff: fetched.diff,
    pulse: fetched.pulse,
    watch: nextWatch(run, stored, item.open, fetched, parts),
    ...parts.marks,
  };
  await saveBundle(run, stored, parts.files, marker);
  if (stored.meta?.gone) run.manifest.vanished_at = undefined;
  run.watches.saw(item, marker, run.connection.usage().now);
  run.open.put(item, "current");
}

/** Brings one item's bundle and index row up to date. "thorough" also retries what was unavailable. */
export async function syncItem(run: Run, job: Job, when: "if-behind" | "always" | "thorough"): Promise<void> {
  await run.identity.prove();
  const stored = openBundle(run, job);
  const item = job.listed && !predates(job.listed, stored.meta) ? job.listed : await locate(run, stored);
  if (item) {
    const owed = run.manifest.owed?.includes(bundlePath(job));
    const behind = owed || stored.meta?.unsettled || detailsOf(run, item, stored.meta) !== "current";
    if (when === "if-behind" && !behind) {
      run.open.put(item, "current");
      return;
    }
    const due = isRetryDue(stored.meta, run.connection.usage().now);
    await fetchBundle(
      run,
      item,
      stored,
      when === "thorough" || due || run.manifest.reconciliation_in_progress,
    );
  }
  run.settled.add(bundlePath(job));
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
  const refetch = (): Promise<void> => syncItem(run, jobFor(key, run.open.listed(key)), "always");
  let patch, parts;
  try {
    patch = await run.connection.recheck(stored, hints, poll);
    if (!patch) return;
    if (patch !== "stale") parts = await acceptParts(run, stored, patch);
  } catch (error) {
    if (codeOf(error) !== "ERR_ITEM_MISSING") throw error;
  }
  if (!parts || typeof patch !== "object") return refetch();
  // A repository that was made again under its name answers with another item, which a whole fetch refuses.
  const main = key.kind.files[0];
  if (main in parts.files && field(parts.files[main], "id") !== field(stored.read(main), "id"))
    return refetch();
  const watch = poll ? nextWatch(run, stored, run.open.has(key), patch, parts) : stored.meta.watch;
  // Only a whole fetch gives a bundle the files that were added after it was written.
  const marker = { ...stored.meta, watch, ...parts.marks, files: stored.meta.files && parts.marks.files };
  await saveBundle(run, stored, parts.files, marker);
  if (poll || marker.gaps) run.watches.saw(key, marker, run.connection.usage().now);
}
