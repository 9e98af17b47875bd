import { itemKey } from "../item-key.js";
import type { Activity } from "../activity/activity.js";
import { readCatalog } from "../cache/catalog.js";
import { removeOrphanCaches, type CacheOptions } from "../cache/directory.js";
import { plural } from "../words.js";
import type { Mirror } from "../source/mirror.js";
import { markReadForGood } from "../read/acknowledge.js";
import { unreadBaseline } from "../read/acknowledgement.js";
import type { Offer } from "../read/sighting.js";
import { listSnoozed } from "../read/snooze.js";
import type { StateOptions } from "../read/state-paths.js";
import { readTodos } from "../source/todos.js";
import { startCharts } from "./charts.js";
import type { Classification, MirrorInput } from "./classification.js";
import { classify } from "./classify.js";
import { compose } from "./compose.js";
import { offerOfBriefing } from "./offer.js";
import type { Briefing, BriefSource } from "./types.js";
import { spellingWarnings } from "./warnings.js";

export interface BriefOptions extends CacheOptions, StateOptions {
  /** Default: the state that was last acknowledged, or else a week ago. */
  sinceMs?: number;
  /** The most items in one section; the others are only counted. Any limit cuts `backlog` to three. Default: none. */
  limit?: number;
  /** Mirrors that the caller could not open, so that the briefing does not pass for complete. */
  unreadable?: Briefing["unreadable"];
}

export interface Brief {
  briefing: Briefing;
  /** Remembers the items as they were read. `shown` is what the user got to see; by default, `briefing`. */
  acknowledge: (shown?: Briefing) => void;
  /** What `shown` has of each mirror, by its `dir`, for a `markRead` or a `snooze` that comes later. */
  offers: (shown?: Briefing) => Map<string, Offer>;
}

/** One mirror's part of a briefing. */
interface Reading extends Classification {
  input: MirrorInput;
  source: BriefSource;
  /** How many items are not in `placedItems` because they are snoozed. */
  snoozed: number;
}

function read(
  mirror: Mirror,
  options: BriefOptions & { nowMs: number },
  visit: (activity: Activity) => void,
): Reading {
  const { status, ...catalog } = readCatalog(mirror, options);
  const unread = unreadBaseline(mirror, options);
  const baseline = options.sinceMs === undefined ? unread : { sinceMs: options.sinceMs };
  const { sinceMs, acknowledgement: used } = baseline;
  const todos = mirror.me.length > 0 ? readTodos(mirror) : [];
  const input = { ...catalog, mirror, listed: status.open !== null, todos: todos ?? [], baseline, unread };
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
  const snoozed = new Set(listSnoozed([mirror], options).map(itemKey));
  const awake =
    snoozed.size > 0 ? placedItems.filter((placed) => !snoozed.has(itemKey(placed))) : placedItems;
  return { input, source, folded, placedItems: awake, snoozed: placedItems.length - awake.length };
}

/** What needs the user, across mirrors. Nothing is remembered until `acknowledge` is called. */
export function brief(mirrors: readonly Mirror[], options: BriefOptions = {}): Brief {
  const { nowMs = Date.now(), unreadable = [], limit = Infinity } = options;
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
    snoozed: readings.reduce((sum, { snoozed }) => sum + snoozed, 0),
    charts,
  };
  const briefing = compose(readings, frame, limit, options);
  return {
    briefing,
    acknowledge(shown = briefing) {
      for (const reading of readings)
        markReadForGood(reading.input.mirror, offerOfBriefing(reading, shown), options);
    },
    offers: (shown = briefing) =>
      new Map(readings.map((reading) => [reading.input.mirror.dir, offerOfBriefing(reading, shown)])),
  };
}
