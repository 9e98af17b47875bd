// Marks as read what a view has offered, and nothing else.
import { lastSeenMs, laterOf, readSeen, seenOf } from "../activity/seen.js";
import { itemKey } from "../item-key.js";
import { readCatalog, type Catalog } from "../cache/catalog.js";
import type { CacheOptions } from "../cache/directory.js";
import type { Mirror } from "../source/mirror.js";
import type { Acknowledgement } from "./acknowledgement-file.js";
import { changeAcknowledgement } from "./acknowledgement.js";
import { newsOf, type Baseline } from "./changes.js";
import type { Offer, Sighting } from "./sighting.js";
import { snoozeFloors } from "./snooze-files.js";
import type { StateOptions } from "./state-paths.js";

function firstAcknowledgement({ sinceMs, completeMs }: Offer): Acknowledgement {
  return {
    version: 1,
    acknowledged_at: new Date(sinceMs).toISOString(),
    synced_ms: 0,
    listed: false,
    // A mirror that is behind will later bring in activity from before `sinceMs`, which must count as new.
    floor_ms: Math.min(sinceMs, completeMs),
    items: {},
  };
}

/** Takes in the items that the acknowledgement does not know yet. Those that have news stay unread. */
function withAllItems(
  mirror: Mirror,
  { activities, status }: Catalog,
  acknowledgement: Acknowledgement,
  baseline: Baseline,
): Acknowledgement {
  const items = { ...acknowledgement.items };
  for (const activity of activities) {
    const key = itemKey(activity);
    if (items[key]) continue;
    const { reasons, speakers } = newsOf(mirror, activity, { ...baseline, acknowledgement });
    if (reasons.length + speakers.length === 0) items[key] = seenOf(activity);
    else if (!acknowledgement.listed) items[key] = null;
  }
  return { ...acknowledgement, items, listed: acknowledgement.listed || status.open !== null };
}

function afterSighting(
  stored: Acknowledgement["items"][string],
  { seen }: Sighting,
  isOutdated: boolean,
): Acknowledgement["items"][string] {
  // An item that left the index before it had a bundle is forgotten once that has been told.
  if (!seen) return stored && readSeen(stored).participants ? stored : undefined;
  if (!stored) return seen;
  return isOutdated ? laterOf(seen, stored) : laterOf(stored, seen);
}

function withOffer(before: Acknowledgement, offer: Offer): Acknowledgement {
  const [items, dismissed] = [{ ...before.items }, { ...before.dismissed }];
  for (const sighting of offer.items) {
    const [key, { seen }] = [itemKey(sighting), sighting];
    items[key] = afterSighting(items[key], sighting, offer.syncedMs < before.synced_ms);
    // A briefing is read in passing. Only who marks the one item says that it wants no answer.
    if (!offer.isBriefing && seen && readSeen(seen).state !== "open")
      dismissed[key] = Math.max(dismissed[key] ?? 0, lastSeenMs(seen));
  }
  const lookedMs = Math.max(Date.parse(before.acknowledged_at), offer.isBriefing ? offer.atMs : 0);
  return {
    ...before,
    acknowledged_at: new Date(lookedMs).toISOString(),
    synced_ms: Math.max(before.synced_ms, offer.syncedMs),
    items,
    dismissed,
  };
}

/**
 * Gives the function that puts these items back as they were, except those that have been marked again since. It keeps
 * only their part of `before`, since a reader holds many of these and an acknowledgement can be large.
 */
function undoerOf(
  keys: readonly string[],
  before: Acknowledgement,
  mark: string | undefined,
): (now: Acknowledgement) => Acknowledgement {
  const earlier = keys.map((key) => ({
    key,
    items: before.items[key],
    dismissed: before.dismissed?.[key],
    marks: before.marks?.[key],
  }));
  return (now) => {
    const [items, dismissed, marks] = [{ ...now.items }, { ...now.dismissed }, { ...now.marks }];
    for (const each of earlier.filter(({ key }) => marks[key] === mark)) {
      items[each.key] = each.items;
      dismissed[each.key] = each.dismissed;
      marks[each.key] = each.marks;
    }
    return { ...now, items, dismissed, marks };
  };
}

/**
 * Marks the items of an offer as read, as they were when it was made. What came later stays new, and what has been
 * marked since stays read. It gives the function that undoes it.
 */
export function markRead(
  mirror: Mirror,
  offer: Offer,
  options: CacheOptions & StateOptions = {},
): () => void {
  return store(mirror, offer, options, Math.random().toString(36).slice(2, 8));
}

/** Like `markRead`, but with no way back. That spares a mark for each item, which every later reading would parse. */
export function markReadForGood(mirror: Mirror, offer: Offer, options: CacheOptions & StateOptions): void {
  store(mirror, offer, options, undefined);
}

function store(
  mirror: Mirror,
  offer: Offer,
  options: CacheOptions & StateOptions,
  mark: string | undefined,
): () => void {
  const { stateDir } = options;
  const catalog = offer.isBriefing ? readCatalog(mirror, options) : undefined;
  const keys = offer.items.map(itemKey);
  let undo = (now: Acknowledgement): Acknowledgement => now;
  changeAcknowledgement(mirror, stateDir, (stored) => {
    const known = stored ?? firstAcknowledgement(offer);
    const baseline = {
      sinceMs: stored?.floor_ms ?? offer.sinceMs,
      snoozedSinceMs: snoozeFloors(mirror, stateDir),
    };
    const before = catalog ? withAllItems(mirror, catalog, known, baseline) : known;
    undo = undoerOf(keys, before, mark);
    const marks = { ...before.marks, ...Object.fromEntries(keys.map((key) => [key, mark])) };
    return { ...withOffer(before, offer), marks };
  });
  return () => changeAcknowledgement(mirror, stateDir, (now) => now && undo(now));
}
