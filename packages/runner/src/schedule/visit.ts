import { systemClock, type Clock } from "@x/backoff";
import { codeOf, openSync, type Account, type Sync, type SyncEvent, type SyncReport } from "@x/mirror";
import type { MirrorConfig } from "@x/config";
import { RunnerError } from "../errors.js";
import { failureOf, outcomeOf, worstOutcome, type Failure } from "../outcome.js";
import { recordedPublish } from "../runs/publish.js";
import type { Deliver, Snapshot } from "@x/publish";
import { RunLog, type RecordOptions } from "../runs/log.js";
import { shortfallOf, syncJob } from "../runs/sync.js";
import { blankResult, type MirrorResult, type ScheduleOptions } from "./events.js";
import type { Turn } from "./turns.js";

/** The share of a quota that backfills leave for the updates of the next rounds. */
const RESERVED_SHARE = 0.2;
/** A quota that is back this soon needs no reserve. */
const SOON_MS = 2 * 60_000;

export interface VisitOptions extends ScheduleOptions {
  /** How a mirror's commits get to its remote. Default: one push, waited for. */
  deliver?: (mirror: MirrorConfig) => Deliver;
  /** How long a first sync or a backfill may keep the next round waiting. Default: no limit. */
  sliceMs?: number;
}

export interface Target {
  mirror: MirrorConfig;
  account: Account;
  turn: Turn;
  /** Whether it has been complete before. */
  isCheap: boolean;
}

/** One mirror's sync and publish in one round, under one hold of its lock. */
export class Visit {
  readonly #target: Target;
  readonly #options: VisitOptions;
  readonly #clock: Clock;
  readonly #result: MirrorResult;
  /** Stops the sync alone, so that a mirror whose backfill has to give way is still published. */
  readonly #pause = new AbortController();
  #backfilling = false;
  /** Whether it gave way for lack of time, and so has work for the next round at once. */
  outOfTime = false;

  constructor(target: Target, options: VisitOptions) {
    this.#target = target;
    this.#options = options;
    this.#clock = options.clock ?? systemClock;
    this.#result = blankResult(target.mirror);
  }

  /** It never throws. */
  async run(): Promise<MirrorResult> {
    const { signal } = this.#options;
    const result = this.#result;
    const stop = (): void => this.#pause.abort(signal?.reason);
    await this.#target.turn.update();
    signal?.addEventListener("abort", stop);
    try {
      signal?.throwIfAborted();
      await this.#syncAndPublish();
    } catch (error) {
      this.#note("sync", failureOf(error));
    } finally {
      signal?.removeEventListener("abort", stop);
      this.#target.turn.updated();
    }
    this.#options.onEvent?.({ event: "mirror", ...result });
    return result;
  }

  async #syncAndPublish(): Promise<void> {
    const { mirror, account, turn } = this.#target;
    const { clock, signal, programVersion, onEvent } = this.#options;
    const { project, dir, reconcile } = mirror;
    const recording: RecordOptions = {
      clock,
      signal,
      onWarning: (failure) => onEvent?.({ event: "warning", project, dir, failure }),
    };
    const sync = await openSync(dir, account.project(project, mirror), {
      clock,
      programVersion,
      reconcile,
      signal: this.#pause.signal,
      onEvent: (event) => this.#onProgress(event),
    });
    try {
      await RunLog.use(sync.store, recording, async (log) => {
        this.#note(
          "sync",
          await log.record(syncJob(sync, () => this.#sync(sync))).then(shortfallOf, failureOf),
        );
        const report = sync.report();
        this.#result.requests = report.requests;
        this.#result.items_changed = report.itemsChanged;
        this.#result.backfill_pending = report.reconciliationInProgress || report.backfillInProgress;
        if (report.stopped?.reason === "quota")
          this.#result.quota_back_at = new Date(report.stopped.retryAt).toISOString();
        const hasSomething = report.state === "complete" || (this.#target.isCheap && mirror.publish?.remote);
        if (mirror.publish && hasSomething) await turn.publish(() => this.#publish(sync, log, recording));
      });
    } finally {
      await sync.close();
    }
  }

  async #sync(sync: Sync): Promise<SyncReport> {
    const { turn, isCheap } = this.#target;
    let report = await (isCheap ? sync.update() : this.#withinSlice(() => sync.update()))
      .finally(turn.updated)
      .catch(async (error: unknown) => {
        // One bad item must not cost the others their reconciliation.
        if (codeOf(error) === "ERR_ITEMS_FAILED") await this.#backfill(sync);
        throw error;
      });
    if (report.state === "complete") report = await this.#backfill(sync);
    if (this.#options.signal?.aborted || report.stopped?.reason !== "aborted") return report;
    const paused = {
      reason: "aborted",
      message: "Paused, so that the other mirrors get their turn.",
    } as const;
    return { ...report, stopped: report.state === "complete" ? null : paused };
  }

  async #backfill(sync: Sync): Promise<SyncReport> {
    const report = sync.report();
    if (!report.reconciliationInProgress && !report.backfillInProgress) return report;
    return this.#target.turn.backfill(() => {
      this.#backfilling = true;
      this.#keepReserve();
      return this.#pause.signal.aborted ? Promise.resolve(report) : this.#withinSlice(() => sync.backfill());
    });
  }

  async #withinSlice(work: () => Promise<SyncReport>): Promise<SyncReport> {
    const { sliceMs } = this.#options;
    if (sliceMs === undefined) return work();
    const timer = setTimeout(() => {
      this.outOfTime = true;
      this.#giveWay();
    }, sliceMs);
    return work().finally(() => clearTimeout(timer));
  }

  #onProgress(event: SyncEvent): void {
    if (this.#backfilling) this.#keepReserve();
    this.#options.onProgress?.(this.#target.mirror.project, event);
  }

  #keepReserve(): void {
    const { quota } = this.#target.account.limiter;
    if (
      !quota ||
      quota.remaining > quota.limit * RESERVED_SHARE ||
      quota.resetAt - this.#clock.now() < SOON_MS
    )
      return;
    this.#result.quota_back_at = new Date(quota.resetAt).toISOString();
    this.#giveWay();
  }

  #giveWay(): void {
    this.#pause.abort(new RunnerError("ERR_INTERRUPTED", "Paused."));
  }

  async #publish(sync: Sync, log: RunLog, recording: RecordOptions): Promise<void> {
    const { mirror } = this.#target;
    const { project, dir } = mirror;
    const { signal, onEvent, forges } = this.#options;
    const onSnapshot = ({ commit, summary }: Snapshot): void => {
      this.#result.commit = commit;
      if (commit !== null && summary !== null) onEvent?.({ event: "commit", project, dir, commit, summary });
    };
    try {
      signal?.throwIfAborted();
      const deliver = this.#options.deliver?.(mirror);
      const report = await recordedPublish(sync.store, log, {
        ...mirror.publish,
        ...recording,
        onSnapshot,
        forges,
        deliver,
      });
      this.#result.pushed = report.pushed;
      this.#note("publish", null);
    } catch (error) {
      // After a sync that fell short, publishing only sends earlier commits, and the sync's failure is the news.
      if (sync.report().state === "complete") this.#note("publish", failureOf(error));
    }
  }

  #note(step: "sync" | "publish", failure: Failure | null): void {
    const result = this.#result;
    result[step] = outcomeOf(failure);
    result.outcome = worstOutcome([result.sync, result.publish ?? "complete"]);
    if (failure && result[step] === result.outcome) result.failure = failure;
  }
}
