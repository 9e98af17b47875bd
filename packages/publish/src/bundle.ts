// Copies one item's files into a commit. Only the names that the format defines are taken, and no link is followed.
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import {
  bundlePath,
  isRecord,
  isWrittenByRustTool,
  META_FILE,
  parseJson,
  readBytes,
  unlessDamaged,
  type ItemKey,
  type SyncMeta,
} from "@x/mirror/read";
import type { Transaction } from "@x/push-daemon";
import type { ItemChange } from "./message.js";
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
  const absent = optional.filter(
    (name) => !present.includes(name) && !(Array.isArray(promised) && promised.includes(name)),
  );
  const faulty = [...key.kind.files, ...optional, ...marker].filter(
    (name) => !files.has(name) && !absent.includes(name),
  );
  const isFinished = !faulty.includes(META_FILE);
  return { key, files, faulty: faulty.map((name) => `${path}/${name}`), absent, isFinished };
}

function stateOf(item: unknown): "merged" | "closed" | "reopened" {
  if (!isRecord(item)) return "reopened";
  if (item.state === "merged" || typeof item.merged_at === "string") return "merged";
  return item.state === "closed" || item.closed === true ? "closed" : "reopened";
}

function markerOf(value: unknown): Partial<SyncMeta> {
  return isRecord(value) ? value : {};
}

/** Resolves to what happened to the item since the last commit. A change to the marker alone is no news. */
export async function stageBundle(
  tx: Transaction,
  { key, files, absent }: Bundle,
): Promise<ItemChange["verb"] | "marker only" | "unchanged"> {
  const path = bundlePath(key);
  const committed = async (name: string): Promise<unknown> =>
    parseIfIntact(await tx.readFile(`${path}/${name}`));
  const [main] = key.kind.files;
  const oldItem = await committed(main);
  const { gone } = markerOf(files.get(META_FILE)?.value);
  const newlyGone = gone && !markerOf(await committed(META_FILE)).gone;

  const written = [];
  for (const [name, { bytes }] of files) if (await tx.writeFile(`${path}/${name}`, bytes)) written.push(name);
  for (const name of absent) if (await tx.deleteFile(`${path}/${name}`)) written.push(name);

  if (written.length === 0) return "unchanged";
  if (oldItem === undefined) return "added";
  if (newlyGone) return gone.reason;
  if (written.every((name) => name === META_FILE)) return "marker only";
  const state = stateOf(files.get(main)?.value ?? oldItem);
  return state === stateOf(oldItem) ? "updated" : state;
}
