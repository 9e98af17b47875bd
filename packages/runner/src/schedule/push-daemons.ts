import { openRepo, type PushDaemon } from "@x/push-daemon";
import type { MirrorConfig } from "@x/config";
import { failureOf } from "../outcome.js";
import { pushFailure, type Deliver } from "@x/publish";
import type { RunnerEvent } from "./events.js";

const FIRST_RETRY_MS = 1000;

/** A push daemon for each published mirror, from its first commit that may be pushed. */
export class PushDaemons {
  /** By the mirror's directory. One that was stopped stays, since it knows how many commits are left. */
  readonly #daemons = new Map<string, PushDaemon>();
  readonly #longestRetryMs: number;
  readonly #onEvent: ((event: RunnerEvent) => void) | undefined;

  constructor(intervalMs: number, onEvent: ((event: RunnerEvent) => void) | undefined) {
    this.#longestRetryMs = Math.max(intervalMs, FIRST_RETRY_MS);
    this.#onEvent = onEvent;
  }

  deliver({ project, dir }: MirrorConfig): Deliver {
    return async (gitDir, destination) => {
      // A running daemon sees new commits by itself.
      if (this.#daemons.get(dir)?.status().running) return false;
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
      this.#daemons.set(dir, daemon);
      return false;
    };
  }

  /** Once a push is refused, as for a project that turned private, earlier commits are not retried either. */
  stop(dir: string): void {
    void this.#daemons.get(dir)?.stop({ timeoutMs: 0 });
  }

  /** Gives each a last try, and resolves to the number of commits that are not known to have arrived. */
  async drain(timeoutMs: number): Promise<number> {
    const daemons = [...this.#daemons.values()];
    await Promise.all(daemons.map((daemon) => daemon.stop({ timeoutMs })));
    return daemons.reduce((sum, daemon) => sum + daemon.status().pendingCommits, 0);
  }
}
