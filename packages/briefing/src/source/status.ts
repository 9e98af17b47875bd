import { describeGap, EXTRA_GAPS, hasBackfilled, isCaughtUp, type Details, type Manifest } from "@x/format";
import { age, plural } from "../words.js";
import { isIndexed, type Mirror } from "./mirror.js";
import { describeTurnedOff, turnedOffKinds } from "./turned-off.js";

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

export function countDetails(
  mirror: Mirror,
  items: readonly { kind: string; state: string; details: Details }[],
): Coverage["details"] {
  const counts = { current: 0, stale: 0, missing: 0 };
  for (const { kind, state, details } of items)
    if (state === "open" && isIndexed(mirror, kind)) counts[details]++;
  return counts;
}

/** A listing that the forge would not give can hide items or changes. A file's gap is told where that file is used. */
function listingGaps({ gaps = {} }: Manifest): string[] {
  return Object.keys(gaps)
    .filter((name) => !name.endsWith(".json") && !Object.values<string>(EXTRA_GAPS).includes(name))
    .map((name) => `${describeGap(name)} is unavailable`);
}

function withheldNote({ withheld = [] }: Manifest): string[] {
  return withheld.length > 0
    ? [`private parts of ${plural(withheld.length, "item")} not in this published copy`]
    : [];
}

export function statusOf(mirror: Mirror, { listed, details }: Coverage): SourceStatus {
  const { dir, manifest, normaliser } = mirror;
  const unknown = [
    listed ? "" : "which items are open is unknown",
    details.missing > 0 ? `details of ${plural(details.missing, "item")} unknown` : "",
    details.stale > 0 ? `latest activity of ${plural(details.stale, "item")} unknown` : "",
  ].filter(Boolean);
  // A run that caught up and owes no item has failed only to raise the alarm about a rollback.
  const isAfterRollback =
    manifest.state === "failed" && isCaughtUp(manifest) && !manifest.owed && !!manifest.rollback;
  const state = isAfterRollback ? "complete" : manifest.state;
  const backfilled = normaliser.mirrorsClosed
    ? manifest.last_complete_at !== null
    : hasBackfilled(manifest, normaliser.layout);
  return {
    source: manifest.identity,
    provider: manifest.provider,
    dir,
    state: state === "complete" && unknown.length > 0 ? "partial" : state,
    last_complete_at: manifest.last_complete_at,
    open: listed ? details.current + details.stale + details.missing : null,
    details,
    closed_history: backfilled && !manifest.backfill_in_progress,
    unknown: [
      ...unknown,
      ...turnedOffKinds(mirror).map(describeTurnedOff),
      ...listingGaps(manifest),
      ...withheldNote(manifest),
      ...(isAfterRollback ? ["the server was rolled back, and the mirror keeps what it lost"] : []),
    ],
  };
}

/** How old and complete a mirror is, and what it does not know. */
export function describeSource(source: SourceStatus, now: string): string {
  const { state, last_complete_at: at, open, unknown } = source;
  const elapsed = age(at, now);
  const when = elapsed === "0m" ? "just now" : `${elapsed} ago`;
  const synced =
    at === null ? "never complete" : `${state === "complete" ? "synced" : "last complete"} ${when}`;
  const word = state === "failed" ? "last sync failed" : state;
  return [word, synced, open === null ? "" : `${open} open`, ...unknown].filter(Boolean).join(", ");
}
