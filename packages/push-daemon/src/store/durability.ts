import { open } from "node:fs/promises";
import type { Setting } from "@x/git";

/** By default git does not flush refs, and on macOS flushes nothing past the drive's cache. */
export const FLUSH_EVERYTHING: Setting[] = [
  ["core.fsync", "all"],
  ["core.fsyncMethod", "fsync"],
];

/** Flushes a file, or the names in a directory, to the disk. */
export async function flushPath(path: string): Promise<void> {
  const handle = await open(path, "r");
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Ignores a missing path: git may have moved the ref into packed-refs, which it flushes itself. */
export async function flushIfPresent(path: string): Promise<void> {
  await flushPath(path).catch((error: unknown) => {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  });
}
