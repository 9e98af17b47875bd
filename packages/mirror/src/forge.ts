// What a forge package gives the sync loop. A forge never touches the disk.
//
// The loop tells errors apart by their `code`:
// - ERR_RATE_LIMITED, with `retryInMs`, stops the run and leaves it to be resumed;
// - ERR_NO_ACCESS fails the run at once;
// - ERR_ITEM_MISSING makes the loop ask `locate` what became of the item;
// - any other fails only the item at hand.
import type { GoneReason, SyncMeta, Watch } from "./format/bundle.js";
import type { Summary } from "./format/index-file.js";
import type { ItemKey, Kind, Layout } from "./format/layout.js";
import type { Manifest } from "./format/manifest.js";
import type { Cache } from "./store/store.js";

/** An item as a list shows it. */
export interface Listed extends ItemKey {
  /** Unique on the forge, unlike the number. */
  id: number;
  updatedAt: string;
  open: boolean;
  /** Differs when the row shows a change that `updatedAt` may not. */
  revision: string;
  row: Record<string, unknown>;
}

/** A sign that a review changed without moving its `updated_at`. It names the review or its head commit. */
export interface Hint {
  id: number;
  version: string;
  number?: number;
  headSha?: string;
}

export interface Page {
  items?: Listed[];
  hints?: Hint[];
  /** Opaque, and kept in checkpoints. Absent on the last page. */
  next?: string;
}

export interface Listing {
  /** For people and checkpoints, such as "open issues". */
  name: string;
  read(cursor: string | undefined): Promise<Page>;
}

/** What the mirror already holds of an item. */
export interface Stored extends ItemKey {
  meta: SyncMeta | undefined;
  /** Undefined if the file is missing or damaged. */
  read: (file: string) => unknown;
}

export interface Fetched extends Pick<SyncMeta, "diff" | "incomplete" | "watch"> {
  /** Every file of the bundle, by name. */
  files: Record<string, unknown>;
  /** A time on the server's clock at or before the first request that the files come from. */
  since: number;
}

/** Files to replace in a bundle that is otherwise current, and the watch that holds from now on. */
export interface Patch {
  files: Record<string, unknown>;
  watch: Watch | undefined;
}

export interface Project {
  id: number;
  createdAt: string;
}

export interface Overview {
  /** Given if it was fetched anyway. */
  project?: Project;
  /** Top-level files, by name. */
  files?: Record<string, unknown>;
  /** It may grow during the attempt. */
  unsupported: string[];
  /** Kinds that the project has turned off. Their items leave the index and are not called gone. */
  disabled?: Kind[];
}

export interface Usage {
  requests: number;
  /** `resetAt` is in epoch milliseconds. */
  quota: { limit: number; remaining: number; resetAt: number } | undefined;
}

/** One attempt's use of a forge. */
export interface Connection {
  /** The first call of an attempt. */
  start(): Promise<Overview>;
  /** Asks anew each time. Throws ERR_NO_ACCESS if the project cannot be seen. */
  project(): Promise<Project>;
  listOpen(): Listing[];
  /** Items of any state, and hints, from `since` on. */
  listChanged(since: string): Listing[];
  /** At least the closed items. */
  listClosed(): Listing[];
  /** `thorough` asks to try again what was unavailable before. */
  fetch(item: Listed, stored: Stored, thorough: boolean): Promise<Fetched>;
  /** Follows up hints and, with `poll`, the watched checks. "stale" asks for a whole fetch. */
  recheck(stored: Stored, hints: readonly Hint[], poll: boolean): Promise<Patch | "stale" | undefined>;
  /** Finds one item. It calls it gone only if the project was still readable afterwards. */
  locate(key: ItemKey): Promise<Listed | GoneReason | "disabled">;
  /** The latest time that the server is known to have reached. */
  now(): number;
  usage(): Usage;
  /** The last call of an attempt, also after a failure. */
  finish?(): void;
}

export interface ConnectOptions {
  signal: AbortSignal;
  cache: Cache;
}

export interface Forge {
  layout: Layout;
  identity: string;
  apiUrl: string;
  authenticated: boolean;
  /** How many requests may be under way at once. */
  concurrency: number;
  /** How long after `updated_at` a further change may still leave it unmoved. */
  settleMs: number;
  /** The start of its checkpoints' paths, relative to the root. */
  checkpointPrefix: string;
  /** List every open item on each run. Otherwise `since` stays still while nothing changes. */
  relistsOpen: boolean;
  /** Backfill the closed items. */
  closed: boolean;
  connect(options: ConnectOptions): Connection;
  /** Reads a list row, and throws if it is none. Given a bundle's first file, `open` must be right too. */
  describe(kind: Kind, row: unknown): Listed;
  /** `main` gives the bundle's first file, if there is one. */
  summarise(item: Listed, main: () => unknown): Summary;
  /** A `JSON.stringify` replacer that drops what changes all the time and does not count as a change. */
  dropNoise?: (this: unknown, key: string, value: unknown) => unknown;
  /** Throws if this forge must not even be asked whether that mirror is of its project. */
  checkManifest?(manifest: Manifest): void;
  /** Whether a bundle's first file can stand in for its list row, so that one without a marker can be adopted. */
  mainIsRow?: boolean;
}
