import { systemClock } from "@x/backoff";
import type { Config } from "@x/config";
import { worstOutcome } from "../outcome.js";
import { Alarm } from "./alarm.js";
import { Hooks } from "./hooks.js";
import { PushDaemons } from "./push-daemons.js";
import type { RunnerEvent, ScheduleOptions } from "./events.js";
import { Rounds } from "./rounds.js";
import { DueTimes } from "./due-times.js";

export interface WatchOptions extends ScheduleOptions {
  /** The only way to end it. */
  signal: AbortSignal;
  /** How long the last pushes may take once `signal` has aborted. Default: 30,000. */
  drainMs?: number;
}

async function repeatRounds(config: Config, hooks: Hooks, options: WatchOptions): Promise<void> {
  const { interval } = config;
  const { clock = systemClock, signal, onEvent, drainMs = 30_000 } = options;
  const alarm = new Alarm(hooks, (dir) => daemons.isPending(dir));
  const daemons: PushDaemons = new PushDaemons(interval, {
    clock,
    onEvent,
    // A push that is cut short by the end of the process has not failed.
    onPushEnded(dir, failure) {
      if (!signal.aborted) alarm.pushEnded(dir, failure);
    },
  });
  function onMirrorEvent(event: RunnerEvent): void {
    if (event.event === "mirror" && event.publish === "refused") daemons.stop(event.dir);
    onEvent?.(event);
  }
  const rounds = new Rounds(config, {
    ...options,
    onEvent: onMirrorEvent,
    pauses: { firstSyncs: true, backfills: true },
    deliver: (mirror) => daemons.deliver(mirror),
  });
  const dueTimes = new DueTimes(interval);
  const entries = config.mirrors.map(({ dir }) => dir);
  let round = 0;
  let plannedAt = 0;

  async function runRound(): Promise<void> {
    // A timer may fire a moment early, which must not cost a mirror its round.
    const startedAt = Math.abs(clock.now() - plannedAt) < 10 ? plannedAt : clock.now();
    const isDue = (dir: string): boolean => dueTimes.isDue(dir, startedAt);
    const finished = await rounds.run(({ dir }) => isDue(dir));
    alarm.endRound(finished, isDue);
    const results = finished.map(({ result }) => result);
    for (const { result, failures, until } of dueTimes.record(results, startedAt)) {
      const { project, dir } = result;
      onEvent?.({ event: "backoff", project, dir, failures, until: new Date(until).toISOString() });
    }
    const outcome = worstOutcome(results.map((result) => result.outcome));
    if (results.length > 0) onEvent?.({ event: "round", round: ++round, mirrors: results.length, outcome });
    if (signal.aborted || finished.some(({ isPaused }) => isPaused)) return;

    const { at, reason } = dueTimes.next(startedAt, entries);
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
    const [unpushed] = await Promise.all([daemons.drain(drainMs), hooks.ended()]);
    onEvent?.({ event: "stop", unpushed_commits: unpushed });
  }
}

/** Repeats the rounds of `syncAll` until `signal` aborts. Only a mistake in the configuration throws, before any work. */
export async function watch(config: Config, options: WatchOptions): Promise<void> {
  const hooks = new Hooks(config, options);
  await repeatRounds(config, hooks, options).catch((error: unknown) => hooks.tellAndThrow(error));
}
