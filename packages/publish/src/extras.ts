// Copies the files that belong to no item, and that a mirror may lack: the weekly lists and the attachments.
import { lstatSync } from "node:fs";
import { join, posix } from "node:path";
import {
  ATTACHMENTS_DIRECTORY,
  ATTACHMENTS_INDEX,
  isRecord,
  publishableAttachments,
  readIntactJson,
  serialise,
} from "@x/mirror/read";
import type { Transaction } from "@x/push-daemon";
import { isRealDirectory } from "./bundle.js";
import type { Mirror } from "./mirror.js";

interface Staged {
  changed: boolean;
  /** The paths that are damaged or links. */
  faulty: string[];
}

async function stageWeeklyFile(tx: Transaction, { dir, layout }: Mirror, name: string): Promise<Staged> {
  const value = readIntactJson(join(dir, name));
  if (!Array.isArray(value)) return { changed: false, faulty: [name] };
  const publishable = layout.publishable ? layout.publishable(name, value) : value;
  return { changed: await tx.writeFile(name, serialise(publishable)), faulty: [] };
}

async function stageAttachments(tx: Transaction, { dir }: Mirror): Promise<Staged> {
  if (!isRealDirectory(dir, ATTACHMENTS_DIRECTORY) || !isRecord(readIntactJson(join(dir, ATTACHMENTS_INDEX))))
    return { changed: false, faulty: [ATTACHMENTS_INDEX] };
  const index = publishableAttachments(dir);
  const sizes = new Map(
    Object.values(index).flatMap((entry) => ("file" in entry ? [[entry.file, entry.bytes]] : [])),
  );
  const committed = new Set(
    (await tx.list(ATTACHMENTS_DIRECTORY)).map(({ name }) => posix.join(ATTACHMENTS_DIRECTORY, name)),
  );
  const staged: Staged = { changed: await tx.writeFile(ATTACHMENTS_INDEX, serialise(index)), faulty: [] };
  // A file leaves the tree when the text that linked to it does.
  for (const path of committed) if (path !== ATTACHMENTS_INDEX && !sizes.has(path)) await tx.deleteFile(path);
  for (const [path, bytes] of sizes) {
    // An attachment never changes, so one that is committed is not read again.
    if (committed.has(path)) continue;
    const stats = lstatSync(join(dir, path), { throwIfNoEntry: false });
    if (stats?.isFile() && stats.size === bytes)
      staged.changed = await tx.writeFileFrom(path, join(dir, path));
    else staged.faulty.push(path);
  }
  return staged;
}

/** `name` is a weekly file or the attachments' directory. */
export async function stageExtra(tx: Transaction, mirror: Mirror, name: string): Promise<Staged> {
  if (!lstatSync(join(mirror.dir, name), { throwIfNoEntry: false })) return { changed: false, faulty: [] };
  return name === ATTACHMENTS_DIRECTORY ? stageAttachments(tx, mirror) : stageWeeklyFile(tx, mirror, name);
}
