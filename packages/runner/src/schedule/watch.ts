import { systemClock } from "@x/backoff";
import type { Config } from "@x/config";
import { worstOutcome } from "../outcome.js";
import { Daemons } from "./daemons.js";
import type { ScheduleOptions } from "./events.js";
import { Rounds } from "./rounds.js";
import { Timetable } from "./timetable.js";

export interface WatchOptions extends ScheduleOptions {
  /** The only way to end it. */
  signal: AbortSignal;
  /** How long the last pushes may take once `signal` has aborted. Default: 30,000. */
  drainMs?: number;
  /** How long a first sync or a backfill may keep the next round waiting. Default: the interval, and at least a minute. */
  sliceMs?: number;
}

const SHORTEST_SLICE_MS = 60_000;

/** Repeats the rounds of `syncAll` until `signal` aborts. Only a mistake in the configuration throws, before any work. */
export async function watch(config: Config, options: WatchOptions): Promise<void> {
  const { interval } = config;
  const { clock = systemClock, signal, onEvent, drainMs = 30_000 } = options;
  const { sliceMs = Math.max(interval, SHORTEST_SLICE_MS) } = options;
  const daemons = new Daemons(interval, onEvent);
  const rounds = new Rounds(config, { ...options, sliceMs, deliver: (mirror) => daemons.deliver(mirror) });
  const timetable = new Timetable(interval);
  const entries = config.mirrors.map(({ dir }) => dir);
  let round = 0;
  let plannedAt = 0;

  async function runRound(): Promise<void> {
    // A timer may fire a moment early, which must not cost a mirror its round.
    const startedAt = Math.abs(clock.now() - plannedAt) < 10 ? plannedAt : clock.now();
    const visited = await rounds.run(({ dir }) => timetable.isDue(dir, startedAt));
    const results = visited.map(({ result }) => result);
    for (const { result, failures, until } of timetable.enter(results, startedAt)) {
      const { project, dir } = result;
      onEvent?.({ event: "backoff", project, dir, failures, until: new Date(until).toISOString() });
    }
    const outcome = worstOutcome(results.map((result) => result.outcome));
    if (results.length > 0) onEvent?.({ event: "round", round: ++round, mirrors: results.length, outcome });
    if (signal.aborted || visited.some(({ outOfTime }) => outOfTime)) return;

    const { at, reason } = timetable.next(startedAt, entries);
    plannedAt = at;
    // If the clock was set back during the round, the wait is still no longer than was meant.
    const waitMs = Math.max(0, at - Math.max(clock.now(), startedAt));
    if (results.length > 0)
      onEvent?.({ event: "sleep", reason, until: new Date(clock.now() + waitMs).toISOString() });
    await clock.sleep(waitMs, signal).catch(() => undefined);
  }

  onEvent?.({ event: "start", config: config.path, interval_ms: interval });
  try {
    while (!signal.aborted) await runRound();
  } finally {
    rounds.close();
    const unpushed = await daemons.drain(drainMs);
    onEvent?.({ event: "stop", unpushed_commits: unpushed });
  }
}
