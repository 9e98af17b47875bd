// What an update does with the quota that is left once it has caught up. None of it holds the cursor.
import { readMeta } from "../format/bundle.js";
import { bundlePath } from "../format/layout.js";
import { endsRun, isTransient, settleParts } from "../parts.js";
import { openBundle } from "./bundles.js";
import { isRetryDue, reasonOf } from "./gaps.js";
import { jobFor, syncItem, type Job } from "./items.js";
import { workOn, type Progress } from "./pool.js";
import { isoTime, type Run } from "./run.js";

const HOUR_MS = 3_600_000;
const WEEK_MS = 7 * 24 * HOUR_MS;
/** A pulse should be fresh when its item is fetched, and its answers are held in memory until then. */
const PULSE_BATCH = 480;

type Verdict = "same" | "changed" | undefined;

/** Works on items batch by batch, each after the forge has been asked about it as a whole. */
export async function workAfterPulse(
  run: Run,
  progress: Progress,
  jobs: readonly Job[],
  action: (job: Job, verdict: Verdict) => Promise<void>,
): Promise<void> {
  const size = run.connection.pulse ? PULSE_BATCH : Math.max(jobs.length, 1);
  const untried = jobs.filter((job) => !run.failures.has(bundlePath(job)));
  progress.total += untried.length;
  for (let from = 0; from < untried.length; from += size) {
    const batch = untried.slice(from, from + size);
    const verdicts = await run.connection.pulse?.(
      batch.flatMap(({ listed }) => (listed ? { item: listed, stored: openBundle(run, listed) } : [])),
    );
    progress.total -= batch.length;
    await workOn(run, progress, batch, (job) => action(job, verdicts?.get(bundlePath(job))));
  }
}

/** Asks again for the gaps that are due. Of those that lack a permission, one is tried for all. */
export async function retryGaps(run: Run, progress: Progress): Promise<void> {
  const { now } = run.connection.usage();
  const watched = run.watches.list(run.layout, run.open.all(), now);
  const retry = (items: typeof watched): Promise<void> =>
    workOn(
      run,
      progress,
      items.map(({ key }) => key).filter((key) => !run.settled.has(bundlePath(key))),
      (key) => syncItem(run, jobFor(key, run.open.listed(key)), "thorough"),
    );
  await retry(watched.filter(({ meta }) => isRetryDue(meta, now)));
  for (const file of new Set(watched.flatMap(({ meta }) => Object.keys(meta.gaps ?? {})))) {
    const refused = watched.filter(({ meta }) => meta.gaps?.[file]?.lacks_permission);
    const probe = refused.find(({ key }) => run.open.has(key)) ?? refused[0];
    if (!probe) continue;
    await retry([probe]);
    if (!readMeta(run.store.dir, probe.key)?.gaps?.[file]?.lacks_permission) await retry(refused);
  }
}

/** Whether an interval has passed since this was last true. Losing the record only makes it true early. */
export function takeTurn(run: Run, name: string, intervalMs: number): boolean {
  const { now } = run.connection.usage();
  const entry = `last-${name.replaceAll(" ", "-")}`;
  const last = run.store.cache.get(entry);
  if (typeof last === "number" && Math.abs(now - last) < intervalMs) return false;
  run.store.cache.set(entry, now);
  return true;
}

/** Once an hour, looks for what changes on open reviews without a sign: threads, conflicts and late checks. */
export async function pulseReviews(run: Run, progress: Progress): Promise<void> {
  if (!run.connection.pulse || !takeTurn(run, "pulse", HOUR_MS)) return;
  const jobs = run.open
    .all()
    .filter((key) => key.kind.isReview && !run.settled.has(bundlePath(key)))
    .map((key) => jobFor(key, run.open.listed(key)));
  await workAfterPulse(run, progress, jobs, async (job, verdict) => {
    if (verdict === "changed") await syncItem(run, job, "always");
  });
}

/** Notes that a top-level file or a feed could not be had, or that it could. A new gap is said once. */
export function noteGap(run: Run, name: string, error: Error | undefined): void {
  const { [name]: earlier, ...gaps } = run.manifest.gaps ?? {};
  if (error) {
    if (run.signal.aborted || endsRun(error)) throw error;
    gaps[name] = reasonOf(error);
    if (earlier === undefined) run.warn(`${name} is unavailable. ${gaps[name]}`);
  }
  run.manifest.gaps = Object.keys(gaps).length > 0 ? gaps : undefined;
}

/** Writes top-level files. One that could not be had keeps its earlier content. */
export async function saveTopLevel(run: Run, files: Record<string, unknown>): Promise<void> {
  for (const [name, value] of Object.entries(files)) {
    noteGap(run, name, value instanceof Error ? value : undefined);
    if (!(value instanceof Error)) await run.store.put(name, value);
  }
}

/** Labels, milestones and releases. They have no feed of changes, so they are fetched whole once a week. */
export async function fetchWeeklyFiles(
  run: Run,
  weekly: Record<string, () => Promise<unknown>>,
): Promise<void> {
  const { manifest } = run;
  const { now } = run.connection.usage();
  const age = now - Date.parse(manifest.weekly_files_at ?? "");
  const lost = (name: string): boolean => !run.store.has(name) && manifest.gaps?.[name] === undefined;
  const due = Object.entries(weekly).filter(([name]) => !(age >= 0 && age < WEEK_MS) || lost(name));
  if (due.length === 0) return;
  await run.identity.prove();
  const files = await settleParts(Object.fromEntries(due.map(([name, fetch]) => [name, fetch()])));
  run.storedMore = true;
  await saveTopLevel(run, files);
  const whole = due.length === Object.keys(weekly).length && !Object.values(files).some(isTransient);
  if (whole) manifest.weekly_files_at = isoTime(now);
}
