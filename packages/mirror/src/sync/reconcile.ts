import { bundleFile, listBundles } from "../format/bundle.js";
import { readIntactJson, unlessDamaged } from "../format/json.js";
import { bundlePath, type ItemKey, type Kind } from "../format/layout.js";
import { planOpenItems, planRepairs } from "../plan/reconciliation.js";
import { forEachWithPauses, readBundleStates } from "./bundle-states.js";
import type { Context } from "./context.js";
import type { Executor } from "./executor.js";
import { PASS_LOG, type ItemFetcher } from "./item-fetcher.js";
import { Scan } from "./scan.js";

/** From here on, every bundle that is fetched counts as reconciled. A pass that is under way goes on. */
export async function beginReconciliation(
  { manifest, store, open }: Context,
  { passLog }: ItemFetcher,
): Promise<void> {
  if (manifest.current.reconciliation_in_progress && passLog.exists) return;
  await store.put(PASS_LOG, Buffer.alloc(0));
  passLog.reload();
  manifest.note({ reconciliationBegun: true });
  open.load();
}

/** Of these bundles, those that a listing should have shown and did not. They may be closed or deleted. */
async function findUnlisted(
  { connection, forge, store, signal }: Context,
  keys: readonly ItemKey[],
): Promise<Set<string>> {
  const numbers = new Map<Kind, Set<number>>();
  for (const kind of new Set(keys.map((key) => key.kind))) {
    const listed = kind.openList ? undefined : await connection.listNumbers?.(kind);
    if (listed) numbers.set(kind, new Set(listed));
  }
  function saysOpen(key: ItemKey): boolean {
    const main = readIntactJson(bundleFile(store.dir, key, key.kind.files[0]));
    return unlessDamaged(() => forge.describe(key.kind, main))?.open === true;
  }
  const unlisted = new Set<string>();
  await forEachWithPauses(keys, signal, (key) => {
    if (key.kind.openList ? saysOpen(key) : numbers.get(key.kind)?.has(key.number) === false)
      unlisted.add(bundlePath(key));
  });
  return unlisted;
}

/** The weekly pass: every open item, and then whatever else is damaged or unfinished. */
export async function reconcile(context: Context, executor: Executor, full: boolean): Promise<void> {
  const { manifest, connection, forge, open, store } = context;
  const { passLog, disabled } = executor.fetcher;
  await beginReconciliation(context, executor.fetcher);
  const pass = { manifest: manifest.current, done: passLog, disabled };
  const scan = new Scan(context, "reconciliation", pass.manifest.last_reconciliation_at, () =>
    connection.list("open"),
  );
  await scan.read();
  await scan.save();

  const openBundles = await readBundleStates(context, [...scan.items.values(), ...open.all()], {
    deep: true,
  });
  const plan = planOpenItems(scan.items, open.all(), { ...pass, bundles: openBundles, full });
  await executor.updateIndex(plan);
  await executor.fetch(plan.jobs);

  const planned = new Set(plan.jobs.map(bundlePath));
  const others = listBundles(store.dir, forge.normaliser.layout).filter(
    (key) => !planned.has(bundlePath(key)),
  );
  const unlisted = await findUnlisted(context, others);
  const bundles = await readBundleStates(context, others, { deep: true });
  await executor.fetch(planRepairs({ ...pass, bundles }, unlisted, (key) => open.listed(key)));

  await open.save();
  await scan.discard();
  // Only a new listing shows the closed items whose bundles are lost or behind.
  const restartsBackfill = !manifest.current.backfill_in_progress;
  await manifest.save({
    reconciled: { at: connection.usage().now, restartsBackfill },
    backfillPending: connection.list("backfill").length > 0,
  });
  await store.remove(PASS_LOG);
  passLog.reload();
}
