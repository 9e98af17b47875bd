// Checks the files that are no JSON: attachments, release files and LFS files.
import { closeSync, constants, existsSync, lstatSync, openSync, readdirSync, readSync } from "node:fs";
import { basename, join } from "node:path";
import { ATTACHMENTS_INDEX, publishableAttachments } from "./attachments/index-file.js";
import { unlessMissing } from "./errors.js";
import { readIntactJson } from "./json.js";
import { CODE_DIRECTORY } from "./layout.js";
import { readReleaseFiles, RELEASE_FILES_INDEX, type SavedFile } from "./release-files.js";

export function sha256Of(bytes: Buffer | string): string {
  // Only a deep check gets here, and importing node:crypto would slow the start of every other.
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(bytes).digest("hex");
}

/** It reads the file in pieces, since one can have gigabytes. */
export function sha256OfFile(path: string): string {
  const [hash, piece] = [
    process.getBuiltinModule("node:crypto").createHash("sha256"),
    Buffer.allocUnsafe(2 ** 20),
  ];
  const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW);
  try {
    for (let length; (length = readSync(fd, piece)) > 0;) hash.update(piece.subarray(0, length));
    return hash.digest("hex");
  } finally {
    closeSync(fd);
  }
}

/** Whether a file has the size that its index gives, and with `deep` also the digest. */
export function isIntact(dir: string, { file, bytes, sha256 }: SavedFile, deep: boolean): boolean {
  const stats = unlessMissing(() => lstatSync(join(dir, file)));
  return (
    stats?.isFile() === true && stats.size === bytes && (!deep || sha256OfFile(join(dir, file)) === sha256)
  );
}

/** An LFS file is named by its digest. */
function lfsFiles(dir: string): SavedFile[] {
  const root = `${CODE_DIRECTORY}/lfs/objects`;
  const names =
    unlessMissing(() => readdirSync(join(dir, root), { recursive: true, encoding: "utf8" })) ?? [];
  return names
    .filter((name) => /[\da-f]{64}$/.test(name))
    .map((name) => ({
      file: `${root}/${name}`,
      sha256: basename(name),
      bytes: lstatSync(join(dir, root, name)).size,
    }));
}

/** The indexes that are unreadable, and the saved files that are missing or differ. `isGone` marks one that the forge has no more. */
export function damagedFiles(dir: string): { file: string; isGone: boolean }[] {
  const indexes = [ATTACHMENTS_INDEX, RELEASE_FILES_INDEX].filter(
    (index) => existsSync(join(dir, index)) && readIntactJson(join(dir, index)) === undefined,
  );
  const entries = [
    ...Object.values(publishableAttachments(dir)),
    ...readReleaseFiles(dir).values(),
    ...lfsFiles(dir),
  ];
  const damaged = entries.flatMap((entry) =>
    "file" in entry && !isIntact(dir, entry, true) ? [[entry.file, "removed" in entry] as const] : [],
  );
  return [
    ...indexes.map((file) => ({ file, isGone: false })),
    ...Array.from(new Map(damaged), ([file, isGone]) => ({ file, isGone })),
  ];
}
