import {
  bundleFile,
  bundlePath,
  listBundles,
  META_FILE,
  missingFiles,
  readIntactJson,
  unlessDamaged,
  type Manifest,
} from "@x/format";
import type { Forge } from "../forge.js";
import type { Store } from "../store/store.js";

/**
 * Takes over a mirror that the Rust tool wrote last. For some forges it writes no markers; there, a
 * whole bundle that is older than the cursor was finished by a run that completed.
 */
export async function adopt(
  store: Store,
  forge: Forge,
  manifest: Manifest | undefined,
  signal: AbortSignal,
): Promise<void> {
  await store.assumeAllChanged();
  if (!forge.normaliser.layout.adoptsWithoutMarkers || !manifest?.cursor.next_safe) return;
  const cursor = Date.parse(manifest.cursor.next_safe);
  for (const key of listBundles(store.dir, forge.normaliser.layout)) {
    signal.throwIfAborted();
    if (missingFiles(store.dir, key).join() !== META_FILE) continue;
    const main = readIntactJson(bundleFile(store.dir, key, key.kind.files[0]));
    const item = unlessDamaged(() => forge.describe(key.kind, main));
    if (!item || cursor - Date.parse(item.updatedAt) < forge.settleMs) continue;
    const meta = { updated_at: item.updatedAt, id: item.id, revision: item.revision };
    await store.put(`${bundlePath(key)}/${META_FILE}`, meta);
  }
}
