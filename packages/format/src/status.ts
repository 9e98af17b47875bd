import { existsSync } from "node:fs";
import { join } from "node:path";
import { ATTACHMENTS_DIRECTORY, notSaved, publishableAttachments } from "./attachments/index-file.js";
import { MirrorError } from "./errors.js";
import { listBundles, missingFiles, readMeta, unreadableFiles } from "./bundle.js";
import { earlierPath, readEarlier } from "./earlier.js";
import { readIndex, type Details, type IndexRow } from "./index-file.js";
import { readIntactJson, unlessDamaged } from "./json.js";
import {
  bundlePath,
  CODE_DIRECTORY,
  repositoryMark,
  WIKI_DIRECTORY,
  INDEX_FILE,
  META_FILE,
  optionalFiles,
  requiredFiles,
  type ItemKey,
  type Layout,
} from "./layout.js";
import { readManifest, type Manifest } from "./manifest.js";
import { damagedFiles } from "./saved-files.js";

export interface Problem {
  /** Relative to the root. */
  path: string;
  problem: "missing" | "unreadable" | "out_of_date";
  /** The forge no longer has what the file held, so no sync can repair it. */
  irreplaceable?: true;
  /** Of a repository: what is wrong with it. */
  detail?: string;
}

/** Something that the forge would not give, or gave only in part. */
export interface StatusGap {
  /** Relative to the root, or the name of a feed. */
  path: string;
  /** "owed" is a whole item that could not be fetched. */
  gap: "unavailable" | "truncated" | "owed";
  reason: string | null;
}

export interface MirrorStatus {
  /** The manifest's state, unless the files contradict it. */
  state: Manifest["state"] | "inconsistent";
  manifest: Manifest;
  /** How many open items have details of each kind. */
  details: Record<Details, number>;
  problems: Problem[];
  gaps: StatusGap[];
}

export interface StatusOptions {
  /** Also parse every file. Default: false. */
  deep?: boolean;
}

/** Picks the entry for a mirror's forge. */
export function forProvider<T extends { provider: string }>(known: readonly T[], { provider }: Manifest): T {
  const found = known.find((candidate) => candidate.provider === provider);
  if (found) return found;
  throw new MirrorError("ERR_NOT_A_MIRROR", `This is a mirror of an unknown forge, "${provider}".`, {
    hint: "Upgrade forge-sync.",
  });
}

function problemAt(dir: string, path: string): Problem {
  return { path, problem: existsSync(join(dir, path)) ? "unreadable" : "missing" };
}

/** The bundles that should be whole: those the index calls current, and the closed ones that were finished. */
function vouchedBundles(
  bundles: readonly ItemKey[],
  layout: Layout,
  rows: IndexRow[],
): { key: ItemKey; row?: IndexRow }[] {
  const open = rows.flatMap((row) => {
    const kind = layout.kinds.find(({ name }) => name === row.kind);
    return kind ? [{ key: { kind, number: row.number }, row }] : [];
  });
  const indexed = new Set(open.map(({ key }) => bundlePath(key)));
  const closed = bundles.filter((key) => !indexed.has(bundlePath(key)));
  return [
    ...open.filter(({ row }) => (row.details ?? "current") === "current"),
    ...closed.map((key) => ({ key })),
  ];
}

function bundleProblems(dir: string, key: ItemKey, row: IndexRow | undefined, deep: boolean): Problem[] {
  let files = deep ? unreadableFiles(dir, key) : missingFiles(dir, key);
  if (files.length === 0) return [];
  if (!row && missingFiles(dir, key).includes(META_FILE)) return [];
  const meta = readMeta(dir, key);
  if (!row && meta?.gone) {
    const damaged = deep ? files.filter((file) => meta.incomplete?.[file] !== "unavailable") : [];
    return damaged.map((file) => ({ ...problemAt(dir, `${bundlePath(key)}/${file}`), irreplaceable: true }));
  }
  // The Rust tool writes no marker for some forges.
  if (row && !row.details) files = files.filter((file) => file !== META_FILE);
  return files.map((file) => problemAt(dir, `${bundlePath(key)}/${file}`));
}

