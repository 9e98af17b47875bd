import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import {
  digest,
  EXTRA_GAPS,
  isIntact,
  listedReleaseFiles,
  readReleaseFiles,
  RELEASE_FILES_DIRECTORY,
  RELEASE_FILES_INDEX,
  sha256OfFile,
  type ReleaseFile,
  type ReleaseFileEntry,
  type SavedFile,
} from "@x/format";
import { reasonOf } from "../plan/gaps.js";
import type { Context } from "../sync/context.js";
import { noteGap } from "../sync/top-level.js";
import { LargeFiles, type LargeFile } from "./large-file.js";

const NOT_YET = "It has not been fetched yet.";
const LONGEST_NAME = 120;

/** A name is its author's text, and can be deleted and used again. So the path begins with a digest of the id. */
function pathOf({ id, name }: ReleaseFile): string {
  return `${RELEASE_FILES_DIRECTORY}/${digest(id)}-${name.replace(/[^\w.+-]/g, "_").slice(-LONGEST_NAME)}`;
}

/** A file has its name only once it is whole, so one that a killed run did not enter in the index is taken as it is. */
function findSaved(
  dir: string,
  listed: ReleaseFile,
  entry: ReleaseFileEntry | undefined,
  deep: boolean,
): SavedFile | undefined {
  if (entry && "file" in entry)
    return isIntact(dir, entry, deep)
      ? { file: entry.file, sha256: entry.sha256, bytes: entry.bytes }
      : undefined;
  const [file, path] = [pathOf(listed), join(dir, pathOf(listed))];
  if (!existsSync(path) || (entry && "unavailable" in entry && entry.unavailable !== NOT_YET))
    return undefined;
  const saved = { file, sha256: sha256OfFile(path), bytes: lstatSync(path).size };
  return saved.bytes === (listed.bytes ?? saved.bytes) && saved.sha256 === (listed.sha256 ?? saved.sha256)
    ? saved
    : undefined;
}

/** Saves the files that the mirrored releases list. One that a release no longer has is kept. */
export async function saveReleaseFiles(context: Context, thorough: boolean): Promise<void> {
  const { store, forge, connection } = context;
  const listed = listedReleaseFiles(store.dir, forge.normaliser);
  // The list has a gap of its own.
  if (!listed) return;
  const before = readReleaseFiles(store.dir);
  const index = new Map<string, ReleaseFileEntry>(
    [...before].flatMap(([id, entry]) => ("file" in entry ? [[id, { ...entry, removed: true }]] : [])),
  );
  const missing = listed.flatMap((file): (ReleaseFile & LargeFile)[] => {
    const { id, tag, name, url } = file;
    const [entry, download] = [before.get(id), file.isLink ? undefined : connection.releaseFile?.(file)];
    const saved = findSaved(store.dir, file, entry, thorough);
    const unavailable =
      !entry || "link" in entry
        ? NOT_YET
        : "file" in entry
          ? "The saved file is missing or damaged."
          : entry.unavailable;
    index.set(id, { tag, name, ...(saved ?? (download ? { unavailable } : { link: url })) });
    return saved || !download ? [] : [{ ...file, file: pathOf(file), download }];
  });

  const files = new LargeFiles(context, RELEASE_FILES_DIRECTORY, thorough);
  try {
    for (const wanted of files.select(missing)) {
      if (files.isStopped) break;
      const outcome = await files.fetch(wanted);
      index.set(wanted.id, {
        tag: wanted.tag,
        name: wanted.name,
        ...(outcome instanceof Error ? { unavailable: reasonOf(outcome) } : outcome),
      });
    }
  } finally {
    await store.put(RELEASE_FILES_INDEX, Object.fromEntries([...index].sort(([a], [b]) => (a < b ? -1 : 1))));
  }
  const lacking = [...index.values()].filter((entry) => "unavailable" in entry).length;
  const reason = `${lacking} ${lacking === 1 ? "file of a release is" : "files of releases are"} not saved. ${RELEASE_FILES_INDEX} says why.`;
  noteGap(context, EXTRA_GAPS.releaseFiles, lacking > 0 ? reason : undefined);
}
