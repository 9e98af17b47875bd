import { EventEmitter } from "node:events";
import { setImmediate } from "node:timers/promises";
import { delayFor } from "@x/backoff";
import { PushError, type PushErrorCode } from "../errors.js";
import { chooseRef } from "../git/branch.js";
import type { RepositoryInfo } from "../git/repository-info.js";
import type { RefMove } from "../store/ref-writer.js";
import { Backlog, type Snapshot } from "./backlog.js";
import { after } from "./deadline.js";
import { emitSafely, type PushDaemonEvents, type PushDaemonStatus } from "./events.js";
import { Flushes } from "./flushes.js";
import { checkDuration, resolvePolicy, type Policy, type PushDaemonOptions } from "./options.js";
import { Remote } from "./remote.js";
import { watchRef } from "./watch-ref.js";

/** The link between a daemon and the handle that started it. */
export interface DaemonHost {
  repo: RepositoryInfo;
  /** Ends the handle's idle git processes. */
  closeProcesses(): Promise<void> | undefined;
  /** Set by the daemon while it accepts commits. */
  onCommit?: (move: RefMove) => Promise<void>;
}

const DEFAULT_WAIT_MS = 30_000;
/** Listing one branch is quick on any working link, and the backlog waits behind it. */
const LONGEST_CHECK_MS = 30_000;

const asPushError = (error: unknown): PushError =>
  error instanceof PushError ? error : new PushError("other", (error as Error).message);

