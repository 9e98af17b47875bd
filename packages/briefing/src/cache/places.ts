import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { Mirror } from "../source/mirror.js";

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
  /** Called if the cache cannot be kept. The answer is right all the same. */
  onCacheError?: (error: Error) => void;
}

/** The XDG specification says to ignore a relative path. */
export function xdgDirectory(variable: string, fallback: string): string {
  const base = process.env[variable] ?? "";
  return join(isAbsolute(base) ? base : join(homedir(), fallback), "forge-sync");
}

export function hash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 20);
}

export function cacheFile(mirror: Mirror, options: CacheOptions, name: string): string {
  return join(options.cacheDir ?? xdgDirectory("XDG_CACHE_HOME", ".cache"), hash(mirror.dir), name);
}

export function makePrivateDirectory(dir: string): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
}

export function isSystemError(error: unknown): error is Error {
  return error instanceof Error && "syscall" in error;
}