function listGaps(dir: string, manifest: Manifest, bundles: readonly ItemKey[]): StatusGap[] {
  const ofFiles = bundles.flatMap((key) => {
    const meta = readMeta(dir, key);
    return Object.entries(meta?.incomplete ?? {}).map(([file, gap]) => ({
      path: `${bundlePath(key)}/${file}`,
      gap,
      reason: meta?.gaps?.[file]?.reason ?? null,
    }));
  });
  // The manifest has this gap only after a run that tried to save them.
  const lacking = Object.values(publishableAttachments(dir)).filter((entry) => "unavailable" in entry).length;
  const ofUploads = lacking > 0 ? { [ATTACHMENTS_DIRECTORY]: notSaved(lacking) } : undefined;
  return [
    ...(manifest.owed ?? []).map((path) => ({
      path,
      gap: "owed" as const,
      reason: manifest.owed_reasons?.[path] ?? null,
    })),
    ...Object.entries({ ...ofUploads, ...manifest.gaps }).map(([path, reason]) => ({
      path,
      gap: "unavailable" as const,
      reason,
    })),
    ...ofFiles,
  ];
}

/** Checks a mirror against its own manifest and index, without the network, the lock or write access. */
export function checkMirror(
  dir: string,
  layouts: readonly Layout[],
  options: StatusOptions = {},
): MirrorStatus {
  const { deep = false } = options;
  const manifest = readManifest(dir);
  const layout = forProvider(layouts, manifest);
  const index = unlessDamaged(() => readIndex(dir));
  const rows = index ?? [];
  const details = { current: 0, stale: 0, missing: 0 };
  for (const row of rows) details[row.details ?? "current"]++;

  const problems = requiredFiles(layout)
    .filter((file) => {
      const path = join(dir, file);
      if (!existsSync(path)) return manifest.last_complete_at !== null;
      return file === INDEX_FILE ? !index : deep && readIntactJson(path) === undefined;
    })
    .map((file) => problemAt(dir, file));
  for (const path of [CODE_DIRECTORY, WIKI_DIRECTORY]) {
    if (existsSync(join(dir, repositoryMark(path))) && !existsSync(join(dir, path)))
      problems.push({
        path,
        problem: "missing",
        detail: "a sync fetches it again, but not the tips that the forge has dropped",
      });
  }
  const bundles = listBundles(dir, layout).sort((a, b) => a.number - b.number);
  for (const { key, row } of vouchedBundles(bundles, layout, rows)) {
    problems.push(...bundleProblems(dir, key, row, deep));
  }
  if (deep) {
    const weekly = optionalFiles(layout).filter((file) => existsSync(join(dir, file)));
    for (const file of weekly)
      if (readIntactJson(join(dir, file)) === undefined) problems.push(problemAt(dir, file));
    for (const key of bundles.filter((each) => !unlessDamaged(() => readEarlier(dir, each)))) {
      problems.push({ path: earlierPath(key), problem: "unreadable", irreplaceable: true });
    }
    for (const { file, isGone } of damagedFiles(dir))
      problems.push({ ...problemAt(dir, file), ...(isGone && { irreplaceable: true }) });
  }
  if (manifest.state === "complete") {
    const finished = manifest.finished_at !== null && manifest.last_complete_at !== null;
    // A sync that starts during this check changes the index after the manifest was read.
    const behind = details.current < rows.length && readManifest(dir).started_at === manifest.started_at;
    if (!finished || behind) problems.push({ path: "manifest.json", problem: "out_of_date" });
  }
  const state = problems.length > 0 && manifest.state !== "failed" ? "inconsistent" : manifest.state;
  return { state, manifest, details, problems, gaps: listGaps(dir, manifest, bundles) };
}
