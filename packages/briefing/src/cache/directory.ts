// Where caches are kept, and when they are deleted. Each mirror has one directory of them.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { MANIFEST_FILE, unlessMissing, xdgDirectory } from "@x/format";
import { isDraft, replaceFile } from "./replace.js";

export interface Progress {
  source: string;
  done: number;
  total: number;
}

export interface CacheOptions {
  /** Default: `forge-sync` in the XDG cache directory. */
  cacheDir?: string;
  /** Called for each item that has to be read from the mirror. */
  onProgress?: (progress: Progress) => void;
  /** Called if a cache cannot be kept or deleted. The answer is right all the same. */
  onCacheError?: (error: Error) => void;
}

/** Says which mirror the caches beside it were made of. */
const OWNER_FILE = "mirror";

export function hash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 20);
}

function rootOf({ cacheDir }: CacheOptions): string {
  return cacheDir ?? xdgDirectory("XDG_CACHE_HOME", ".cache");
}

export function cacheDirectory(mirrorDir: string, options: CacheOptions): string {
  return join(rootOf(options), hash(mirrorDir));
}

/** Runs a change to a cache. A failure of the file system is reported, since it costs only time. */
export function tryOnDisk(options: CacheOptions, change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!(error instanceof Error && "syscall" in error)) throw error;
    options.onCacheError?.(error);
  }
}

/** The time of its creation tells a mirror from an earlier one at the same path. */
function ownerText(mirrorDir: string): string | undefined {
  return unlessMissing(() => {
    statSync(join(mirrorDir, MANIFEST_FILE));
    const { birthtimeMs, ctimeMs } = statSync(mirrorDir);
    // Where no time of creation is recorded, Node may give that of the last change.
    return `${birthtimeMs === ctimeMs ? 0 : birthtimeMs} ${mirrorDir}`;
  });
}

function readOwner(directory: string): string | undefined {
  return unlessMissing(() => readFileSync(join(directory, OWNER_FILE), "utf8"));
}

export function writeCacheFile(
  mirrorDir: string,
  name: string,
  bytes: Buffer[],
  options: CacheOptions,
): void {
  const [directory, owner] = [cacheDirectory(mirrorDir, options), ownerText(mirrorDir)];
  if (owner === undefined) return;
  // The owner is written first, so that no text is ever in a cache that cannot be traced to its mirror.
  if (readOwner(directory) !== owner) replaceFile(join(directory, OWNER_FILE), owner);
  replaceFile(join(directory, name), bytes);
}

export function removeDirectory(directory: string): void {
  // Another process may be writing into it.
  rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
}

function isOrphan(directory: string): boolean {
  const owner = readOwner(directory);
  const mirrorDir = owner?.slice(owner.indexOf(" ") + 1);
  // The directory is named after its mirror, so the first test finds an owner file that is damaged.
  if (mirrorDir !== undefined)
    return hash(mirrorDir) !== basename(directory) || owner !== ownerText(mirrorDir);
  // The owner is written first, so a directory that another process is making right now has nothing else yet.
  const names = unlessMissing(() => readdirSync(directory)) ?? [];
  return !names.includes(OWNER_FILE) && !names.every(isDraft);
}

/** Deletes the caches of mirrors that have been removed or moved, since they hold those mirrors' text. */
export function removeOrphanCaches(options: CacheOptions = {}): void {
  const root = rootOf(options);
  if (!existsSync(root)) return;
  tryOnDisk(options, () => {
    for (const name of readdirSync(root).filter((each) => /^[\da-f]{20}$/.test(each))) {
      tryOnDisk(options, () => {
        if (isOrphan(join(root, name))) removeDirectory(join(root, name));
      });
    }
  });
}
