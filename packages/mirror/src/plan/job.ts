// Nothing in this directory touches the disk or the network. Each function goes from values to a plan.
import { bundlePath, type Details, type IndexRow, type ItemKey, type SyncMeta } from "@x/format";
import type { Listed } from "../forge.js";

/** An item to fetch, with its list row if one is at hand. Without one, the forge is first asked for it. */
export interface Job extends ItemKey {
  listed?: Listed | undefined;
  /** "if-behind" ends if the bundle turns out to be current. "with-gaps" also asks for what was unavailable. */
  fetch: "if-behind" | "always" | "with-gaps";
  /** The job is dropped if the forge's pulse gives this verdict. "unknown" is its lack of one. */
  skipIfPulse?: readonly ("same" | "unknown")[];
  /** The state of its bundle, if the plan has just checked every file. */
  checked?: BundleState | undefined;
}

/** What is on disk of one item. */
export interface BundleState extends ItemKey {
  /** The files that it should have and lacks, its marker included. */
  missing: readonly string[];
  meta: SyncMeta | undefined;
  /** Every file has the checksum that the marker has for it. */
  isUntouched?: boolean;
}

/** An open item, as the index and the open lists have it. */
export interface OpenItem extends ItemKey {
  indexRow: IndexRow;
  /** Absent until the lists are loaded, or if they lack it. */
  listed?: Listed | undefined;
}

export type IndexChange =
  | { type: "put"; item: Listed; details: Details }
  | { type: "mark"; item: ItemKey; details: Details }
  /** A full listing lacks it, so its row is dropped until the forge says what became of it. */
  | { type: "unlist"; item: ItemKey }
  | { type: "remove"; item: ItemKey };

export interface Plan {
  index: IndexChange[];
  jobs: Job[];
  /** The open items that a full listing lacks. */
  vanished: ItemKey[];
}

export function jobFor({ kind, number }: ItemKey, listed: Listed | undefined, fetch: Job["fetch"]): Job {
  return { kind, number, listed, fetch };
}

/** Newest first, so that a run that exhausts its quota has fetched what people are reading. */
export function newestFirst(jobs: Iterable<Job>): Job[] {
  const timed = [...jobs].map((job) => ({ job, time: job.listed ? Date.parse(job.listed.updatedAt) : 0 }));
  return timed.sort((a, b) => b.time - a.time).map(({ job }) => job);
}

export function byPath<T extends ItemKey>(items: Iterable<T>): Map<string, T> {
  return new Map(Array.from(items, (item) => [bundlePath(item), item]));
}

export function belongsInIndex(item: Listed): boolean {
  return item.open && item.kind.openList !== undefined;
}

/** Revisions that were worked out in different ways say nothing about each other. */
function isSameRevision(item: Listed, stored: string | undefined): boolean {
  const prefix = (revision: string): string => revision.slice(0, revision.indexOf(":") + 1);
  return stored === undefined || stored.startsWith(item.revision) || prefix(stored) !== prefix(item.revision);
}

/** Whether a bundle is as new as the item's list row. */
export function detailsOf(item: Listed, bundle: BundleState | undefined): Details {
  const meta = bundle?.meta;
  if (!meta || bundle.missing.length > 0) return "missing";
  const same =
    Date.parse(meta.updated_at) === Date.parse(item.updatedAt) &&
    (meta.id ?? item.id) === item.id &&
    isSameRevision(item, meta.revision);
  return same && !meta.gone ? "current" : "stale";
}

export function isBehind(item: Listed, bundle: BundleState | undefined): boolean {
  return detailsOf(item, bundle) !== "current" || bundle?.meta?.unsettled === true;
}

/** A row from a checkpoint or a server's cache can be older than the bundle. */
export function predates(item: Listed, meta: SyncMeta | undefined): boolean {
  return meta !== undefined && Date.parse(item.updatedAt) < Date.parse(meta.updated_at);
}

/** When most open items of a kind vanish at once, the likelier cause is a login that could not see them. */
export function vanishedTogether(vanished: readonly ItemKey[], open: readonly ItemKey[]): boolean {
  const count = (keys: readonly ItemKey[], kind: ItemKey["kind"]): number =>
    keys.filter((key) => key.kind === kind).length;
  const kinds = [...new Set(vanished.map(({ kind }) => kind))];
  const emptied = kinds.filter((kind) => count(vanished, kind) > count(open, kind) / 2);
  return vanished.filter(({ kind }) => emptied.includes(kind)).length >= 2;
}
