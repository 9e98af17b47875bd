import { itemKey, laterOf, seenOf } from "../activity/seen.js";
import { msOf } from "../entries.js";
import { newsOf } from "./changes.js";
import type { Acknowledgement } from "./acknowledgement-file.js";
import type { MirrorInput, PlacedItem } from "./classification.js";
import type { Briefing } from "./types.js";

function keysIn(briefing: Briefing, dir: string): Set<string> {
  const items = [briefing.up_next, ...Object.values(briefing.sections)]
    .flat()
    .filter((item) => item.dir === dir);
  return new Set(items.map(({ kind, number }) => itemKey({ kind, number: number ?? 0 })));
}

/** The acknowledgement after reading `shown`, which has some or all of `placedItems`. What was not shown stays new. */
export function nextAcknowledgement(
  input: MirrorInput,
  before: Acknowledgement | undefined,
  placedItems: readonly PlacedItem[],
  shown: Briefing,
): Acknowledgement {
  const { mirror, activities, baseline, listed } = input;
  const { manifest } = mirror;
  const read = keysIn(shown, mirror.dir);
  const leftOut = new Set(placedItems.map(itemKey).filter((key) => !read.has(key)));
  // A mirror that is behind will later bring in activity from before `sinceMs`, which must count as new.
  const floorMs =
    before?.floor_ms ?? Math.min(baseline.sinceMs, msOf(manifest.last_complete_at, manifest.started_at));
  const acknowledged = before && { sinceMs: before.floor_ms, acknowledgement: before };
  const items = { ...before?.items };
  for (const key of read) items[key] = undefined;
  for (const activity of activities) {
    const key = itemKey(activity);
    const earlier = before?.items[key];
    const seen = seenOf(activity);
    // An item stays unread if it has news that was not shown. Usually that means it was left out for space.
    // With `sinceMs`, the briefing may also lack news from between the last acknowledgement and that time.
    const against =
      baseline.acknowledgement || !acknowledged
        ? leftOut.has(key) && baseline
        : !read.has(key) && acknowledged;
    const isUnread = against && newsOf(mirror, activity, against).reasons.length > 0;
    if (isUnread) items[key] = before?.listed ? earlier : (earlier ?? null);
    else items[key] = earlier ? laterOf(earlier, seen) : seen;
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
