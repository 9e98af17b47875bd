import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../errors.js";
import { readBytes, readIntactJson, unlessDamaged } from "../format/json.js";
import { ATTACHMENTS_INDEX, publishableAttachments, type SavedAttachment } from "./index-file.js";

export function sha256Of(bytes: Buffer | string): string {
  // Only a deep check gets here, and importing node:crypto would slow the start of every other.
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(bytes).digest("hex");
}

/** Whether a file has the size that the index gives, and with `deep` also the digest. */
export function isIntact(dir: string, { file, bytes, sha256 }: SavedAttachment, deep: boolean): boolean {
  const stats = unlessMissing(() => lstatSync(join(dir, file)));
  if (!stats?.isFile() || stats.size !== bytes) return false;
  return !deep || sha256Of(unlessDamaged(() => readBytes(join(dir, file))) ?? "") === sha256;
}

/** The index if it is unreadable, and the files of current texts that are missing or differ from it. */
export function damagedAttachments(dir: string): string[] {
  const index = join(dir, ATTACHMENTS_INDEX);
  if (existsSync(index) && readIntactJson(index) === undefined) return [ATTACHMENTS_INDEX];
  const entries = Object.values(publishableAttachments(dir));
  return [
    ...new Set(
      entries.flatMap((entry) => ("file" in entry && !isIntact(dir, entry, true) ? entry.file : [])),
    ),
  ];
}
