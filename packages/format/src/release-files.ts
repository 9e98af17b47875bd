// `release-files/index.json`: what became of each file of a release.
import { join } from "node:path";
import { isRecord, readIntactJson } from "./json.js";
import { RELEASE_FILES_DIRECTORY } from "./layout.js";
import type { Normaliser, ReleaseFile } from "./model.js";

export const RELEASE_FILES_INDEX = `${RELEASE_FILES_DIRECTORY}/index.json`;

export interface SavedFile {
  /** Relative to the mirror. */
  file: string;
  sha256: string;
  bytes: number;
}

export type ReleaseFileEntry = Pick<ReleaseFile, "tag" | "name"> &
  (SavedFile | { unavailable: string } | { link: string }) & {
    /** No release lists it any more. It is kept. */
    removed?: true;
  };

/** A mirror may be a stranger's, and its index must not name a file elsewhere. */
const SAFE_FILE = /^release-files\/[\da-f]{16}-[\w.+-]*$/;

function isEntry(entry: unknown): entry is ReleaseFileEntry {
  if (!isRecord(entry)) return false;
  if (entry.file === undefined) return typeof (entry.unavailable ?? entry.link) === "string";
  return typeof entry.file === "string" && SAFE_FILE.test(entry.file) && typeof entry.sha256 === "string";
}

/** By the file's id. Empty if the mirror has none. */
export function readReleaseFiles(dir: string): Map<string, ReleaseFileEntry> {
  const index = readIntactJson(join(dir, RELEASE_FILES_INDEX));
  const entries = Object.entries(isRecord(index) ? index : {});
  return new Map(entries.filter((pair): pair is [string, ReleaseFileEntry] => isEntry(pair[1])));
}

/** The files that the mirrored releases list. Undefined if that list is missing or damaged. */
export function listedReleaseFiles(dir: string, { releases }: Normaliser): ReleaseFile[] | undefined {
  const rows = releases && readIntactJson(join(dir, releases.file));
  return Array.isArray(rows) ? releases?.files?.(rows) : undefined;
}
