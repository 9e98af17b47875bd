// All that a sync must look at again although no list of changes will show it: one table, and one plan made from it.
import type { Manifest, SyncMeta, Watch } from "@x/format";
import { DAILY_MS, DAY_MS, HOUR_MS, WEEK_MS } from "../time.js";
import { expiryOf } from "./watches.js";

/** Why an item is looked at again. The subject is its `bundlePath`, and its marker is the lasting record. */
export const ITEM_REASONS = [
  // It was fetched so early that it may still have changed without a sign.
  "unsettled",
  // One of its files could not be fetched.
  "gap",
  // The login may not read one of its files.
  "permission",
  // Its checks may yet change.
  "checks",
  // It may be ready to merge, which a late check or a conflict would end.
  "approved",
] as const;

export type Reason =
  | (typeof ITEM_REASONS)[number]
  // Nothing of an item arrived, or a published copy lacks it. The subject is its `bundlePath`.
  | "owed"
  // The open items have to be listed, since the last listing may have been wrong.
  | "open items"
  // A feed, by name, is behind the cursor. It has been read up to `lookedAt`.
  | "lagging feed"
  // A listing, by name, is read only so often.
  | "listing"
  // A top-level file, by name, could not be fetched.
  | "file"
  // An attachment, a release's file or an LFS file could not be fetched.
  | "upload"
  // The forge did not give a commit, by hash, that a review names.
  | "commit"
  // The project's name, description and features, on a forge that does not tell them in every run.
  | "project"
  | "pulse"
  | "weekly files"
  | "weekly pass";

/** One row of the table. Times are epoch milliseconds on the server's clock. */
export interface Due {
  reason: Reason;
  /** Empty for the project as a whole. */
  subject: string;
  lookedAt: number;
  /** How long after `lookedAt` the next look is due. With 0, that is the next run. */
  pauseMs: number;
  /** How many looks in a row have failed. */
  tries?: number;
  /** Of a permission: the files that need it. */
  files?: string[];
  /** Of checks: the head commit, by which a hint finds a review that has left the index. */
  headSha?: string | undefined;
}

const FIRST_PAUSE_MS = 15 * 60_000;
/** A link that is refused on so many days is most likely dead, and old projects have many of those. */
const DAILY_UPLOAD_TRIES = 14;
const MOST_UPLOAD_WEEKS = 13;
/** Checks that have not moved for long are polled again after this share of that time. */
const REST_SHARE = 1 / 7;
/** A look that seems to lie further ahead than this was timed by a wrong clock. */
const CLOCK_SLACK_MS = 60_000;

/** No pause is longer than a day, so that a mirror is whole soon after its server has recovered. */
export function pauseAfterFailure(tries: number, isRefusal: boolean): number {
  if (isRefusal) return DAILY_MS;
  return tries === 1 ? 0 : Math.min(FIRST_PAUSE_MS * 2 ** (tries - 2), DAILY_MS);
}

/** A 404 can be a lack of access, so no upload is ever given up. */
export function pauseForUpload(tries: number, isRefusal: boolean): number {
  if (!isRefusal || tries < DAILY_UPLOAD_TRIES) return pauseAfterFailure(tries, isRefusal);
  return WEEK_MS * Math.min(2 ** (tries - DAILY_UPLOAD_TRIES), MOST_UPLOAD_WEEKS);
}

/** A commit that a forge has thrown away hardly comes back, and each one costs a request. */
export function pauseForCommit(tries: number): number {
  return Math.min(DAILY_MS * 4 ** (tries - 1), MOST_UPLOAD_WEEKS * WEEK_MS);
}

function pauseForChecks(watch: Watch, isOpen: boolean, lookedAt: number): number {
  const age = lookedAt - Date.parse(watch.since);
  if (!(age >= (watch.reason === "unfinished" ? DAY_MS : HOUR_MS))) return 0;
  // A watch that runs out gets a last look, since its check may have moved before it did.
  return Math.min(age * REST_SHARE, expiryOf(watch, isOpen) - lookedAt);
}

/** The rows for an item that was last asked for at `lookedAt`, and has this marker. */
export function dueOfMarker(
  subject: string,
  marker: Partial<SyncMeta>,
  isOpen: boolean,
  lookedAt: number,
): Due[] {
  const { watch, gone, unsettled } = marker;
  if (gone) return [];
  const rows: Due[] = [];
  const add = (reason: Reason, pauseMs: number, more?: Partial<Due>): number =>
    rows.push({ reason, subject, lookedAt, pauseMs, ...more });
  const gaps = Object.entries(marker.gaps ?? {});
  const retryTimes = gaps.flatMap(([, { retry_at: at }]) => (at === undefined ? [] : Date.parse(at) || 0));
  const files = gaps.flatMap(([file, gap]) => (gap.lacks_permission ? file : []));

  // The retry of a gap fetches the whole item, and must keep its pause.
  if (retryTimes.length > 0) add("gap", Math.min(...retryTimes) - lookedAt);
  else if (unsettled) add("unsettled", 0);
  if (files.length > 0) add("permission", 0, { files });
  if (watch?.reason === "approved") add("approved", DAILY_MS);
  else if (watch) add("checks", pauseForChecks(watch, isOpen, lookedAt), { headSha: watch.sha });
  return rows;
}

/** The rows whose lasting record is the manifest. */
export function dueOfManifest(manifest: Readonly<Manifest>): Due[] {
  const { owed = [], withheld = [], feeds = {}, last_reconciliation_at: lastPass } = manifest;
  const cursor = manifest.cursor.next_safe;
  const row = (reason: Reason, at?: string | null, pauseMs = 0, subject = ""): Due => ({
    reason,
    subject,
    lookedAt: at ? Date.parse(at) : 0,
    pauseMs,
  });
  return [
    ...[...owed, ...withheld].map((path) => row("owed", null, 0, path)),
    ...Object.entries(feeds).map(([name, since]) => row("lagging feed", since, 0, name)),
    ...(manifest.vanished_at || manifest.listing_in_progress ? [row("open items")] : []),
    row("weekly files", manifest.weekly_files_at, WEEK_MS),
    // A first sync fetches everything, so no pass is due before it has ended.
    ...(lastPass || cursor ? [row("weekly pass", lastPass, WEEK_MS)] : []),
    // A cursor in the future came from a wrong clock, and has hidden changes.
    ...(cursor ? [row("weekly pass", cursor, Infinity)] : []),
  ];
}

export function isDue({ lookedAt, pauseMs }: Due, now: number): boolean {
  return pauseMs <= 0 || now - lookedAt >= pauseMs || lookedAt > now + CLOCK_SLACK_MS;
}

export interface DuePlan {
  /** The rows that are due. The longest unvisited come first, so that a small quota reaches all in turn. */
  due(...reasons: Reason[]): Due[];
  /** The rows of one reason, due or not. */
  all(reason: Reason): Due[];
}

export function planDueWork(table: readonly Due[], now: number): DuePlan {
  const due = table.filter((row) => isDue(row, now)).sort((a, b) => a.lookedAt - b.lookedAt);
  return {
    due: (...reasons) => due.filter(({ reason }) => reasons.includes(reason)),
    all: (reason) => table.filter((row) => row.reason === reason),
  };
}
