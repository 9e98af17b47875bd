import { itemKey } from "../activity/seen.js";
import type { Activity } from "../activity/activity.js";
import { readCatalog } from "../cache/catalog.js";
import { removeOrphanCaches, type CacheOptions } from "../cache/directory.js";
import { DAY_MS, plural } from "../words.js";
import type { Mirror } from "../source/mirror.js";
import { nextAcknowledgement } from "./acknowledge.js";
import type { Acknowledgement } from "./acknowledgement-file.js";
import { acknowledgementOf, writeAcknowledgement } from "./acknowledgement.js";
import { startCharts } from "./charts.js";
import type { Classification, MirrorInput, PlacedItem } from "./classification.js";
import { classify } from "./classify.js";
import { compose } from "./compose.js";
import { listSnoozed } from "./snooze.js";
import type { Briefing, BriefSource } from "./types.js";
import { readTodos } from "./unmirrored.js";
import { spellingWarnings } from "./warnings.js";

export interface BriefOptions extends CacheOptions {
  /** Default: the state that was last acknowledged, or else a week ago. */
  sinceMs?: number;
  nowMs?: number;
  /** The most items in one section; the others are only counted. Any limit cuts `backlog` to three. Default: none. */
  limit?: number;
  /** Default: `forge-sync` in the XDG state directory. */
  stateDir?: string;
  /** Mirrors that the caller could not open, so that the briefing does not pass for complete. */
  unreadable?: Briefing["unreadable"];
}

export interface Brief {
  briefing: Briefing;
  /** Remembers the items as they were read. `shown` is what the user got to see; by default, `briefing`. */
  acknowledge: (shown?: Briefing) => void;
}

/** One mirror's part of a briefing. */
interface Reading extends Classification {
  input: MirrorInput;
  source: BriefSource;
  acknowledgement: Acknowledgement | undefined;
  /** Those that are not in `placedItems` because they are snoozed. */
  snoozed: PlacedItem[];
  /** Those whose news must wait for the user although they were not shown. */
  kept: PlacedItem[];
}

function read(
  mirror: Mirror,
  options: BriefOptions & { nowMs: number },
  visit: (activity: Activity) => void,
): Reading {
  const { activities, facts, reasons, quotes, seenMaintainers, status } = readCatalog(mirror, options);
  const acknowledgement = acknowledgementOf(mirror, options.stateDir);
  const used = options.sinceMs === undefined ? acknowledgement : undefined;
  const sinceMs = options.sinceMs ?? acknowledgement?.floor_ms ?? options.nowMs - 7 * DAY_MS;
  const todos = readTodos(mirror);
  const input = {
    mirror,
    activities,
    facts,
    reasons,
    quotes,
    seenMaintainers,
    listed: status.open !== null,
    todos: todos ?? [],
    baseline: { sinceMs, acknowledgement: used },
  };
  const gaps = new Map<string, number>();
  const { placedItems, folded } = classify(input, options.nowMs, (activity) => {
    if (activity.unknown) for (const part of activity.unknown) gaps.set(part, (gaps.get(part) ?? 0) + 1);
    visit(activity);
  });
  const source = {
    ...status,
    unknown: [
      ...status.unknown,
      ...Array.from(gaps, ([part, count]) => `${part} of ${plural(count, "item")} unknown`),
      ...(todos ? [] : ["to-dos unknown"]),
    ],
    me: [...mirror.me],
    changed_since: {
      at: used?.acknowledged_at ?? new Date(sinceMs).toISOString(),
      acknowledged: used !== undefined,
    },
  };
  const snoozes = new Map(listSnoozed([mirror], options).map((each) => [itemKey(each), each]));
  const snoozeOf = (placed: PlacedItem) => (snoozes.size > 0 ? snoozes.get(itemKey(placed)) : undefined);
  const snoozed = placedItems.filter(snoozeOf);
  // A closed item would never wake, and so would be counted in every briefing to come.
  const willWake = (placed: PlacedItem): boolean =>
    snoozeOf(placed)?.state === "open" || snoozeOf(placed)?.until !== null;
  return {
    input,
    source,
    acknowledgement,
    folded,
    snoozed,
    placedItems: snoozed.length > 0 ? placedItems.filter((placed) => !snoozeOf(placed)) : placedItems,
    kept: snoozed.filter(willWake),
  };
}

/** What needs the user, across mirrors. Nothing is remembered until `acknowledge` is called. */
export function brief(mirrors: readonly Mirror[], options: BriefOptions = {}): Brief {
  const { nowMs = Date.now(), unreadable = [], limit = Infinity, stateDir } = options;
  removeOrphanCaches(options);
  const { charts, count } = startCharts(nowMs);
  const seenLogins = new Set<string>();
  const readings = mirrors.map((mirror) => {
    let unseen = mirror.me;
    return read(mirror, { ...options, nowMs }, (activity) => {
      count(activity);
      if (unseen.length === 0) return;
      const found = unseen.find(
        (login) => activity.involved.includes(login) || activity.asked?.includes(login),
      );
      if (found === undefined) return;
      seenLogins.add(found);
      unseen = unseen.filter((login) => login !== found);
    });
  });
  const frame = {
    generated_at: new Date(nowMs).toISOString(),
    sources: readings.map(({ source }) => source),
    unreadable,
    warnings: spellingWarnings(mirrors, seenLogins, options),
    snoozed: readings.reduce((sum, { snoozed }) => sum + snoozed.length, 0),
    charts,
  };
  const briefing = compose(readings, frame, limit, options);
  return {
    briefing,
    acknowledge: (shown = briefing) => {
      for (const { input, acknowledgement, placedItems, kept } of readings) {
        const next = nextAcknowledgement(input, acknowledgement, [...placedItems, ...kept], shown);
        writeAcknowledgement(input.mirror, next, stateDir);
      }
    },
  };
}
