import { readdirSync } from "node:fs";
import * as v from "valibot";
import { unlessMissing } from "./errors.js";
import { names } from "./fields.js";
import { readIntactJson, type ReadFile } from "./json.js";
import {
  bundlePath,
  FORGOTTEN_FILE,
  META_FILE,
  parseBundlePath,
  type ItemKey,
  type Layout,
} from "./layout.js";

const watch = v.object({
  /** The state of its checks, or "approved" for a review that may be ready to merge, which is polled daily. */
  reason: v.picklist(["unfinished", "failed", "approved"]),
  since: v.string(),
  /** The head commit, by which a hint finds the review once it has left the index. */
  sha: v.optional(v.string()),
});

const gap = v.object({
  reason: v.string(),
  tries: v.optional(v.number()),
  retry_at: v.optional(v.string()),
  lacks_permission: v.optional(v.literal(true)),
});

/** A field that is wrong counts as absent. The others stay true, and a deleted item's cannot be fetched again. */
function unlessWrong<Schema extends v.GenericSchema>(schema: Schema) {
  return v.optional(v.fallback(v.optional(schema), undefined));
}

const marker = v.object({
  /** Of the list row that the bundle was fetched for. */
  updated_at: v.string(),
  id: unlessWrong(v.number()),
  /** Changes with the list row even when `updated_at` does not. */
  revision: unlessWrong(v.string()),
  /** Fetched so soon after `updated_at` that a later change could share that timestamp. */
  unsettled: unlessWrong(v.literal(true)),
  /** A fingerprint of the base and head that the commits and the diff belong to. */
  diff: unlessWrong(v.string()),
  /** A fingerprint of what the forge's pulse showed just before the fetch. */
  pulse: unlessWrong(v.string()),
  /** The CRC-32 of each file as it was stored. A file that still has it need not be parsed to be known intact. */
  checksums: unlessWrong(v.record(v.string(), v.number())),
  watch: unlessWrong(watch),
  /** Which of the `added` parts it has. Absent if it was fetched before there were any. */
  files: unlessWrong(v.array(v.string())),
  incomplete: unlessWrong(v.record(v.string(), v.picklist(["unavailable", "truncated"]))),
  gaps: unlessWrong(v.record(v.string(), gap)),
  /** "lost" is by a server that was rolled back, where nobody meant the item to go. Any unknown reason counts as "deleted". */
  gone: unlessWrong(
    v.object({
      reason: v.fallback(v.picklist(["deleted", "transferred", "lost"]), "deleted"),
      at: v.fallback(v.string(), ""),
    }),
  ),
  /** The number that it had on the forge, if the mirror keeps it under another. */
  former_number: unlessWrong(v.pipe(v.number(), v.safeInteger())),
});

/** `sync-meta.json`: written last, it vouches for the other files of its bundle. */
export type SyncMeta = v.InferOutput<typeof marker>;
/** Why a review is polled, and when it last did something. */
export type Watch = v.InferOutput<typeof watch>;
/** Why a file is unavailable. Without `retry_at` or `lacks_permission`, the server never gives it, and only the weekly pass asks. */
export type Gap = v.InferOutput<typeof gap>;
export type GoneReason = NonNullable<SyncMeta["gone"]>["reason"];

/** Gives undefined for what is no marker. */
export function parseMeta(value: unknown): SyncMeta | undefined {
  const { success, output } = v.safeParse(marker, value);
  return success ? output : undefined;
}

export function bundleFile(dir: string, key: ItemKey, file: string): string {
  return `${dir}/${bundlePath(key)}/${file}`;
}

/** Reads each of a bundle's files at most once. A file that is missing or damaged gives undefined. */
export function bundleReader(dir: string, key: ItemKey): ReadFile {
  const files = new Map<string, unknown>();
  return (file) => {
    if (!files.has(file)) files.set(file, readIntactJson(bundleFile(dir, key, file)));
    return files.get(file);
  };
}

/** The paths of the deleted items that the user has erased. */
export function readForgotten(dir: string): string[] {
  return names(readIntactJson(`${dir}/${FORGOTTEN_FILE}`), "");
}

/** Gives undefined if the bundle was never finished, or its marker is damaged. */
export function readMeta(dir: string, key: ItemKey): SyncMeta | undefined {
  return parseMeta(readIntactJson(bundleFile(dir, key, META_FILE)));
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

/** The files that a bundle with this marker should have, without the marker itself. */
export function promisedFiles({ kind }: ItemKey, meta: SyncMeta | undefined): string[] {
  return kind.parts.flatMap(({ file, added }) => (!added || meta?.files?.includes(file) ? file : []));
}

/** Which of a bundle's files are absent or unreadable, its marker included. */
export function unreadableFiles(dir: string, key: ItemKey): string[] {
  const meta = readMeta(dir, key);
  const files = promisedFiles(key, meta).filter(
    (file) => readIntactJson(bundleFile(dir, key, file)) === undefined,
  );
  return meta ? files : [...files, META_FILE];
}
