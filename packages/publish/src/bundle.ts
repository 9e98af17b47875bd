// Reads one item's files for a commit. Only the names that the format defines are taken, and no link is followed.
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import {
  bundlePath,
  isWrittenByRustTool,
  META_FILE,
  parseJson,
  parseMeta,
  readBytes,
  unlessDamaged,
  type ItemKey,
  type SyncMeta,
} from "@x/format";
import type { Mirror } from "./mirror.js";

export interface Bundle {
  key: ItemKey;
  /** The files that are sound. */
  files: Map<string, { bytes: Buffer; value: unknown }>;
  /** The paths of those that are missing, damaged or links. */
  faulty: string[];
  /** The names of the parts that it does not have, or no longer has. */
  absent: string[];
  /** Whether a sync has fetched all of it at least once. */
  isFinished: boolean;
}

export function parseIfIntact(bytes: Buffer | null | undefined): unknown {
  return bytes ? unlessDamaged(() => parseJson(bytes, "")) : undefined;
}

/** Whether each step from the mirror's root to `path` is a real directory, and no link. */
export function isRealDirectory(dir: string, path: string): boolean {
  let reached = dir;
  return path
    .split("/")
    .every((name) => lstatSync((reached = join(reached, name)), { throwIfNoEntry: false })?.isDirectory());
}

export function readBundle({ dir, manifest }: Mirror, key: ItemKey): Bundle {
  const path = bundlePath(key);
  const reachable = isRealDirectory(dir, path);
  const files: Bundle["files"] = new Map();
  const optional = key.kind.parts.filter(({ added }) => added).map(({ file }) => file);
  const present = optional.filter((name) => existsSync(`${dir}/${path}/${name}`));
  for (const name of reachable ? [...key.kind.files, ...present, META_FILE] : []) {
    const bytes = unlessDamaged(() => readBytes(`${dir}/${path}/${name}`));
    const value = parseIfIntact(bytes);
    if (bytes && value !== undefined) files.set(name, { bytes, value });
  }
  // The Rust tool writes no markers for some forges.
  const marker = isWrittenByRustTool(manifest) ? [] : [META_FILE];
  const promised = markerOf(files.get(META_FILE)?.value).files;
  const absent = optional.filter((name) => !present.includes(name) && !promised?.includes(name));
  const faulty = [...key.kind.files, ...optional, ...marker].filter(
    (name) => !files.has(name) && !absent.includes(name),
  );
  const isFinished = !faulty.includes(META_FILE);
  return { key, files, faulty: faulty.map((name) => `${path}/${name}`), absent, isFinished };
}

export function markerOf(value: unknown): Partial<SyncMeta> {
  return parseMeta(value) ?? {};
}
