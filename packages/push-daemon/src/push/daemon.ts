import { EventEmitter } from "node:events";
import { setImmediate } from "node:timers/promises";
import { delayFor } from "@x/backoff";
import { PushError, type PushErrorCode } from "../errors.js";
import { chooseRef } from "../git/branch.js";
import type { RepositoryInfo } from "../git/repository-info.js";
import type { RefMove } from "../store/ref-writer.js";
import { Backlog, type BranchTip } from "./backlog.js";
import { after } from "./deadline.js";
import { emitSafely, type PushDaemonEvents, type PushDaemonStatus } from "./events.js";
import { Flushes } from "./flushes.js";
import { resolvePolicy, timeoutOf, type Policy, type PushDaemonOptions } from "./options.js";
import { Remote } from "./remote.js";
import { Waiter } from "./waiter.js";
import { watchRef } from "./watch-ref.js";

/** The link between a daemon and the handle that started it. */
export interface DaemonHost {
  repo: RepositoryInfo;
  /** Ends the handle's idle git processes. */
  closeProcesses(): Promise<void> | undefined;
  /** Set by the daemon while it accepts commits. */
  onCommit?: (move: RefMove) => Promise<void>;
}

/** Listing one branch is quick on any working link, and the backlog waits behind it. */
const LONGEST_CHECK_MS = 30_000;
/** During an outage, commits start at most one push in this time. */
const EARLY_TRY_GAP_MS = 1000;

const asPushError = (error: unknown): PushError =>
  error instanceof PushError ? error : new PushError("other", (error as Error).message);

/** Gets one branch's commits to one remote. It never pulls, merges, rebases or forces. */
export class PushDaemon extends EventEmitter<PushDaemonEvents> {
  readonly #host: DaemonHost;
  readonly #policy: Policy;
  readonly #remote: Remote;
  readonly #backlog: Backlog;
  readonly #waiter: Waiter;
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
  /** How many pushes and checks have succeeded. */
  #answers = 0;
  /** Whether a flush wants the remote asked what it has. */
  #checkIsDue = false;
  /** Whether a flush has come during the present backoff. */
  #flushEndsBackoff = false;
  /** When a commit last cut a backoff short. */
  #triedEarlyAt = -Infinity;
  /** Set once the daemon is stopping: the longest wait between its last tries. */
  #drainRetryMs: number | undefined;
  #stopped: Promise<void> | undefined;

