// Hides items from briefings, and brings them back.
import { rmSync } from "node:fs";
import { unlessMissing, type ItemKey } from "@x/format";
import { summarise } from "../activity/activity.js";
import { asHeard } from "../activity/as-heard.js";
import { lastSeenMs, readSeen } from "../activity/seen.js";
import { itemKey } from "../item-key.js";
import { msOf } from "../entries.js";
import { findItem, keysFor } from "../reference.js";
import { loadItem, type MirroredItem } from "../source/item.js";
import { factsOf, listItemOf, type ListItem } from "../facts/facts.js";
import type { Mirror } from "../source/mirror.js";
import { groupTodos, readTodos } from "../source/todos.js";
import { unreadBaseline } from "./acknowledgement.js";
import { sinceMsFor } from "./changes.js";
import { sightingOf, type Sighting } from "./sighting.js";
import { readSnooze, readSnoozes, snoozeFiles, writeSnooze, type Snooze } from "./snooze-files.js";
import type { StateOptions } from "./state-paths.js";
import { isOver } from "./waking.js";

export interface SnoozeOptions extends StateOptions {
  untilMs?: number;
  /** The item as the user saw it. Whatever has come since then ends the snooze at once. Default: as it is now. */
  asShown?: Sighting;
}

export interface Snoozed extends ListItem {
  snoozed_at: string;
  /** Null if it lasts until it is the user's turn again. */
  until: string | null;
}

function snoozedOf(mirror: Mirror, item: MirroredItem, { snoozed_at, until }: Snooze): Snoozed {
  return { ...listItemOf(mirror, factsOf(mirror, item)), snoozed_at, until };
}

export function sightingOfItem(mirror: Mirror, item: MirroredItem): Sighting {
  const { activity, reasons } = summarise(item, mirror);
  return sightingOf(activity, reasons, groupTodos(readTodos(mirror)).get(itemKey(activity)) ?? []);
}

/** Hides an item from briefings until `untilMs`, or without it until it is next the user's turn. */
export function snooze(mirror: Mirror, reference: string, options: SnoozeOptions = {}): Snoozed {
  const { untilMs, stateDir, nowMs = Date.now() } = options;
  const item = findItem(mirror, reference);
  const sighting = options.asShown ?? sightingOfItem(mirror, item);
  const { seen, standing } = sighting;
  const stored: Snooze = {
    version: 1,
    snoozed_at: new Date(nowMs).toISOString(),
    until: untilMs === undefined ? null : new Date(untilMs).toISOString(),
    seen_ms: seen ? lastSeenMs(seen) : 0,
    awaited: Object.keys(standing).flatMap((key) => /^review_requested (.+)/.exec(key)?.[1] ?? []),
    state: seen ? readSeen(seen).state : undefined,
    standing,
    since_ms: sinceMsFor(sighting, unreadBaseline(mirror, { stateDir, nowMs })),
  };
  writeSnooze(mirror, item.key, stored, stateDir);
  return snoozedOf(mirror, item, stored);
}

/** Gives false if the item was not snoozed. */
export function unsnooze(mirror: Mirror, reference: string, options: StateOptions = {}): boolean {
  const paths = keysFor(mirror, reference).flatMap((key) => snoozeFiles(mirror, key, options.stateDir));
  const removed = paths.filter((path) => unlessMissing(() => (rmSync(path), true)));
  // A reference to no item at all is a mistake, and this names it.
  if (removed.length === 0) findItem(mirror, reference);
  return removed.length > 0;
}

/**
 * Runs `change`, which snoozes or unsnoozes an item, and gives the function that undoes it. That does nothing if the
 * item's snooze has been changed again meanwhile.
 */
export function undoably(
  mirror: Mirror,
  reference: string,
  options: StateOptions,
  change: () => unknown,
): () => void {
  const [{ key }, { stateDir }] = [findItem(mirror, reference), options];
  const before = readSnooze(mirror, key, stateDir);
  change();
  const after = readSnooze(mirror, key, stateDir);
  return () => {
    if (JSON.stringify(readSnooze(mirror, key, stateDir)) !== JSON.stringify(after)) return;
    if (before) writeSnooze(mirror, key, before, stateDir);
    else unsnooze(mirror, reference, options);
  };
}

/** Those of these snoozes that are not over. */
function stillSnoozed(
  mirror: Mirror,
  snoozes: readonly { key: ItemKey; stored: Snooze }[],
  nowMs = Date.now(),
): Snoozed[] {
  const todos = groupTodos(snoozes.length > 0 && mirror.me.length > 0 ? readTodos(mirror) : []);
  return snoozes.flatMap(({ key, stored }) => {
    const item = loadItem(mirror, key);
    if (!item) return [];
    const own = todos.get(itemKey({ ...key, kind: key.kind.name })) ?? [];
    return isOver(mirror, asHeard(item, mirror.conventions), own, stored, nowMs)
      ? []
      : snoozedOf(mirror, item, stored);
  });
}

/** One item's snooze, if it holds now. Unlike `listSnoozed`, this reads no other item. */
export function findSnoozed(mirror: Mirror, key: ItemKey, options: StateOptions = {}): Snoozed | undefined {
  const stored = readSnooze(mirror, key, options.stateDir);
  return stored && stillSnoozed(mirror, [{ key, stored }], options.nowMs)[0];
}

/** The items that are snoozed now, the latest snooze first. */
export function listSnoozed(mirrors: readonly Mirror[], options: StateOptions = {}): Snoozed[] {
  return mirrors
    .flatMap((mirror) => stillSnoozed(mirror, readSnoozes(mirror, options.stateDir), options.nowMs))
    .sort((a, b) => msOf(b.snoozed_at) - msOf(a.snoozed_at) || a.number - b.number);
}
