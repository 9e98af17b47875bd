import { readdirSync } from "node:fs";
import { unlessMissing } from "../errors.js";
import { isRecord, readIntactJson } from "./json.js";
import { bundlePath, META_FILE, parseBundlePath, type ItemKey, type Layout } from "./layout.js";

export type GoneReason = "deleted" | "transferred";

/** Why a review is polled, and when it last did something. */
export interface Watch {
  /** The state of its checks, or "approved" for a review that may be ready to merge, which is polled daily. */
  reason: "unfinished" | "failed" | "approved";
  since: string;
  /** The head commit, by which a hint finds the review once it has left the index. */
  sha?: string;
}

/** Why a file is unavailable. Without `retry_at` or `lacks_permission`, it waits for the weekly pass. */
export interface Gap {
  reason: string;
  tries?: number;
  retry_at?: string;
  lacks_permission?: true;
}

/** `sync-meta.json`: written last, it vouches for the other files of its bundle. */
export interface SyncMeta {
  /** Of the list row that the bundle was fetched for. */
  updated_at: string;
  id?: number;
  /** Changes with the list row even when `updated_at` does not. */
  revision?: string;
  /** Fetched so soon after `updated_at` that a later change could share that timestamp. */
  unsettled?: true;
  /** A fingerprint of the base and head that the commits and the diff belong to. */
  diff?: string;
  /** A fingerprint of what the forge's pulse showed just before the fetch. */
  pulse?: string;
  watch?: Watch;
  /** Which of the `added` parts it has. Absent if it was fetched before there were any. */
  files?: string[];
  gaps?: Record<string, Gap>;
  incomplete?: Record<string, "unavailable" | "truncated">;
  gone?: { reason: GoneReason; at: string };
}

export function bundleFile(dir: string, key: ItemKey, file: string): string {
  return `${dir}/${bundlePath(key)}/${file}`;
}

/** Gives undefined if the bundle was never finished, or its marker is damaged. */
export function readMeta(dir: string, key: ItemKey): SyncMeta | undefined {
  const meta = readIntactJson(bundleFile(dir, key, META_FILE));
  return isRecord(meta) && typeof meta.updated_at === "string" ? (meta as unknown as SyncMeta) : undefined;
}

/** Every item that has a bundle directory: open, closed or gone. */
export function listBundles(dir: string, layout: Layout): ItemKey[] {
  return layout.kinds.flatMap(({ directory }) =>
    (unlessMissing(() => readdirSync(`${dir}/${directory}`, { withFileTypes: true })) ?? []).flatMap(
      (entry) => (entry.isDirectory() && parseBundlePath(layout, `${directory}/${entry.name}`)) || [],
    ),
  );
}

/** Which of a bundle's files are absent, its marker included. */
export function missingFiles(dir: string, key: ItemKey): string[] {
  const present = unlessMissing(() => readdirSync(`${dir}/${bundlePath(key)}`)) ?? [];
  const absent = [...key.kind.parts, { file: META_FILE, added: false }].filter(
    ({ file }) => !present.includes(file),
  );
  const promised = absent.some(({ added }) => added) ? readMeta(dir, key)?.files : undefined;
  return absent.filter(({ file, added }) => !added || promised?.includes(file)).map(({ file }) => file);
}

/** Which of a bundle's files are absent or unreadable, its marker included. */
export function unreadableFiles(dir: string, key: ItemKey): string[] {
  const meta = readMeta(dir, key);
  const files = key.kind.parts
    .filter(({ file, added }) => !added || meta?.files?.includes(file))
    .map(({ file }) => file)
    .filter((file) => readIntactJson(bundleFile(dir, key, file)) === undefined);
  return meta ? files : [...files, META_FILE];
}
