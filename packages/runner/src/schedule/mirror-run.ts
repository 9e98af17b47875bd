import { systemClock } from "@x/backoff";
import type { MirrorConfig } from "@x/config";
import { syncOptionsOf } from "@x/config/settings";
import { codeOf, isCaughtUpDespite, openSync, type Account, type Sync, type SyncReport } from "@x/mirror";
import type { Deliver, Snapshot } from "@x/publish";
import { failureOf, outcomeOf, worstOutcome, type Failure } from "../outcome.js";
import { RunLog, type RecordOptions } from "../runs/log.js";
import { FOLLOWS_FROM_SYNC, recordedPublish } from "../runs/publish.js";
import { syncJob, whyUnfinished } from "../runs/sync.js";
import { explainWrongAddress } from "../servers/wrong-address.js";
import { forgeOf } from "./check.js";
import { blankResult, type MirrorResult, type ScheduleOptions } from "./events.js";
import { Pause } from "./pause.js";
import type { QueueEntry } from "./round-queue.js";
import { withEntryHint } from "./server-guard.js";

const PAUSED = { reason: "aborted", message: "Paused, so that the other mirrors get their turn." } as const;

export interface MirrorRunOptions extends Omit<ScheduleOptions, "sliceMs"> {
  /** How a mirror's commits get to its remote. Default: one push, waited for. */
  deliver?: (mirror: MirrorConfig) => Deliver;
}

export interface MirrorTask {
  mirror: MirrorConfig;
  account: Account;
  queue: QueueEntry;
  isFirstSync: boolean;
  /** After how many milliseconds each step is paused, if at all. */
  timeLimits: { update: number | undefined; backfill: number | undefined };
}

/** One mirror's sync and publish in one round, under one hold of its lock. */
export class MirrorRun {
  readonly pause: Pause;
  /** Whether the update got to its end, and no reconciliation is left unfinished. */
  isReconciled = false;
  /** Whether a commit waits for the next round's update, which asks if the project is still public. */
  hasHeldCommit = false;
  readonly #task: MirrorTask;
  readonly #options: MirrorRunOptions;
  readonly #recording: RecordOptions;
  readonly #result: MirrorResult;
  #pausedInBackfill = false;
  #syncFailure: Failure | null = null;
  #publishFailure: Failure | null = null;

  constructor(task: MirrorTask, options: MirrorRunOptions) {
    const { clock = systemClock, signal } = options;
    this.pause = new Pause(task.account, clock);
    this.#task = task;
    this.#options = options;
    // A publish warns of the items that are owed, which the sync's own failure names already.
    const onWarning = (failure: Failure): void => {
      if (failure.code !== "ERR_ITEMS_FAILED") this.#warn(failure);
    };
    this.#recording = { clock, signal, onWarning };
    this.#result = blankResult(task.mirror);
  }

  /** Why each step fell short, if it did. A result has room for only one of the two. */
  get failures(): Record<"sync" | "publish", Failure | null> {
    return { sync: this.#syncFailure, publish: this.#publishFailure };
  }

  /** It never throws. */
  async run(): Promise<MirrorResult> {
    const { signal } = this.#options;
    await this.#task.queue.waitForUpdate();
    signal?.addEventListener("abort", this.pause.now);
    try {
      signal?.throwIfAborted();
      const sync = await this.#open();
      await RunLog.use(sync.store, this.#recording, (log) => this.#syncAndPublish(sync, log)).finally(() =>
        sync.close(),
      );
    } catch (error) {
      this.#syncFailure = failureOf(withEntryHint(error));
    } finally {
      signal?.removeEventListener("abort", this.pause.now);
      this.#task.queue.endUpdate();
    }
    return this.#finish();
  }

  #open(): Promise<Sync> {
    const { mirror, account } = this.#task;
    const { clock, programVersion, onProgress } = this.#options;
    return openSync(mirror.dir, account.project(mirror.project, mirror), {
      ...syncOptionsOf(mirror),
      approvalWords: mirror.approvalWords,
      clock,
      programVersion,
      signal: this.pause.signal,
      onEvent: (event) => {
        this.pause.onProgress(event);
        if (event.type === "warning") this.#warn({ code: null, message: event.message, hint: null });
        onProgress?.(mirror.project, event);
      },
    });
  }

