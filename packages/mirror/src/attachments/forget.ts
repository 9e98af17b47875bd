import type { Store } from "../store/store.js";
import { attachmentIndex, ATTACHMENTS_INDEX, readAttachments } from "./index-file.js";
import { linksIn } from "./links.js";

/** Erases the attachments that these erased texts linked to, unless a current text links to them too. */
export async function forgetAttachments(store: Store, texts: readonly string[]): Promise<void> {
  const index = readAttachments(store.dir);
  const forgotten = texts.flatMap(linksIn).flatMap((link) => {
    const entry = index.get(link);
    return entry?.unlinked && index.delete(link) ? entry : [];
  });
  if (forgotten.length === 0) return;
  const kept = new Set([...index.values()].flatMap((entry) => ("file" in entry ? entry.file : [])));
  // The files go first, so that after a kill the index still tells the next try of them.
  for (const entry of forgotten) if ("file" in entry && !kept.has(entry.file)) await store.remove(entry.file);
  await store.put(ATTACHMENTS_INDEX, attachmentIndex(index));
}