/** Gets one branch's commits to one remote. It never pulls, merges, rebases or forces. */
export class PushDaemon extends EventEmitter<PushDaemonEvents> {
  readonly #host: DaemonHost;
  readonly #policy: Policy;
  readonly #remote: Remote;
  readonly #backlog: Backlog;
  readonly #flushes = new Flushes();
  readonly #kill = new AbortController();
  readonly #unwatch: () => void;
  readonly #loop: Promise<void>;
  readonly #status: Omit<PushDaemonStatus, "pendingCommits"> = {
    running: true,
    lastPushAt: null,
    lastError: null,
    currentBackoffMs: null,
    currentAttempt: null,
  };
  /** A commit that is not pushed again unless `flush` asks for it. */
  #setAside: string | undefined;
  #rejected: string | undefined;
  #draining = false;
  #stopped: Promise<void> | undefined;
  /** Makes the loop look again at whatever it is waiting for. */
  #wake: () => void = () => undefined;

  constructor(host: DaemonHost, options: PushDaemonOptions) {
    super();
    const { repo } = host;
    const ref = chooseRef(repo, options.branch);
    this.#host = host;
    this.#policy = resolvePolicy(options);
    this.#remote = new Remote(repo, this.#policy.remote, ref, this.#kill.signal);
    this.#backlog = new Backlog(repo, ref, this.#remote.trackingRef, this.#kill.signal);
    this.#unwatch = watchRef(repo.commonDir, ref, async () => !(await this.#look()));
    host.onCommit = async (move) => {
      if (move.ref !== ref) return;
      if (this.#backlog.append(move)) this.#wake();
      else await this.#look();
    };
    this.#loop = this.#run();
  }

  /** A snapshot from memory. */
  status(): PushDaemonStatus {
    return { ...structuredClone(this.#status), pendingCommits: this.#backlog.pending };
  }

  /** Has the daemon look at the branch now, and not at its next poll. The hash is only a hint. */
  notifyCommit(commitHash?: string): void {
    if (!this.#stopped && (commitHash === undefined || commitHash !== this.#backlog.tip?.commit))
      void this.#look();
  }

  /** Resolves once all commits so far are on the remote. Rejects with a `PushError` if they cannot be. */
  async flush({ timeoutMs = DEFAULT_WAIT_MS }: { timeoutMs?: number } = {}): Promise<void> {
    checkDuration("timeoutMs", timeoutMs);
    if (!this.#status.running) throw this.#undelivered("daemon_stopped", "The daemon has stopped.");
    const timedOut = (): PushError =>
      this.#undelivered("flush_timeout", `The commits did not reach the remote within ${timeoutMs} ms.`);
    await this.#flushes.wait(timeoutMs, timedOut, (flush) => {
      void this.#look().then((error) => {
        // `stop` cut the look short, and gives the answer itself.
        if (error && this.#kill.signal.aborted) return;
        if (error || this.#backlog.delivered) flush.finish(error);
        else flush.version = this.#backlog.tip?.version ?? 0;
        this.#wake();
      });
    });
  }

  /** Lets a running push finish, tries once more for what is left, and ends. What remains stays in the repository. */
  async stop({ timeoutMs = DEFAULT_WAIT_MS }: { timeoutMs?: number } = {}): Promise<void> {
    // A second call may shorten the first one's time.
    const cancel = after(checkDuration("timeoutMs", timeoutMs), () => this.#kill.abort());
    await (this.#stopped ??= this.#drain()).finally(cancel);
  }

  async #drain(): Promise<void> {
    this.#unwatch();
    await this.#look();
    this.#draining = true;
    this.#wake();
    await this.#loop;
    this.#host.onCommit = undefined;
    this.#kill.abort();
    await Promise.all([this.#backlog.idle(), this.#host.closeProcesses()]);
    const summary = "The daemon stopped before the commits reached the remote.";
    this.#flushes.finish(Infinity, this.#undelivered("daemon_stopped", summary));
    this.#status.running = false;
    emitSafely(this, "stopped");
  }

  async #run(): Promise<void> {
    await setImmediate();
    await this.#checkRemote();
    for (;;) {
      await this.#until(() => this.#isDue());
      const { debounceMs } = this.#policy;
      if (debounceMs > 0) await this.#until(() => this.#flushes.active, debounceMs);
      const wasLast = this.#isDue() ? await this.#deliver() : this.#draining;
      if (wasLast) return;
    }
  }

  async #checkRemote(): Promise<void> {
    await this.#look();
    try {
      const { urls, isTracked } = await this.#remote.destinations();
      if (!isTracked) await this.#backlog.dropGuess();
      const tips = await this.#remote.tips(urls, Math.min(this.#policy.pushTimeoutMs, LONGEST_CHECK_MS));
      const isKnown = await this.#backlog.learn(tips);
      // The remote has moved on, but nothing here is waiting to go to it.
      if (!isKnown && this.#backlog.pending === 0) this.#setAside = this.#backlog.tip?.commit;
    } catch (error) {
      this.#report(asPushError(error), null, 0);
    }
  }

  #isDue(): boolean {
    if (this.#backlog.delivered) this.#flushes.finish(Number.MAX_SAFE_INTEGER);
    if (this.#backlog.delivered || this.#kill.signal.aborted) return false;
    return this.#backlog.tip?.commit !== this.#setAside || this.#flushes.active;
  }

  /** Pushes until it succeeds or gives up. Resolves to whether that was the last attempt before stopping. */
  async #deliver(): Promise<boolean> {
    const { backoff, maxRetries } = this.#policy;
    let isLast = false;
    for (let attempt = 1; !isLast && this.#isDue() && this.#backlog.tip; attempt++) {
      const tip = this.#backlog.tip;
      isLast = this.#draining;
      const error = await this.#attempt(tip, attempt);
      if (!error) break;
      if (error.reason === "non-fast-forward" || attempt > maxRetries) {
        this.#setAside = tip.commit;
        this.#flushes.finish(tip.version, error);
        break;
      }
      if (this.#draining) continue;
      const nextDelayMs = (this.#status.currentBackoffMs = delayFor(attempt, backoff));
      emitSafely(this, "retry", {
        commit: tip.commit,
        attempt,
        nextDelayMs,
        reason: error.reason,
        kind: error.kind,
      });
      await this.#until(() => false, nextDelayMs);
      this.#status.currentBackoffMs = null;
    }
    this.#status.currentAttempt = null;
    return isLast;
  }

  async #attempt({ commit, version }: Snapshot, attempt: number): Promise<PushError | undefined> {
    this.#status.currentAttempt = attempt;
    const start = performance.now();
    try {
      await this.#remote.push(commit, this.#policy.pushTimeoutMs);
    } catch (thrown) {
      const error = asPushError(thrown);
      const isRepeat = error.kind === "diverged" && commit === this.#rejected;
      this.#rejected = error.kind === "diverged" ? commit : undefined;
      if (!isRepeat) this.#report(error, commit, attempt);
      return error;
    }
    const durationMs = performance.now() - start;
    // The push stands even if the recount fails, and the next look makes up for that.
    this.#setAside = commit;
    this.#rejected = undefined;
    await this.#backlog.pushed(commit).catch(() => undefined);
    Object.assign(this.#status, { lastPushAt: this.#now(), lastError: null, currentAttempt: null });
    emitSafely(this, "push", { commit, durationMs });
    this.#flushes.finish(version);
    return undefined;
  }

  /** Waits until `isReady`, the daemon drains, or `limitMs` have passed. */
  async #until(isReady: () => boolean, limitMs?: number): Promise<void> {
    const timer = new AbortController();
    const woken = new Promise<void>((resolve) => {
      this.#wake = () => {
        if (this.#draining || isReady()) resolve();
      };
      this.#wake();
    });
    await (limitMs === undefined
      ? woken
      : Promise.race([woken, this.#policy.clock.sleep(limitMs, timer.signal)]));
    this.#wake = () => undefined;
    timer.abort();
  }

  /** Reads the branch again. Resolves to the failure, if any, which is reported once and not at each poll. */
  async #look(): Promise<PushError | undefined> {
    try {
      await this.#backlog.refresh();
      this.#wake();
      return undefined;
    } catch (thrown) {
      const error = asPushError(thrown);
      if (error.message !== this.#status.lastError?.message) this.#report(error, null, 0);
      return error;
    }
  }

  #report(err: PushError, commit: string | null, attempt: number): void {
    const { message, reason, kind } = err;
    // A local command that `stop` cut short says nothing about the remote.
    if (!this.#status.running || (this.#kill.signal.aborted && kind === "other")) return;
    this.#status.lastError = { message, at: this.#now(), attempt, reason, kind };
    emitSafely(this, "error", { commit, err, attempt, reason, kind });
  }

  #undelivered(code: PushErrorCode, summary: string): PushError {
    const { kind = code === "flush_timeout" ? "timeout" : "other", message = "" } =
      this.#status.lastError ?? {};
    return new PushError(kind, `${summary}\n${message}`.trim(), code);
  }

  #now(): string {
    return new Date(this.#policy.clock.now()).toISOString();
  }
}
