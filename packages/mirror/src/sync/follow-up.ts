// What an update looks into although no list row changed.
import type { Hint } from "../forge.js";
import { readMeta } from "../format/bundle.js";
import { bundlePath } from "../format/layout.js";
import { isRetryDue } from "../plan/gaps.js";
import { jobFor } from "../plan/job.js";
import { planRechecks, type Recheck, type Watched } from "../plan/watches.js";
import { HOUR_MS } from "../time.js";
import type { Context } from "./context.js";
import type { Executor } from "./executor.js";
import { oncePerInterval } from "./top-level.js";

/** Reads which items have a watch or a gap and were not just fetched, and plans their rechecks. */
export function planFollowUp(
  { forge, open, connection }: Context,
  { fetcher }: Executor,
  hints: readonly Hint[],
): { watched: Watched[]; rechecks: Recheck[] } {
  const { layout } = forge.normaliser;
  const isOn = ({ kind }: Pick<Watched, "kind">): boolean => !fetcher.disabled.includes(kind);
  const watched = fetcher.watches
    .read(layout, open.all())
    .filter((item) => isOn(item) && !fetcher.settled.has(bundlePath(item)));
  // A weekly pass with a pulse is about to look at the approved reviews for far less.
  const awaitsPass = connection.pulse !== undefined && fetcher.passLog.exists;
  const polled = watched.filter(({ meta }) => !awaitsPass || meta.watch?.reason !== "approved");
  const rechecks = planRechecks(hints, open.all(), polled, layout.kinds, connection.usage().now);
  return { watched, rechecks: rechecks.filter(isOn) };
}

/** Asks again for the gaps that are due. Of those that lack a permission, one is tried for all. */
export async function retryGaps(
  { open, store, connection }: Context,
  executor: Executor,
  watched: readonly Watched[],
): Promise<void> {
  const retry = (items: readonly Watched[]): Promise<void> =>
    executor.fetch(
      items
        .filter((item) => !executor.fetcher.settled.has(bundlePath(item)))
        .map((item) => jobFor(item, open.listed(item), "with-gaps")),
    );
  await retry(watched.filter(({ meta }) => isRetryDue(meta, connection.usage().now)));
  for (const file of new Set(watched.flatMap(({ meta }) => Object.keys(meta.gaps ?? {})))) {
    const refused = watched.filter(({ meta }) => meta.gaps?.[file]?.lacks_permission);
    const probe = refused.find(({ isOpen }) => isOpen) ?? refused[0];
    if (!probe) continue;
    await retry([probe]);
    if (!readMeta(store.dir, probe)?.gaps?.[file]?.lacks_permission) await retry(refused);
  }
}

/** Once an hour, looks for what changes on open reviews without a sign: threads, conflicts and late checks. Says whether it did. */
export async function pulseReviews(context: Context, executor: Executor): Promise<boolean> {
  const { connection, open, manifest } = context;
  if (!connection.pulse || !oncePerInterval(context, "pulse", HOUR_MS)) return false;
  // A weekly pass is about to look at them all.
  if (executor.fetcher.passLog.exists) return false;
  // The first run with a login only starts the hour, so that taking over a mirror refetches nothing at once.
  if (!manifest.before.visibility) return false;
  const reviews = open
    .all()
    .filter((key) => key.kind.isReview && !executor.fetcher.settled.has(bundlePath(key)));
  await executor.fetch(
    reviews.map((key) => ({ ...jobFor(key, open.listed(key), "always"), skipIfPulse: ["same", "unknown"] })),
  );
  return true;
}
