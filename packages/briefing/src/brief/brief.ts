import { readIntactJson } from "@x/mirror/read";
import { readCatalog } from "../cache/catalog.js";
import type { CacheOptions } from "../cache/directory.js";
import { DAY_MS } from "../render/words.js";
import type { Mirror } from "../source/mirror.js";
import { nextAcknowledgement } from "./acknowledge.js";
import { startCharts } from "./charts.js";
import { compose } from "./compose.js";
import {
  acknowledgementFiles,
  readAcknowledgement,
  writeAcknowledgement,
  type Acknowledgement,
} from "./acknowledgement.js";
import type { MirrorInput } from "./classification.js";
import { classify } from "./rules.js";
import type { Briefing, BriefSource } from "./types.js";

export interface BriefOptions extends CacheOptions {
  /** Default: the state that was last acknowledged, or else a week ago. */
  sinceMs?: number;
  nowMs?: number;
  /** The most items in one section; the others are only counted. Default: no limit. */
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

interface Reading {
  input: MirrorInput;
  source: BriefSource;
  path: string;
  acknowledgement: Acknowledgement | undefined;
}

function gather(mirror: Mirror, nowMs: number, options: BriefOptions): Reading {
  const { activities, facts, mergers, status } = readCatalog(mirror, options);
  const [path, former] = acknowledgementFiles(mirror, options.stateDir);
  const acknowledgement =
    readAcknowledgement(path) ?? (former === undefined ? undefined : readAcknowledgement(former));
  const used = options.sinceMs === undefined ? acknowledgement : undefined;
  const sinceMs = options.sinceMs ?? acknowledgement?.floor_ms ?? nowMs - 7 * DAY_MS;
  const todos = mirror.me.length > 0 ? mirror.normaliser.todos : undefined;
  const rows = todos && readIntactJson(`${mirror.dir}/${todos.file}`);
  const source = {
    ...status,
    unknown: todos && !Array.isArray(rows) ? [...status.unknown, "to-dos unknown"] : status.unknown,
    me: [...mirror.me],
    changed_since: {
      at: used?.acknowledged_at ?? new Date(sinceMs).toISOString(),
      acknowledged: used !== undefined,
    },
  };
  const baseline = { sinceMs, acknowledgement: used };
  const input = {
    mirror,
    activities,
    mergers,
    facts,
    listed: status.open !== null,
    todos: todos?.parse(rows) ?? [],
    baseline,
  };
  return { input, source, path, acknowledgement };
}

/** What needs the user, across mirrors. Nothing is remembered until `acknowledge` is called. */
export function brief(mirrors: readonly Mirror[], options: BriefOptions = {}): Brief {
  const { nowMs = Date.now(), unreadable = [], limit = Infinity } = options;
  const { charts, count } = startCharts(nowMs);
  const readings = mirrors
    .map((mirror) => gather(mirror, nowMs, options))
    .map((reading) => ({ ...reading, classification: classify(reading.input, nowMs, count) }));
  const briefing = compose(
    readings.map(({ classification }) => classification),
    {
      generated_at: new Date(nowMs).toISOString(),
      sources: readings.map(({ source }) => source),
      unreadable,
      charts,
    },
    limit,
  );
  return {
    briefing,
    acknowledge: (shown = briefing) => {
      for (const { input, classification, path, acknowledgement } of readings) {
        writeAcknowledgement(path, nextAcknowledgement(input, acknowledgement, classification, shown));
      }
    },
  };
}
