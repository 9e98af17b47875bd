import { systemClock } from "@x/backoff";
import { isWildcard, type Config, type MirrorConfig } from "@x/config";
import type { MirrorResult, ScheduleOptions } from "./events.js";
import { Rounds } from "./rounds.js";
import { quotaBackAt } from "./timetable.js";

function addUp(earlier: MirrorResult | undefined, later: MirrorResult): MirrorResult {
  return {
    ...later,
    requests: later.requests + (earlier?.requests ?? 0),
    items_changed: later.items_changed + (earlier?.items_changed ?? 0),
    commit: later.commit ?? earlier?.commit ?? null,
  };
}

/** Syncs and publishes each mirror once. Only a mistake in the configuration throws, before any work. */
export async function syncAll(config: Config, options: ScheduleOptions = {}): Promise<MirrorResult[]> {
  const { clock = systemClock, signal } = options;
  const rounds = new Rounds(config, options);
  const results = new Map<string, MirrorResult>();
  const waiting = new Map<string, number>();
  // After the first round, only those that have `wait` and ran out of quota go again.
  function isDue({ dir, project, wait }: MirrorConfig): boolean {
    return (
      results.size === 0 || (wait === true && (waiting.has(dir) || !results.has(dir) || isWildcard(project)))
    );
  }
  try {
    for (;;) {
      const visited = await rounds.run(isDue);
      // A wildcard has a result only for as long as it cannot be listed.
      for (const { dir, project, wait } of config.mirrors)
        if (wait && isWildcard(project)) results.delete(dir);
      waiting.clear();
      for (const { mirror, result } of visited) {
        results.set(mirror.dir, addUp(results.get(mirror.dir), result));
        const backAt = quotaBackAt(result);
        if (mirror.wait && backAt !== undefined) waiting.set(mirror.dir, backAt);
      }
      if (waiting.size === 0 || signal?.aborted) return [...results.values()];
      const until = Math.min(...waiting.values());
      options.onEvent?.({ event: "sleep", reason: "quota", until: new Date(until).toISOString() });
      const woke = await clock.sleep(Math.max(0, until - clock.now()), signal).then(
        () => true,
        () => false,
      );
      if (!woke) return [...results.values()];
    }
  } finally {
    rounds.close();
  }
}
