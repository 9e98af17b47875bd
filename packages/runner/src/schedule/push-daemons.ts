import type { Clock } from "@x/backoff";
import type { MirrorConfig } from "@x/config";
import { pushFailure, type Deliver, type Destination } from "@x/publish";
import { openRepo, type PushDaemon } from "@x/push-daemon";
import { notePublish, placeOf } from "../health/last-publish.js";
import { failureOf, type Failure } from "../outcome.js";
import type { RunnerEvent } from "./events.js";

const FIRST_RETRY_MS = 1000;

interface Options {
  clock: Clock;
  onEvent: ((event: RunnerEvent) => void) | undefined;
  /** Told when a try has failed, and with null when a commit is known to have arrived. */
  onPushEnded(dir: string, failure: Failure | null): void;
}

interface Pusher {
  daemon: PushDaemon;
  /** The newest commit that a publish handed over, and the newest that the remote is known to have. */
  wanted: string;
  arrived?: string;
  /** Whether the remote is being asked if it still has `wanted`. */
  isChecking?: boolean;
}

/** A push daemon for each published mirror, from its first commit that may be pushed. */
export class PushDaemons {
  /** By the mirror's directory. One that was stopped stays, since it knows how many commits are left. */
  readonly #pushers = new Map<string, Pusher>();
  readonly #longestRetryMs: number;
  readonly #options: Options;

  constructor(intervalMs: number, options: Options) {
    this.#longestRetryMs = Math.max(intervalMs, FIRST_RETRY_MS);
    this.#options = options;
  }

  deliver(mirror: MirrorConfig): Deliver {
    return async (gitDir, destination, head) => {
      const pusher = this.#pushers.get(mirror.dir);
      if (!pusher?.daemon.status().running) {
        await this.#start(mirror, gitDir, destination, head);
        return false;
      }
      // A running daemon sees new commits by itself.
      if (pusher.wanted === head) void this.#check(pusher, mirror.dir, destination);
      pusher.wanted = head;
      return false;
    };
  }

  /** Whether a mirror has commits for its remote that are not known to have arrived. */
  isPending(dir: string): boolean {
    const pusher = this.#pushers.get(dir);
    return pusher !== undefined && (pusher.isChecking === true || pusher.arrived !== pusher.wanted);
  }

  /** Once a push is refused, as for a project that turned private, earlier commits are not retried either. */
  stop(dir: string): void {
    void this.#pushers.get(dir)?.daemon.stop({ timeoutMs: 0 });
  }

  /** Gives each a last try, and resolves to the number of commits that are not known to have arrived. */
  async drain(timeoutMs: number): Promise<number> {
    const daemons = [...this.#pushers.values()].map(({ daemon }) => daemon);
    await Promise.all(daemons.map((daemon) => daemon.stop({ timeoutMs })));
    return daemons.reduce((sum, daemon) => sum + daemon.status().pendingCommits, 0);
  }

  async #start(
    { project, dir }: MirrorConfig,
    gitDir: string,
    destination: Destination,
    head: string,
  ): Promise<void> {
    const { onEvent } = this.#options;
    const { url, shown: remote, branch } = destination;
    const backoff = { base: FIRST_RETRY_MS, cap: this.#longestRetryMs, jitter: "equal" } as const;
    const daemon = (await openRepo({ gitDir })).startPushDaemon({ remote: url, branch, backoff });
    const pusher: Pusher = { daemon, wanted: head };
    const about = { project, dir, remote, branch };
    const onArrival = ({ commit }: { commit: string }): void => {
      pusher.arrived = commit;
      this.#noteArrival(dir, destination);
    };
    daemon.on("upToDate", onArrival).on("push", onArrival);
    daemon.on("push", ({ commit }) => onEvent?.({ event: "push", ...about, commit }));
    daemon.on("error", ({ err, attempt }) => {
      const failure = failureOf(pushFailure(err, destination));
      notePublish(dir, placeOf(destination), { failure: failure.message });
      this.#options.onPushEnded(dir, failure);
      onEvent?.({ event: "push-failed", ...about, attempt, failure });
    });
    this.#pushers.set(dir, pusher);
  }

  /** A quiet project makes no commits, so only asking reveals that its remote was deleted or refuses our key. */
  async #check(pusher: Pusher, dir: string, destination: Destination): Promise<void> {
    // A daemon that is failing retries by itself.
    if (pusher.isChecking || pusher.daemon.status().lastError) return;
    const commit = pusher.wanted;
    pusher.isChecking = true;
    // The daemon reports a failure as an event.
    const hasArrived = await pusher.daemon.flush().then(
      () => true,
      () => false,
    );
    pusher.isChecking = false;
    if (hasArrived && pusher.wanted === commit) pusher.arrived = commit;
    if (hasArrived) this.#noteArrival(dir, destination);
  }

  #noteArrival(dir: string, destination: Destination): void {
    notePublish(dir, placeOf(destination), { at: this.#options.clock.now() });
    this.#options.onPushEnded(dir, null);
  }
}