  async #syncAndPublish(sync: Sync, log: RunLog): Promise<void> {
    const { mirror, isFirstSync } = this.#task;
    const job = syncJob(sync, () => this.#sync(sync, log));
    this.#syncFailure = await log
      .record(job)
      .then(whyUnfinished, async (error: unknown) =>
        failureOf(
          await explainWrongAddress(error, forgeOf(mirror, this.#options.forges), mirror, this.#options),
        ),
      );
    const report = sync.report();
    const backAt = report.stopped?.reason === "quota" ? report.stopped.retryAt : this.pause.quotaBackAt;
    this.#result.requests = report.requests;
    this.#result.items_changed = report.itemsChanged;
    this.#result.backfill_pending = hasBackfill(report);
    this.#result.quota_back_at = backAt === undefined ? null : new Date(backAt).toISOString();
    this.isReconciled = sync.report().caughtUp && !report.reconciliationInProgress;
    // A mirror that is behind gets no commit, but its earlier commits may still have to be pushed.
    if (sync.report().caughtUp || (!isFirstSync && mirror.publish?.remote)) await this.#publish(sync, log);
  }

  async #sync(sync: Sync, log: RunLog): Promise<SyncReport> {
    const { queue, timeLimits } = this.#task;
    try {
      await this.pause.after(timeLimits.update, () => sync.update()).finally(queue.endUpdate);
    } catch (error) {
      // One bad item must not cost the others their backfill.
      if (isCaughtUpDespite(codeOf(error))) await this.#backfill(sync, log);
      throw error;
    }
    await this.#backfill(sync, log);
    const report = sync.report();
    if (this.#options.signal?.aborted || report.stopped?.reason !== "aborted") return report;
    return { ...report, stopped: report.state === "complete" ? null : PAUSED };
  }

  async #backfill(sync: Sync, log: RunLog): Promise<void> {
    const { queue, timeLimits, isFirstSync } = this.#task;
    if (!hasBackfill(sync.report()) || !sync.report().caughtUp) return;
    // A backfill can take hours, and today's changes should not wait for it.
    if (!isFirstSync && sync.report().itemsChanged > 0) await this.#publish(sync, log);
    await queue.backfill(async () => {
      this.pause.keepReserve();
      if (this.pause.signal.aborted) return;
      await this.pause
        .after(timeLimits.backfill, () => sync.backfill())
        .finally(() => {
          this.#pausedInBackfill = this.pause.signal.aborted && !this.#options.signal?.aborted;
        });
    });
  }

  async #publish(sync: Sync, log: RunLog): Promise<void> {
    const { mirror, queue } = this.#task;
    const { project, dir, publish } = mirror;
    const { signal, onEvent, forges, deliver } = this.#options;
    if (!publish) return;
    const onSnapshot = ({ commit, summary }: Snapshot): void => {
      if (commit === null || summary === null) return;
      this.#result.commit = commit;
      onEvent?.({ event: "commit", project, dir, commit, summary });
    };
    const options = { ...publish, ...this.#recording, onSnapshot, forges, deliver: deliver?.(mirror) };
    this.#result.pushed = false;
    try {
      const report = await queue.publish(() => {
        signal?.throwIfAborted();
        return recordedPublish(sync.store, log, options);
      });
      this.#result.pushed = report.pushed;
      this.#publishFailure = null;
    } catch (error) {
      if (!sync.report().caughtUp && FOLLOWS_FROM_SYNC.includes(codeOf(error) ?? "")) return;
      this.hasHeldCommit = this.#pausedInBackfill && codeOf(error) === "ERR_INCOMPLETE";
      this.#publishFailure = this.hasHeldCommit ? null : failureOf(error);
    }
    this.#result.publish = outcomeOf(this.#publishFailure);
  }

  #finish(): MirrorResult {
    const result = this.#result;
    result.sync = outcomeOf(this.#syncFailure);
    result.outcome = worstOutcome([result.sync, result.publish ?? "complete"]);
    const failures = [this.#syncFailure, this.#publishFailure];
    const [worse = null, other] = result.sync === result.outcome ? failures : failures.reverse();
    result.failure = worse;
    // A result has room for one failure, but an item that is owed must not hide that pushes have stopped.
    if (other) this.#warn(other);
    this.#options.onEvent?.({ event: "mirror", ...result });
    return result;
  }

  #warn(failure: Failure): void {
    const { project, dir } = this.#task.mirror;
    this.#options.onEvent?.({ event: "warning", project, dir, failure });
  }
}

function hasBackfill(report: SyncReport): boolean {
  return report.reconciliationInProgress || report.backfillInProgress;
}
