import { msOf } from "../digest/cause.js";
import { newsOf } from "./changes.js";
import { itemKey, seenOf, type Marker } from "./marker.js";
import type { Evidence, Ruling } from "./rules.js";
import { SECTIONS, type Briefing } from "./types.js";

function keysIn(briefing: Briefing, dir: string): Set<string> {
  const items = SECTIONS.flatMap((section) => briefing.sections[section]).filter((item) => item.dir === dir);
  return new Set(items.map(({ kind, number }) => itemKey({ kind, number: number ?? 0 })));
}

/** The marker after reading `shown`, which has some or all of `ruling`. What was not shown stays new. */
export function nextMarker(
  evidence: Evidence,
  before: Marker | undefined,
  ruling: Ruling,
  shown: Briefing,
): Marker {
  const { mirror, digests, baseline, listed } = evidence;
  const { manifest } = mirror;
  const read = keysIn(shown, mirror.dir);
  const leftOut = new Set(ruling.placements.map(({ item }) => itemKey(item)).filter((key) => !read.has(key)));
  // A mirror that is behind will bring in activity from before this briefing began.
  const floorMs =
    before?.floor_ms ?? Math.min(baseline.sinceMs, msOf(manifest.last_complete_at, manifest.started_at));
  const acknowledged = before && { sinceMs: before.floor_ms, marker: before };
  const items = { ...before?.items };
  for (const key of read) items[key] = undefined;
  for (const digest of digests) {
    const key = itemKey(digest);
    const earlier = before?.items[key];
    const seen = seenOf(digest);
    // With an explicit time, a briefing need not even hold all that is new since the last one.
    const against =
      baseline.marker || !acknowledged ? leftOut.has(key) && baseline : !read.has(key) && acknowledged;
    const isUnread = against && newsOf(mirror, digest, against).causes.length > 0;
    if (isUnread) items[key] = before?.listed ? earlier : (earlier ?? null);
    else if (earlier && earlier[1] > seen[1]) items[key] = earlier;
    else items[key] = [seen[0], seen[1], seen[2], seen[3] ?? earlier?.[3] ?? null];
  }
  return {
    version: 1,
    acknowledged_at: shown.generated_at,
    synced_ms: Math.max(before?.synced_ms ?? 0, msOf(manifest.started_at)),
    listed: listed || (before?.listed ?? false),
    floor_ms: floorMs,
    items,
  };
}
