import { isRecord } from "./json.js";

export const MANIFEST_FILE = "manifest.json";
export const INDEX_FILE = "index.json";
export const CHANGED_FILE = "changed-items.json";
export const WARNING_FILE = "README-PRIVATE.txt";
export const META_FILE = "sync-meta.json";
/** Holds the lock, caches, ledger and history. Readers ignore it. */
export const STATE_DIRECTORY = ".forge-sync";
/** Outlives a manifest that is deleted, or rewritten by a program that does not know the field. */
export const AUTHENTICATED_MARK = `${STATE_DIRECTORY}/authenticated`;

/** One file of a bundle. */
export interface Part {
  file: string;
  /** An item is not worth keeping without it. A part that is not required and fails leaves a gap. */
  required: boolean;
  /** Not every bundle has it, since it is newer than the format or applies to some items only. */
  added?: boolean;
  /** What the file holds if it is unavailable from the start. Default: `[]`. */
  empty?: unknown;
}

/** Where one kind of item lives in a mirror. */
export interface Kind {
  /** The `kind` of its index rows. */
  name: string;
  /** What people call it, such as "pull request". */
  noun: string;
  isReview: boolean;
  directory: string;
  /** Absent for a kind that stays out of the index, which other tools read. */
  openList?: string;
  /** The item itself comes first. */
  parts: readonly [Part, ...Part[]];
  /** The files that every bundle has: those of the parts that are not `added`. */
  files: readonly [string, ...string[]];
}

export function defineKind(kind: Omit<Kind, "files">): Kind {
  const [main, ...others] = kind.parts;
  return { ...kind, files: [main.file, ...others.filter(({ added }) => !added).map(({ file }) => file)] };
}

/** The files of one forge's mirrors. */
export interface Layout {
  provider: string;
  kinds: readonly Kind[];
  /** Further top-level files about the project. */
  projectFiles: readonly string[];
  /** Top-level files about the user, which are never published. */
  personalFiles: readonly string[];
  /** Fields of the project's files that are never stored or published. */
  secretFields?: readonly string[];
  /** Top-level lists that are fetched once a week, such as the labels. A mirror may lack them. */
  weeklyFiles?: readonly string[];
  /** Gives the content of a weekly file without what must not leave the machine, such as draft releases. */
  publishable?(file: string, content: unknown): unknown;
  /** The start of the checkpoints' paths, where the format fixes it. Default: below `.forge-sync/`. */
  checkpointPrefix?: string;
  /** The Rust tool writes no markers for this forge, but an item's own file can stand in for its list row. */
  adoptsWithoutMarkers?: boolean;
}

export interface ItemKey {
  kind: Kind;
  number: number;
}

/** A bundle's directory relative to the root, such as `issues/7`. It also names the item. */
export function bundlePath({ kind, number }: ItemKey): string {
  return `${kind.directory}/${number}`;
}

export function parseBundlePath(layout: Layout, path: string): ItemKey | undefined {
  const [, directory, digits] = /^([^/]+)\/([1-9]\d{0,14})$/.exec(path) ?? [];
  const kind = layout.kinds.find((candidate) => candidate.directory === directory);
  return kind && { kind, number: Number(digits) };
}

/** The top-level files that every complete mirror has. */
export function requiredFiles(layout: Layout): string[] {
  return [
    MANIFEST_FILE,
    INDEX_FILE,
    CHANGED_FILE,
    ...layout.kinds.flatMap((kind) => kind.openList ?? []),
    ...layout.projectFiles,
  ];
}

/** A layout's `publishable`, for a forge that marks such rows of `releases.json` with `draft`. */
export function withoutDraftReleases(file: string, content: unknown): unknown {
  if (file !== "releases.json") return content;
  return Array.isArray(content) ? content.filter((row) => isRecord(row) && !row.draft) : [];
}

export function withoutSecrets({ secretFields = [] }: Layout, project: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(project).filter(([key]) => !secretFields.includes(key)));
}
