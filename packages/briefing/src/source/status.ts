import type { Details, Manifest } from "@x/mirror/read";
import { plural } from "../render/words.js";
import type { Facts } from "./listing.js";
import { isIndexed, type Mirror } from "./mirror.js";

/** How old and how complete a mirror is. */
export interface SourceStatus {
  source: string;
  provider: string;
  dir: string;
  state: Manifest["state"];
  last_complete_at: string | null;
  /** Null until the open items have been listed. */
  open: number | null;
  /** Of the open items. */
  details: Record<Details, number>;
  /** Whether closed items go back to the project's start. */
  closed_history: boolean;
  /** What is not known, in words. */
  unknown: string[];
}

/** What a cache knows of its mirror as a whole. */
export interface Coverage {
  listed: boolean;
  details: Record<Details, number>;
}

export function countDetails(mirror: Mirror, items: readonly Facts[]): Coverage["details"] {
  const counts = { current: 0, stale: 0, missing: 0 };
  for (const { kind, state, details } of items)
    if (state === "open" && isIndexed(mirror, kind)) counts[details]++;
  return counts;
}

export function statusOf({ dir, manifest, normaliser }: Mirror, { listed, details }: Coverage): SourceStatus {
  const unknown = [
    listed ? "" : "which items are open is unknown",
    details.missing > 0 ? `details of ${plural(details.missing, "item")} unknown` : "",
    details.stale > 0 ? `latest activity of ${plural(details.stale, "item")} unknown` : "",
  ].filter(Boolean);
  // A kind that stays out of the index is always backfilled, which says nothing of closed issues and reviews.
  const unindexed = normaliser.layout.kinds.flatMap(({ openList, directory }) => (openList ? [] : directory));
  const backfilled = normaliser.mirrorsClosed
    ? manifest.last_complete_at !== null
    : (manifest.backfilled ?? []).some((name) => !unindexed.includes(name));
  return {
    source: manifest.identity,
    provider: manifest.provider,
    dir,
    state: manifest.state === "complete" && unknown.length > 0 ? "partial" : manifest.state,
    last_complete_at: manifest.last_complete_at,
    open: listed ? details.current + details.stale + details.missing : null,
    details,
    closed_history: backfilled && !manifest.backfill_in_progress,
    unknown,
  };
}
