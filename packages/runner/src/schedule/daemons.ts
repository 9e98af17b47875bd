import { openRepo, type PushDaemon } from "@x/push-daemon";
import type { MirrorConfig } from "@x/config";
import { failureOf } from "../outcome.js";
import { pushFailure, type Deliver } from "@x/publish";
import type { RunnerEvent } from "./events.js";

const FIRST_RETRY_MS = 1000;

/** A push daemon for each published mirror, from its first cleared commit on. */
export class Daemons {
  readonly #running = new Map<string, PushDaemon>();
  readonly #longestRetryMs: number;
  readonly #onEvent: ((event: RunnerEvent) => void) | undefined;

  constructor(intervalMs: number, onEvent: ((event: RunnerEvent) => void) | undefined) {
    this.#longestRetryMs = Math.max(intervalMs, FIRST_RETRY_MS);
    this.#onEvent = onEvent;
  }

  deliver({ project, dir }: MirrorConfig): Deliver {
    return async (gitDir, destination) => {
      const running = this.#running.get(gitDir);
      // It watches its branch.
      if (running) return false;
      const { url, shown: remote, branch } = destination;
      const backoff = { base: FIRST_RETRY_MS, cap: this.#longestRetryMs, jitter: "equal" } as const;
      const daemon = (await openRepo({ gitDir })).startPushDaemon({ remote: url, branch, backoff });
      const about = { project, dir, remote, branch };
      daemon.on("push", ({ commit }) => this.#onEvent?.({ event: "push", ...about, commit }));
      daemon.on("error", ({ err, attempt }) => {
        this.#onEvent?.({
          event: "push-failed",
          ...about,
          attempt,
          failure: failureOf(pushFailure(err, destination)),
        });
      });
      this.#running.set(gitDir, daemon);
      return false;
    };
  }

  /** Gives each a last try, and resolves to the number of commits that are not known to have arrived. */
  async drain(timeoutMs: number): Promise<number> {
    const daemons = [...this.#running.values()];
    await Promise.all(daemons.map((daemon) => daemon.stop({ timeoutMs })));
    return daemons.reduce((sum, daemon) => sum + daemon.status().pendingCommits, 0);
  }
}