  constructor(host: DaemonHost, options: PushDaemonOptions) {
    super();
    const { repo } = host;
    this.#host = host;
    this.#policy = resolvePolicy(options);
    const ref = chooseRef(repo, options.branch);
    this.#waiter = new Waiter(this.#policy.clock, () => this.#draining && this.#kill.signal.aborted);
    this.#remote = new Remote(repo, this.#policy.remote, ref, this.#kill.signal);
    this.#backlog = new Backlog(repo, ref, this.#remote, this.#kill.signal);
    this.#unwatch = watchRef(repo.commonDir, ref, async () => !(await this.#look()) || !this.#backlog.tip);
    host.onCommit = async (move) => {
      if (move.ref === ref && this.#backlog.append(move)) this.#waiter.wake();
      else if (move.ref === ref || !(this.#backlog.tip ?? this.#status.lastError)) await this.#look();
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
  async flush(options: { timeoutMs?: number } = {}): Promise<void> {
    const timeoutMs = timeoutOf(options);
    if (!this.#status.running) throw this.#undelivered("daemon_stopped", "The daemon has stopped.");
    const timedOut = (): PushError =>
      this.#undelivered("flush_timeout", `The commits did not reach the remote within ${timeoutMs} ms.`);
    const wasBackingOff = this.#status.currentBackoffMs !== null;
    const answers = this.#answers;
    await this.#flushes.wait(timeoutMs, timedOut, (flush) => {
      void this.#look().then((error) => {
        // `stop` cut the look short, and gives the answer itself.
        if (error && this.#kill.signal.aborted) return;
        if (error) {
          flush.finish(error);
          return;
        }
        // The remote may have been rebuilt since it last answered.
        if (this.#backlog.tip && this.#backlog.delivered && answers === this.#answers) {
          this.#backlog.doubt();
          this.#checkIsDue = true;
        }
        flush.version = this.#backlog.tip?.version ?? 0;
        if (this.#backlog.delivered) flush.finish();
        this.#flushEndsBackoff ||= wasBackingOff;
        this.#waiter.wake();
      });
    });
  }

  /** Goes on pushing and retrying until all has arrived or the time is up. What remains stays in the repository. */
  async stop(options: { timeoutMs?: number } = {}): Promise<void> {
    const timeoutMs = timeoutOf(options);
    // A second call may shorten the first one's time.
    const cancel = after(timeoutMs, () => {
      this.#kill.abort();
      this.#waiter.wake();
    });
    await (this.#stopped ??= this.#drain(timeoutMs)).finally(cancel);
  }

  get #draining(): boolean {
    return this.#drainRetryMs !== undefined;
  }

  async #drain(timeoutMs: number): Promise<void> {
    this.#unwatch();
    await this.#look();
    // About ten tries fit in the time: enough to catch a remote that comes back, too few to hammer one that does not.
    this.#drainRetryMs = Math.min(Math.max(timeoutMs / 10, 100), 3000);
    this.#waiter.wake();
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
    await this.#look();
    await this.#checkRemote();
    for (;;) {
      await this.#waiter.until(() => this.#draining || this.#checkIsDue || this.#isDue());
      if (this.#checkIsDue) await this.#checkRemote();
      const { debounceMs } = this.#policy;
      if (debounceMs > 0 && this.#isDue())
        await this.#waiter.until(() => this.#draining || this.#flushes.active, debounceMs);
      const wasLast = this.#isDue() ? await this.#deliver() : this.#draining;
      this.#status.currentAttempt = null;
      if (wasLast) return;
    }
  }

  async #checkRemote(): Promise<void> {
    this.#checkIsDue = false;
    try {
      const { urls, isTracked } = await this.#remote.destinations();
      if (!isTracked) await this.#backlog.dropGuess();
      const tips = await this.#remote.tips(urls, Math.min(this.#policy.pushTimeoutMs, LONGEST_CHECK_MS));
      const isKnown = await this.#backlog.learn(tips);
      this.#answers++;
      if (this.#backlog.tip && this.#backlog.delivered) {
        this.#status.lastError = null;
        emitSafely(this, "upToDate", { commit: this.#backlog.tip.commit });
      }
      // If the remote has moved on while nothing here is waiting to go to it, there is nothing to report.
      this.#setAside = !isKnown && this.#backlog.pending === 0 ? this.#backlog.tip?.commit : undefined;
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
    // Only a wait that ran its course lengthens the next, or a burst of commits would soon make it an hour.
    let waits = 1;
    for (let attempt = 1; this.#isDue() && this.#backlog.tip; attempt++) {
      const tip = this.#backlog.tip;
      isLast = this.#draining;
      const error = await this.#attempt(tip, attempt);
      if (!error) break;
      if (error.reason === "non-fast-forward" || attempt > maxRetries) {
        this.#setAside = tip.commit;
        this.#flushes.finish(tip.version, error);
        break;
      }
      const isAwaited = this.#backlog.pending > 0 || this.#flushes.active;
      if (this.#draining && (this.#kill.signal.aborted || !isAwaited)) return true;
      const nextDelayMs = Math.min(delayFor(waits, backoff), this.#drainRetryMs ?? Infinity);
      this.#status.currentBackoffMs = nextDelayMs;
      emitSafely(this, "retry", {
        commit: tip.commit,
        attempt,
        nextDelayMs,
        reason: error.reason,
        kind: error.kind,
      });
      if (await this.#backOff(nextDelayMs, tip)) waits++;
      this.#status.currentBackoffMs = null;
    }
    return isLast;
  }

  /** Waits after a failed push of `tried`. Resolves to false if a commit, a flush or `stop` ended the wait early. */
  async #backOff(delayMs: number, tried: BranchTip): Promise<boolean> {
    const { clock, debounceMs } = this.#policy;
    const [endsAt, wasDraining] = [clock.now() + delayMs, this.#draining];
    this.#flushEndsBackoff = false;
    const isUrgent = (): boolean => this.#flushEndsBackoff || this.#draining !== wasDraining;
    const hasCommit = (): boolean => !wasDraining && this.#backlog.tip !== tried;
    if (!(await this.#waiter.until(() => isUrgent() || hasCommit(), delayMs))) return true;

    const now = clock.now();
    const heldMs = Math.max(debounceMs, Math.min(this.#triedEarlyAt - now, 0) + EARLY_TRY_GAP_MS);
    if (heldMs > 0) await this.#waiter.until(isUrgent, Math.max(0, Math.min(heldMs, endsAt - now)));
    if (isUrgent()) return false;
    this.#triedEarlyAt = clock.now();
    return heldMs >= endsAt - now;
  }

  async #attempt({ commit, version }: BranchTip, attempt: number): Promise<PushError | undefined> {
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
    this.#answers++;
    Object.assign(this.#status, { lastPushAt: this.#now(), lastError: null, currentAttempt: null });
    emitSafely(this, "push", { commit, durationMs });
    this.#flushes.finish(version);
    return undefined;
  }

  /** Reads the branch again. Resolves to the failure, if any, which is reported once and not at each poll. */
  async #look(): Promise<PushError | undefined> {
    try {
      await this.#backlog.refresh();
      this.#waiter.wake();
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
