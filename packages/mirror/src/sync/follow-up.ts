// What an update looks into although no list row changed.
import { bundlePath, parseBundlePath, type ItemKey } from "@x/format";
import type { Hint } from "../forge.js";
import type { Due } from "../plan/due.js";
import { jobFor } from "../plan/job.js";
import { planHinted } from "../plan/rechecks.js";
import { HOUR_MS } from "../time.js";
import type { Context } from "./context.js";
import type { Executor } from "./executor.js";
import { noteGap } from "./top-level.js";

/** The items of these rows, but for those that were just fetched or whose kind is turned off. */
function itemsOf({ forge }: Context, { fetcher }: Executor, rows: readonly Due[]): ItemKey[] {
  return rows
    .flatMap(({ subject }) => parseBundlePath(forge.normaliser.layout, subject) ?? [])
    .filter((key) => !fetcher.disabled.includes(key.kind) && !fetcher.settled.has(bundlePath(key)));
}

function duePolls(context: Context, executor: Executor): ItemKey[] {
  const { connection, due } = context;
  // A weekly pass with a pulse is about to look at the approved reviews for far less.
  const awaitsPass = connection.pulse !== undefined && due.passLog.exists;
  return itemsOf(
    context,
    executor,
    awaitsPass ? due.plan().due("checks") : due.plan().due("checks", "approved"),
  );
}

/** Checks the items that hints point at, and polls them too if that is due. Gives their paths. */
export async function followHints(
  context: Context,
  executor: Executor,
  hints: readonly Hint[],
): Promise<Set<string>> {
  const { forge, open, due } = context;
  const ofOpen = open.all().map((item) => [item.indexRow.head_sha, item] as const);
  const ofClosed = due
    .plan()
    .all("checks")
    .flatMap((row) => itemsOf(context, executor, [row]).map((key) => [row.headSha, key] as const))
    .filter(([, key]) => !open.has(key));
  const rechecks = planHinted(hints, forge.normaliser.layout.kinds, [...ofOpen, ...ofClosed]);
  const polls = new Set(duePolls(context, executor).map(bundlePath));
  await executor.recheck(
    [...rechecks]
      .filter(([, { kind }]) => !executor.fetcher.disabled.includes(kind))
      .map(([path, recheck]) => ({ ...recheck, poll: polls.has(path) })),
  );
  return new Set(rechecks.keys());
}

/** Polls the watched reviews that are due, but for those in `done`. */
export function pollWatched(context: Context, executor: Executor, done: ReadonlySet<string>): Promise<void> {
  const keys = duePolls(context, executor).filter((key) => !done.has(bundlePath(key)));
  return executor.recheck(keys.map((key) => ({ ...key, hints: [], poll: true })));
}

/** Asks again for the gaps that are due. Of those that lack a permission, one is tried for all. */
export async function retryGaps(context: Context, executor: Executor): Promise<void> {
  const { open, due } = context;
  const retry = (keys: readonly ItemKey[]): Promise<void> =>
    executor.fetch(keys.map((key) => jobFor(key, open.listed(key), "with-gaps")));
  const plan = due.plan();
  await retry(itemsOf(context, executor, plan.due("gap")));
  for (const file of new Set(plan.due("permission").flatMap(({ files = [] }) => files))) {
    const refused = plan.due("permission").filter(({ files }) => files?.includes(file));
    // They take turns, in case the refusal of one is its own.
    const [probe] = itemsOf(context, executor, refused);
    if (!probe) continue;
    await retry([probe]);
    if (!due.find("permission", bundlePath(probe))?.files?.includes(file))
      await retry(itemsOf(context, executor, refused));
  }
}

/** Once an hour, looks for what changes on open reviews without a sign: threads, conflicts and late checks. */
export async function pulseReviews(context: Context, executor: Executor): Promise<void> {
  const { connection, open, manifest, due } = context;
  if (!connection.pulse || !due.claim("pulse", "", HOUR_MS)) return;
  // A weekly pass is about to look at them all.
  if (due.passLog.exists) return;
  // The first run with a login only starts the hour, so that taking over a mirror refetches nothing at once.
  if (!manifest.before.visibility) return;
  const reviews = open
    .all()
    .filter((key) => key.kind.isReview && !executor.fetcher.settled.has(bundlePath(key)));
  let failure: Error | undefined;
  await executor.fetch(
    reviews.map((key) => ({ ...jobFor(key, open.listed(key), "always"), skipIfPulse: ["same", "unknown"] })),
    (error) => (failure ??= error),
  );
  noteGap(context, "the hourly look at open reviews", failure);
}
