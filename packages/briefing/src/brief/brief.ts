import { readIntactJson } from "@x/mirror/read";
import { readCatalog } from "../cache/catalog.js";
import type { CacheOptions } from "../cache/places.js";
import { DAY_MS } from "../render/words.js";
import type { Mirror } from "../source/mirror.js";
import { nextMarker } from "./acknowledge.js";
import { chartsOf } from "./charts.js";
import { compose } from "./compose.js";
import { markerFiles, readMarker, writeMarker, type Marker } from "./marker.js";
import { applyRules, type Evidence } from "./rules.js";
import type { Briefing, BriefSource } from "./types.js";

export interface BriefOptions extends CacheOptions {
  /** Default: the state that was last acknowledged, or else a week ago. */
  sinceMs?: number;
  nowMs?: number;
  /** Default: `forge-sync` in the XDG state directory. */
  stateDir?: string;
  /** Mirrors that the caller could not open, so that the briefing does not pass for complete. */
  unreadable?: Briefing["unreadable"];
}

export interface Brief {
  briefing: Briefing;
  /** Remembers the items as they were read. `shown` is what the user got to see; by default, everything. */
  acknowledge: (shown?: Briefing) => void;
}

interface Reading {
  evidence: Evidence;
  source: BriefSource;
  path: string;
  marker: Marker | undefined;
}

function gather(mirror: Mirror, nowMs: number, options: BriefOptions): Reading {
  const { digests, status } = readCatalog(mirror, options);
  const [path, former] = markerFiles(mirror, options.stateDir);
  const marker = readMarker(path) ?? (former === undefined ? undefined : readMarker(former));
  const used = options.sinceMs === undefined ? marker : undefined;
  const sinceMs = options.sinceMs ?? marker?.floor_ms ?? nowMs - 7 * DAY_MS;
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
  const baseline = { sinceMs, marker: used };
  const evidence = {
    mirror,
    digests,
    listed: status.open !== null,
    todos: todos?.parse(rows) ?? [],
    baseline,
  };
  return { evidence, source, path, marker };
}

/** What needs the user, across mirrors. Nothing is remembered until `acknowledge` is called. */
export function brief(mirrors: readonly Mirror[], options: BriefOptions = {}): Brief {
  const { nowMs = Date.now(), unreadable = [] } = options;
  const readings = mirrors.map((mirror) => gather(mirror, nowMs, options));
  const everything = readings.flatMap(({ evidence }) => evidence.digests.map(({ facts }) => facts));
  const briefing = compose(
    readings.map(({ evidence }) => applyRules(evidence, nowMs)),
    {
      generated_at: new Date(nowMs).toISOString(),
      sources: readings.map(({ source }) => source),
      unreadable,
      charts: chartsOf(everything, nowMs),
    },
  );
  return {
    briefing,
    acknowledge: (shown = briefing) => {
      for (const { evidence, path, marker } of readings) {
        writeMarker(path, nextMarker(evidence, marker, briefing, shown));
      }
    },
  };
}
