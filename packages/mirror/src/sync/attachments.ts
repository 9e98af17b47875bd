import { ATTACHMENTS_DIRECTORY, ATTACHMENTS_INDEX } from "../attachments/index-file.js";
import { saveAttachments, type DownloadPolicy } from "../attachments/save.js";
import type { Context } from "./context.js";
import { noteGap } from "./top-level.js";

/** Without downloads, an index that exists is still kept true, since it decides what may be published. */
export async function updateAttachments(context: Context, policy: DownloadPolicy): Promise<void> {
  const { store, connection, forge, signal } = context;
  if (!policy.download && !store.has(ATTACHMENTS_INDEX)) return;
  const uploads = connection.uploads?.();
  if (!uploads) return;
  const run = { store, normaliser: forge.normaliser, uploads, signal, now: connection.usage().now };
  const lacking = await saveAttachments(run, policy);
  const gap = `${lacking} linked ${lacking === 1 ? "file is" : "files are"} not saved. ${ATTACHMENTS_INDEX} says why.`;
  noteGap(context, ATTACHMENTS_DIRECTORY, lacking > 0 && policy.download ? new Error(gap) : undefined);
}
