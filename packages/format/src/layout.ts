import type { PrivatePlace } from "./privacy/places.js";

export const MANIFEST_FILE = "manifest.json";
export const INDEX_FILE = "index.json";
export const CHANGED_FILE = "changed-items.json";
export const WARNING_FILE = "README-PRIVATE.txt";
export const META_FILE = "sync-meta.json";
/** Holds the lock, caches, ledger and history. Readers ignore it. */
export const STATE_DIRECTORY = ".forge-sync";
/** Outlives a manifest that is deleted, or rewritten by a program that does not know the field. */
export const AUTHENTICATED_MARK = `${STATE_DIRECTORY}/authenticated`;
/** The paths of the deleted items that the user has erased, which tell those from bundles that were lost by accident. */
export const FORGOTTEN_FILE = `${STATE_DIRECTORY}/forgotten.json`;

/** Bare git repositories. */
export const CODE_DIRECTORY = "code.git";
export const WIKI_DIRECTORY = "wiki.git";
/** Says that a repository was saved. It tells one that is lost from one that a published copy, or the project, never had. */
export function repositoryMark(directory: string): string {
  return `${STATE_DIRECTORY}/has-${directory}`;
}
export const RELEASE_FILES_DIRECTORY = "release-files";
/** The project's description, topics and default branch. */
export const ABOUT_FILE = "about.json";
/** The labels that items have, and that belong to the project's organisation. */
export const OWNER_LABELS_FILE = "organisation-labels.json";

/** An item whose number the forge has given to another is kept under that number plus this, or a multiple of it. */
export const SET_ASIDE_STEP = 100_000_000;

/** One file of a bundle. */
export interface Part {
  file: string;
  /** It takes a request, and holds the item's own words. A part that fails leaves a gap, but if every required one does, the item is owed. */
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
  /** Top-level lists that are fetched once a week, such as the labels. A mirror may lack them. */
  weeklyFiles?: readonly string[];
  /** The git refs of reviews' heads, with a star in place of the number. */
  reviewRefs?: string;
  /** What in its files is private, or is a copy of another item's text. */
  privatePlaces?: readonly PrivatePlace[];
  /** Of `code.git` and `wiki.git`, those that a public project keeps for its members. It gets the project's own file. */
  restrictedRepositories?(project: Record<string, unknown>): string[];
  /** The fields of the project's own file on which those places depend. */
  accessFields?: readonly string[];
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

/** The top-level JSON files about the project that a mirror may lack. */
export function optionalFiles(layout: Layout): string[] {
  return [...(layout.weeklyFiles ?? []), ABOUT_FILE, OWNER_LABELS_FILE];
}
