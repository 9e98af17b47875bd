import { dirname } from "node:path";
import { systemClock } from "@x/backoff";
import { isWildcard, type Config, type MirrorConfig } from "@x/config";
import { Alarm } from "./alarm.js";
import { quotaBackAt } from "./due-times.js";
import type { MirrorResult, ScheduleOptions } from "./events.js";
import { Hooks } from "./hooks.js";
import { Rounds, type RoundResult, type RoundsOptions } from "./rounds.js";

function addUp(earlier: MirrorResult | undefined, later: MirrorResult): MirrorResult {
  return {
    ...later,
    requests: later.requests + (earlier?.requests ?? 0),
    items_changed: later.items_changed + (earlier?.items_changed ?? 0),
    commit: later.commit ?? earlier?.commit ?? null,
  };
}

/** Like `syncAll`, but it runs no hook. */
export async function syncEntries(
  config: Config,
  options: ScheduleOptions & Pick<RoundsOptions, "only">,
): Promise<RoundResult[]> {
  const { clock = systemClock, signal } = options;
  // A long backfill is paused now and then, so that what it has so far and what has changed since are committed.
  const pauses = { firstSyncs: false, backfills: config.mirrors.some(({ publish }) => publish) };
  const rounds = new Rounds(config, { ...options, pauses });
  const results = new Map<string, RoundResult>();
  const waiting = new Map<string, number>();
  let paused: string[] = [];
  // After the first round, only those go again that were paused, or that have `wait` and ran out of quota.
  function isDue({ dir, project, wait }: MirrorConfig): boolean {
    if (results.size === 0 || paused.some((each) => each === dir || dirname(each) === dir)) return true;
    return wait === true && (waiting.has(dir) || !results.has(dir) || isWildcard(project));
  }
  try {
    for (;;) {
      const round = await rounds.run(isDue);
      // A wildcard has a result only for as long as it cannot be listed.
      for (const { dir, project, wait } of config.mirrors)
        if (wait && isWildcard(project)) results.delete(dir);
      waiting.clear();
      for (const each of round) {
        const { mirror, result } = each;
        results.set(mirror.dir, { ...each, result: addUp(results.get(mirror.dir)?.result, result) });
        const backAt = quotaBackAt(result);
        if (mirror.wait && backAt !== undefined) waiting.set(mirror.dir, backAt);
      }
      paused = round.flatMap(({ mirror, isPaused }) => (isPaused ? mirror.dir : []));
      if (paused.length === 0 && waiting.size > 0 && !signal?.aborted) {
        const until = Math.min(...waiting.values());
        options.onEvent?.({ event: "sleep", reason: "quota", until: new Date(until).toISOString() });
        await clock.sleep(Math.max(0, until - clock.now()), signal).catch(() => undefined);
      }
      if (paused.length + waiting.size === 0 || signal?.aborted) return [...results.values()];
    }
  } finally {
    rounds.close();
  }
}

/** Syncs and publishes each mirror once, then runs the hooks. Only a mistake in the configuration throws, before any work. */
export async function syncAll(config: Config, options: ScheduleOptions): Promise<MirrorResult[]> {
  const hooks = new Hooks(config, options);
  const finished = await syncEntries(config, options).catch((error: unknown) => hooks.tellAndThrow(error));
  new Alarm(hooks).endRound(finished);
  await hooks.ended();
  return finished.map(({ result }) => result);
}
