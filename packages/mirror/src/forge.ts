// What a forge package gives the sync loop. A forge never touches the disk.
//
// The loop tells errors apart by their `code`:
// - ERR_RATE_LIMITED, with `retryInMs`, stops the run and leaves it to be resumed;
// - ERR_NO_ACCESS fails the run at once, and is only for the project itself and its main listing;
// - ERR_ITEM_MISSING makes the loop ask `locate` what became of the item;
// - any other costs only the part or the item at hand. `parts.ts` says more.
import type { Remote } from "@x/code";
import type { GoneReason, ItemKey, Kind, Normaliser, ReleaseFile, Summary, SyncMeta, Watch } from "@x/format";
import type { Upload, Uploads, UploadSink } from "./attachments/uploads.js";
import type { Cache } from "./store/store.js";

/** An item as a list shows it. */
export interface Listed extends ItemKey {
  /** Unique on the forge, unlike the number. */
  id: number;
  updatedAt: string;
  open: boolean;
  /**
   * Differs when the row shows a change that `updatedAt` may not. Make it of chosen fields, so that a new
   * field refetches nothing. Prefix it, as in "2:…", when you change them: unlike prefixes are not compared.
   * A revision that is a prefix of the stored one counts as unchanged, so put fields that may be missing last.
   */
  revision: string;
  row: Record<string, unknown>;
}

/** A sign that an item changed without moving its `updated_at`. It names the item, or a review's head commit. */
export interface Hint {
  id: number;
  version: string;
  number?: number;
  /** The name of the kind that `number` is of. Default: a review. */
  kind?: string;
  headSha?: string;
}

/** How much a look at an item may cost. Each weekly pass looks at all, and at each thoroughly at least once a quarter. */
export type Look = "quick" | "thorough";

/** A file of an item that is not fetched yet. The rows of an array are added to those written before. */
export interface EarlyFile extends ItemKey {
  file: string;
  content: unknown;
}

export interface Page {
  items?: Listed[];
  hints?: Hint[];
  early?: EarlyFile[];
  /** Of a backfill: the items that may have changed although their rows have not. Each is given a `recheck`. */
  lookAgain?: ItemKey[];
  /** Why the page lacks an item that it should hold. The mirror shows that as a gap. */
  gap?: string;
  /** Opaque, and kept in checkpoints. Absent on the last page. */
  next?: string;
}

export interface Listing {
  /** For people and checkpoints, such as "open issues". */
  name: string;
  /**
   * The kinds of which it gives every item in its scope. A stored item that it lacks is then asked for, and may be
   * gone. A listing of open items or closed ones must say this.
   */
  kinds?: readonly Kind[];
  /** The run goes on if it fails, and a later run reads what was missed. No listing of a backfill stops a run. */
  optional?: boolean;
  /** The weekly pass reads it again from the pass before, since nothing else would show what a wrong answer hid. */
  rereadWeekly?: boolean;
  /** An optional listing is read no more often than this. */
  intervalMs?: number;
  /** Listings of early files, which are read before the first backfill of this one. */
  early?: Listing[];
  read(cursor: string | undefined): Promise<Page>;
}

/** The open items; those that a backfill should fetch; or the items and hints that changed from a time on. */
export type Scope = "open" | "backfill" | { since: string };

/** What the mirror already holds of an item. */
export interface Stored extends ItemKey {
  meta: SyncMeta | undefined;
  /** Undefined if the file is missing or damaged. The marker tells whether it is only an earlier version. */
  read: (file: string) => unknown;
  /** True if the weekly pass has just found every file to be exactly as it was stored. */
  isUntouched?: boolean | undefined;
}

/** Files to replace in a bundle, and the watch that holds from now on. */
export interface Patch {
  /** By name: the content, the Error that prevented it, or `ABSENT`. A file that is left out stays as it is. */
  files: Record<string, unknown>;
  /** The files that the forge cut off at its own limit. */
  truncated?: readonly string[];
  watch?: Watch | undefined;
}

export interface Fetched extends Patch, Pick<SyncMeta, "diff" | "pulse"> {
  /** A time on the server's clock at or before the first request that the files come from. */
  since: number;
  /** The forge may not have made up its mind, as about a conflict, so the next run fetches the item again. */
  lookAgain?: boolean;
}

export interface Project {
  id: number;
  createdAt: string;
  /** What the forge calls it now, with its owner. */
  name?: string | undefined;
  /** Whether anyone can read its items without a login. */
  isPublic: boolean;
  /** The kinds that it has turned off. */
  disabled?: readonly Kind[];
  /** False if its code or its wiki is turned off. A wiki that is on may still have no page. */
  hasCode?: boolean;
  hasWiki?: boolean;
  about?: About;
}

