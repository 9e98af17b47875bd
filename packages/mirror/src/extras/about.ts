// What it takes to set the project up again, and that none of its items or lists holds.
import {
  ABOUT_FILE,
  bundlePath,
  bundleReader,
  listBundles,
  loose,
  OWNER_LABELS_FILE,
  type Fields,
} from "@x/format";
import { scanSources, type Source } from "../store/scan.js";
import type { Context } from "../sync/context.js";
import { noteGap } from "../sync/top-level.js";
import { projectFacts } from "./project.js";

/** The organisation's own list needs a further right, and names labels of its other projects too. Each item holds its labels whole. */
async function saveOwnerLabels({ store, forge, signal }: Context): Promise<void> {
  const { normaliser } = forge;
  if (!normaliser.ownerLabels) return;
  const sources = listBundles(store.dir, normaliser.layout).map((key): Source => {
    function labels(): string[] {
      const raw = loose.record(bundleReader(store.dir, key)(key.kind.files[0]));
      return (
        normaliser.ownerLabels?.(raw).map((label) => JSON.stringify([loose.time(raw.updated_at), label])) ??
        []
      );
    }
    return [bundlePath(key), labels];
  });
  const found = await scanSources(store, sources, {
    cache: { name: "owner-labels", version: `${normaliser.version}` },
    signal,
  });
  // Each text begins with its item's time, so the newest copy of a label is the one that stays.
  const copies = [...found.values()]
    .flat()
    .sort()
    .map((text) => (JSON.parse(text) as [unknown, Fields])[1]);
  const labels = [...new Map(copies.map((label) => [Number(label.id), label]))].sort(([a], [b]) => a - b);
  if (labels.length > 0 || store.has(OWNER_LABELS_FILE))
    await store.put(
      OWNER_LABELS_FILE,
      labels.map(([, label]) => label),
    );
}

export async function saveAbout(context: Context): Promise<void> {
  await saveOwnerLabels(context);
  const { about } = await projectFacts(context);
  if (about) await context.store.put(ABOUT_FILE, about);
  noteGap(context, ABOUT_FILE, undefined);
}
