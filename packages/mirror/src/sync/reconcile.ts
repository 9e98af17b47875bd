import { bundleFile, bundlePath, listBundles, readIntactJson, unlessDamaged, type ItemKey } from "@x/format";
import type { Listed } from "../forge.js";
import { byPath } from "../plan/job.js";
import { planOpenItems, planRepairs } from "../plan/reconciliation.js";
import { forEachWithPauses, readBundleStates } from "./bundle-states.js";
import type { Context } from "./context.js";
import type { Executor } from "./executor.js";
import { Scan } from "./scan.js";
import { turnedOffIn } from "./turned-off.js";

/** From here on, every bundle that is fetched counts as reconciled. A pass that is under way goes on. */
export async function beginReconciliation({ manifest, due, open }: Context): Promise<void> {
  if (manifest.current.reconciliation_in_progress && due.passLog.exists) return;
  await due.beginPass();
  manifest.note({ reconciliationBegun: true });
  open.load();
}

/** Of these bundles, those that say they are open, so that the listing should have shown them. They may be closed or deleted. */
async function findUnlisted(
  { forge, store, signal }: Context,
  keys: readonly ItemKey[],
): Promise<Set<string>> {
  const unlisted = new Set<string>();
  await forEachWithPauses(keys, signal, (key) => {
    if (!key.kind.openList) return;
    const main = readIntactJson(bundleFile(store.dir, key, key.kind.files[0]));
    if (unlessDamaged(() => forge.describe(key.kind, main))?.open) unlisted.add(bundlePath(key));
  });
  return unlisted;
}

/** The weekly pass: every open item, and then whatever else is damaged or unfinished. */
export async function reconcile(context: Context, executor: Executor, full: boolean): Promise<void> {
  const { manifest, connection, forge, open, store, due } = context;
  const { disabled } = executor.fetcher;
  await beginReconciliation(context);
  // Not every forge describes the project in each run, and only that shows a kind to be back.
  if (turnedOffIn(manifest.current, forge.normaliser.layout.kinds).some(({ openList }) => openList))
    await context.identity.verify();
  const pass = { manifest: manifest.current, done: due.passLog, disabled };
  const scan = new Scan(context, "reconciliation", pass.manifest.last_reconciliation_at, () =>
    connection.list("open"),
  );
  await scan.read();
  await scan.save();

  const openBundles = await readBundleStates(
    context,
    byPath([...scan.items.values(), ...open.all()]).values(),
    {
      deep: true,
    },
  );
  // Where a listing failed, the rows that it gave last stand in, since the items' own routes may still answer.
  const { unreadKinds } = scan;
  const standIns = open.all().flatMap(({ kind, listed }) => (unreadKinds.includes(kind) && listed) || []);
  const rows = new Map<string, Listed>([...byPath(standIns), ...scan.items]);
  const plan = planOpenItems(rows, open.all(), { ...pass, bundles: openBundles, full });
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
  // Only a new listing shows the closed items that are deleted, or whose bundles are lost or behind.
  await manifest.save({
    reconciled: connection.usage().now,
    backfillPending: connection.list("backfill").length > 0,
  });
  await due.endPass();
}
