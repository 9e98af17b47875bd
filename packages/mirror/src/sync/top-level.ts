// The files and feeds that belong to the whole project. One that fails leaves a gap in the manifest.
import { codeOf } from "../errors.js";
import type { Overview } from "../forge.js";
import { endsRun, isTransient, settleParts } from "../parts.js";
import { reasonOf } from "../plan/gaps.js";
import { WEEK_MS } from "../time.js";
import type { Context } from "./context.js";

/** Notes whether a file or feed could be had. A new gap is said once, and an error that ends the run is thrown. */
export function noteGap({ manifest, signal, emit }: Context, name: string, error: unknown): void {
  if (error && (signal.aborted || endsRun(error))) throw error as Error;
  const reason = error ? reasonOf(error) : undefined;
  if (reason && !manifest.before.gaps?.[name])
    emit({ type: "warning", message: `${name} is unavailable. ${reason}` });
  manifest.note({ gaps: { ...manifest.outcome.gaps, [name]: reason } });
}

/** A file that could not be had keeps its earlier content. */
export async function saveTopLevel(context: Context, files: Record<string, unknown>): Promise<void> {
  for (const [name, value] of Object.entries(files)) {
    noteGap(context, name, value instanceof Error ? value : undefined);
    if (!(value instanceof Error)) await context.store.put(name, value);
    // To-dos that can no longer be read would otherwise stay pending for ever.
    else if (
      codeOf(value) === "ERR_NO_PERMISSION" &&
      context.forge.normaliser.layout.personalFiles.includes(name)
    )
      await context.store.put(name, []);
  }
}

/** Labels, milestones and releases have no feed of changes, so they are fetched whole once a week. */
export async function fetchWeeklyFiles(context: Context, { weekly = {} }: Overview): Promise<void> {
  const { manifest, store, identity, connection } = context;
  const { weekly_files_at: last = "", gaps = {} } = manifest.current;
  const { now } = connection.usage();
  const isFresh = Math.abs(now - Date.parse(last)) < WEEK_MS;
  const due = Object.entries(weekly).filter(([name]) => !isFresh || !(store.has(name) || name in gaps));
  if (due.length === 0) return;
  await identity.verify();
  const files = await settleParts(Object.fromEntries(due.map(([name, fetch]) => [name, fetch()])));
  await saveTopLevel(context, files);
  if (!isFresh && !Object.values(files).some(isTransient)) manifest.note({ weeklyFilesAt: now });
}

/** Gives true at most once in each interval, and records that it did. If the record is lost, the work is merely done early. */
export function oncePerInterval({ connection, store }: Context, name: string, intervalMs: number): boolean {
  const { now } = connection.usage();
  const entry = `last-${name.replaceAll(" ", "-")}`;
  const last = store.cache.get(entry);
  if (typeof last === "number" && Math.abs(now - last) < intervalMs) return false;
  store.cache.set(entry, now);
  return true;
}