/** The content of `about.json`. */
export interface About {
  description: string;
  website: string | null;
  topics: string[];
  default_branch: string | null;
}

/** How to reach the git repositories of a forge's server. `path` is a project's name with ".git" or ".wiki.git". */
export interface GitAccess {
  /** `ca` holds the authorities to trust, as PEM. */
  remote(path: string): Promise<Omit<Remote, "caFile"> & { ca?: string | undefined }>;
  /** Asks where some LFS files are, and gives the means to download each. */
  lfs(
    path: string,
    objects: readonly { oid: string; size: number }[],
  ): Promise<(oid: string, sink: UploadSink) => Promise<unknown>>;
}

export interface Overview {
  /** Given if it was fetched anyway. */
  project?: Project;
  /** Top-level files by name: the content, or the Error that prevented it. */
  files?: Record<string, unknown>;
  /** How to fetch each of the layout's weekly files. */
  weekly?: Record<string, () => Promise<unknown>>;
  /** It may grow during the attempt. */
  unsupported: string[];
  /** Kinds that the project has turned off. Their items leave the index and are not called gone. */
  disabled?: Kind[];
  /** List every open item on each run, for a forge whose rows show changes that move no `updated_at`. */
  relistOpen?: boolean;
  /** How many open items the project counts. When that falls below the index, the open items are listed. */
  openCount?: number | undefined;
}

export interface Usage {
  /** The latest time that the server is known to have reached. */
  now: number;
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
  list(scope: Scope): Listing[];
  /** `retry` asks for the parts that were unavailable before, which a forge may otherwise leave out. */
  fetch(item: Listed, stored: Stored, retry: boolean): Promise<Fetched>;
  /**
   * Follows up hints and, with `poll`, the marker's watch. `look` is given for an item that a page named in
   * `lookAgain`. "stale" asks for a whole fetch.
   */
  recheck(
    stored: Stored,
    hints: readonly Hint[],
    poll: boolean,
    look?: Look,
  ): Promise<Patch | "stale" | undefined>;
  /** Finds one item. Before the loop believes that it is gone, it checks that the project is still readable. */
  locate(key: ItemKey): Promise<Listed | GoneReason | "disabled">;
  /**
   * Asks cheaply about many items at once, before any of them is fetched, and tells by `bundlePath`
   * whether each differs from its bundle. It leaves out those that it cannot judge, and does not throw.
   * `thorough` marks the weekly pass, which should also find files that were changed on disk.
   * `onFailure` is told why, if it leaves out an item because the forge failed.
   */
  pulse?(
    items: readonly { item: Listed; stored: Stored }[],
    thorough: boolean,
    onFailure: (error: Error) => void,
  ): Promise<ReadonlyMap<string, "same" | "changed">>;
  /** How to recognise and download the files that people attach. It is called after `start`. */
  uploads?(): Uploads;
  /** How to download a file of a release. Undefined if it is on another site, so that only its link is kept. */
  releaseFile?(file: ReleaseFile): Upload["download"] | undefined;
  git?(): Promise<GitAccess>;
  usage(): Usage;
  /** The last call of an attempt, also after a failure. */
  finish?(): void;
}

export interface ConnectOptions {
  signal: AbortSignal;
  cache: Cache;
  /** The id of the mirror's project, once a run has learnt it. */
  projectId?: number | undefined;
}

/** One project on one server. */
export interface Forge {
  /** Its files, and what they mean. */
  normaliser: Normaliser;
  identity: string;
  apiUrl: string;
  /** The user named no address. A mirror of another server is then refused before any request is made. */
  apiUrlAssumed: boolean;
  authenticated: boolean;
  /** How many requests may be under way at once. */
  concurrency: number;
  /** How long after `updated_at` a further change may still leave it unmoved. */
  settleMs: number;
  /** Gets the token, once the directory is known to be of this server and before anything is written. */
  logIn?(signal?: AbortSignal): Promise<void>;
  connect(options: ConnectOptions): Connection;
  /** Reads a list row, and throws if it is none. Given a bundle's first file, `open` must be right too. */
  describe(kind: Kind, row: unknown): Listed;
  /** An open item's row of the index. `main` gives the bundle's first file, if there is one. */
  summarise(item: Listed, main: () => unknown): Summary;
  /** A `JSON.stringify` replacer that drops what changes all the time and does not count as a change. */
  dropNoise?: (this: unknown, key: string, value: unknown) => unknown;
}
