import {
  attachmentIndex,
  ATTACHMENTS_INDEX,
  bundlePath,
  readAttachments,
  type Attachment,
  type ItemKey,
  type Normaliser,
} from "@x/format";
import type { Store } from "../store/store.js";
import { savingRule, scanLinks } from "./scan.js";

/** Takes links out of the index, and erases the files that no other link names. Gives those that it had. */
async function erase(
  store: Store,
  index: Map<string, Attachment>,
  links: readonly string[],
): Promise<string[]> {
  const forgotten = [...index].filter(([link]) => links.includes(link));
  if (forgotten.length === 0) return [];
  for (const [link] of forgotten) index.delete(link);
  const kept = new Set([...index.values()].flatMap((entry) => ("file" in entry ? entry.file : [])));
  // The files go first, so that after a kill the index still tells the next try of them.
  for (const [, entry] of forgotten)
    if ("file" in entry && !kept.has(entry.file)) await store.remove(entry.file);
  await store.put(ATTACHMENTS_INDEX, attachmentIndex(index));
  return forgotten.map(([link]) => link);
}

/** Erases the attachments behind these links of erased texts, unless a current text links to them too. */
export function forgetAttachments(store: Store, links: readonly string[]): Promise<string[]> {
  const index = readAttachments(store.dir);
  return erase(
    store,
    index,
    links.filter((link) => index.get(link)?.unlinked),
  );
}

/** Erases the attachments that only this item links to. */
export async function forgetAttachmentsOf(
  store: Store,
  normaliser: Normaliser,
  key: ItemKey,
): Promise<string[]> {
  const index = readAttachments(store.dir);
  if (index.size === 0) return [];
  const bySource = await scanLinks(store, { normaliser, rule: savingRule(normaliser) });
  const own = bySource.get(bundlePath(key)) ?? [];
  bySource.delete(bundlePath(key));
  const shared = new Set([...bySource.values()].flat());
  return erase(
    store,
    index,
    own.filter((link) => !shared.has(link)),
  );
}
