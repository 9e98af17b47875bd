// What a project has that its mirror was not asked to save.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ATTACHMENTS_INDEX } from "./attachments/index-file.js";
import { bundleFile, listBundles } from "./bundle.js";
import { readBytes, unlessDamaged } from "./json.js";
import { CODE_DIRECTORY, RELEASE_FILES_DIRECTORY, STATE_DIRECTORY } from "./layout.js";
import { hasBackfilled, type Manifest } from "./manifest.js";
import type { Normaliser } from "./model.js";
import { listedReleaseFiles, readReleaseFiles } from "./release-files.js";

/** Only so many of the newest items are searched for an attachment, to keep the answer quick. */
const ITEMS_SEARCHED = 200;

export interface NotMirrored {
  /** For people, such as "3 release files". */
  what: string;
  /** The setting that adds it, as the configuration writes it. */
  option: "closed" | "attachments" | "release_files" | "code" | "lfs";
}

function attachmentWords(dir: string, { layout, uploadSign }: Normaliser): string | undefined {
  const bundles = listBundles(dir, layout).sort((a, b) => b.number - a.number);
  const hasSign = (path: string): boolean =>
    uploadSign?.test(unlessDamaged(() => readBytes(path))?.toString("latin1") ?? "") ?? false;
  const isFound = bundles
    .slice(0, ITEMS_SEARCHED)
    .some((key) =>
      key.kind.parts.some(
        ({ file, required }, at) => (required || at === 0) && hasSign(bundleFile(dir, key, file)),
      ),
    );
  return isFound ? "attachments" : bundles.length > ITEMS_SEARCHED ? "any attachments" : undefined;
}

/** What the latest sync left out, though the project has it or may have. What an earlier one saved is kept, but grows old. */
export function notMirrored(dir: string, manifest: Manifest, normaliser: Normaliser): NotMirrored[] {
  const has = (path: string): boolean => existsSync(join(dir, path));
  // A published copy has the manifest, but not all that it names. Only a sync makes the staging directory.
  const saves = (extra: string, path: string): boolean =>
    (manifest.extras?.includes(extra) ?? false) && (has(path) || has(`${STATE_DIRECTORY}/staging`));
  const saved = readReleaseFiles(dir);
  const hasAttachments = manifest.extras ? manifest.extras.includes("attachments") : has(ATTACHMENTS_INDEX);
  const hasClosed = hasBackfilled(manifest, normaliser.layout) || manifest.backfill_in_progress === true;
  const fileCount =
    listedReleaseFiles(dir, normaliser)?.filter(
      ({ id, isLink }) => !isLink && !("file" in (saved.get(id) ?? {})),
    ).length ?? 0;
  const all: [NotMirrored["option"], string | false | undefined][] = [
    ["closed", !normaliser.mirrorsClosed && !hasClosed && "items closed before the first sync"],
    ["attachments", !hasAttachments && attachmentWords(dir, normaliser)],
    [
      "release_files",
      fileCount > 0 &&
        !saves("release_files", RELEASE_FILES_DIRECTORY) &&
        `${fileCount} release file${fileCount === 1 ? "" : "s"}`,
    ],
    [
      "code",
      !saves("code", CODE_DIRECTORY) && `${has(CODE_DIRECTORY) ? "changes to " : ""}the code and any wiki`,
    ],
    [
      "lfs",
      manifest.uses_lfs &&
        !manifest.extras?.includes("lfs") &&
        `${has(`${CODE_DIRECTORY}/lfs`) ? "any new " : ""}LFS files`,
    ],
  ];
  return all.flatMap(([option, what]) => (what ? { what, option } : []));
}
