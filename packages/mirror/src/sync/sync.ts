import { setMaxListeners } from "node:events";
import { systemClock, type Clock } from "@x/backoff";
import { APPROVAL_WORDS } from "../approval.js";
import { codeOf, messageOf, MirrorError } from "../errors.js";
import type { Forge } from "../forge.js";
import { MANIFEST_FILE, WARNING_FILE } from "../format/layout.js";
import { isWrittenByRustTool } from "../format/manifest.js";
import { checkPath } from "../format/path.js";
import { PathLog } from "../store/path-log.js";
import { Store } from "../store/store.js";
import { printable } from "../text.js";
import { adopt } from "./adopt.js";
import { openingManifest } from "./attempt-manifest.js";
import { backfill } from "./backfill.js";
import { checkDestination, findClaim, namesSameProject } from "./destination.js";
import { Identity, otherProject } from "./identity.js";
import { OpenItems } from "./open-items.js";
import { beginReconciliation, reconcile, RECONCILED_LOG } from "./reconcile.js";
import type { SyncEvent, SyncReport } from "./report.js";
import { isoTime, type Run } from "./run.js";
import { update } from "./update.js";
import { Watches } from "./watches.js";

export interface SyncOptions {
  /** Do the weekly pass now. "full" fetches every open item, also those that the forge's pulse calls unchanged. */
  reconcile?: boolean | "full";
  /** Words that approve a review in a comment. Such a review is checked daily. Default: `APPROVAL_WORDS`. */
  approvalWords?: readonly string[];
  /** In `run`, sleep until the quota is back and go on. */
  wait?: boolean;
  /** Stops the sync and leaves it resumable. */
  signal?: AbortSignal;
  onEvent?: (event: SyncEvent) => void;
  /** For the manifest's `program_version`. */
  programVersion?: string;
  clock?: Clock;
}

const WARNING = `This directory is a forge-sync mirror of a project's issues and code reviews.
It may hold private data. Check before you share it, copy it or widen its permissions.
`;
const MAX_FAILURE_LENGTH = 300;

function itemsFailed(failures: ReadonlyMap<string, string>): MirrorError {
  const [first, ...others] = [...failures].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
  const more =
    others.length > 0
      ? ` (and ${others.length} more: ${others
          .map(([path]) => path)
          .slice(0, 5)
          .join(", ")})`
      : "";
  return new MirrorError(
    "ERR_ITEMS_FAILED",
    `Could not mirror ${first?.[0] ?? ""}${more}: ${first?.[1] ?? ""}`,
    {
      hint: "The other items are saved. Run again to retry what failed.",
    },
  );
}

/** A locked mirror and its forge. Call `update`, then `backfill`, or `run` for both; then `close`. */
export class Sync {
  readonly store: Store;
  readonly #forge: Forge;
  readonly #options: SyncOptions;
  readonly #clock: Clock;
  readonly #abort = new AbortController();
  readonly #changed = new Set<string>();
  readonly #warnings = new Set<string>();
  #run: Run | undefined;
  #earlierRequests = 0;
  /** Whether the latest update got to its end, though single items may have failed. */
  #updated = false;
  #stopped: SyncReport["stopped"] = null;
  #reconcile: boolean;

  constructor(store: Store, forge: Forge, options: SyncOptions) {
    this.store = store;
    this.#forge = forge;
    this.#options = options;
    this.#clock = options.clock ?? systemClock;
    this.#reconcile = Boolean(options.reconcile);
    setMaxListeners(0, this.#abort.signal);
    for (const signal of [options.signal, store.lock.signal]) {
      const forward = (): void => this.#abort.abort(signal?.reason);
      if (signal?.aborted) forward();
      else signal?.addEventListener("abort", forward, { signal: this.#abort.signal });
    }
  }

  /** Mirrors what changed. It throws if the run fails, and reports `partial` if it was stopped. */
  async update(): Promise<SyncReport> {
    this.#updated = false;
    const run = await this.#begin();
    return this.#step(run, async () => {
      const quotaStop = await update(run);
      this.#updated = true;
      if (quotaStop) throw quotaStop;
    });
  }

  /**
   * Goes on with reconciliation and closed items, if the update got to its end. Being stopped leaves the
   * mirror complete. After ERR_ITEMS_FAILED it does the same, and then throws that again.
   */
  async backfill(): Promise<SyncReport> {
    const run = this.#run;
    const { reconciliationInProgress, backfillInProgress } = this.report();
    if (
      !run ||
      !this.#updated ||
      this.#stopped?.reason === "quota" ||
      !(reconciliationInProgress || backfillInProgress)
    )
      return this.report();
    return this.#step(run, async () => {
      if (this.#forge.authenticated) run.manifest.visibility_unconfirmed = true;
      await run.saveManifest();
      if (reconciliationInProgress) await reconcile(run);
      if (run.manifest.backfill_in_progress) await backfill(run);
    });
  }

  async run(): Promise<SyncReport> {
    for (;;) {
      await this.update().catch(async (error: unknown) => {
        if (codeOf(error) === "ERR_ITEMS_FAILED") await this.backfill();
        throw error;
      });
      const report = await this.backfill();
      if (!this.#options.wait || report.stopped?.reason !== "quota") return report;
      const ms = Math.max(0, report.stopped.retryAt - this.#clock.now());
      this.#options.onEvent?.({ type: "wait", ms });
      try {
        await this.#clock.sleep(ms, this.#abort.signal);
      } catch (error) {
        this.store.lock.assertHeld();
        this.#stopped = this.#asStop(error);
        return this.report();
      }
    }
  }

  /** How things stand, also after a step has thrown. */
  report(): SyncReport {
    const manifest = this.#run?.manifest;
    return {
      state: manifest?.state ?? "partial",
      identity: manifest?.identity ?? this.#forge.identity,
      counts: { open_issues: 0, open_reviews: 0, changed_issues: 0, changed_reviews: 0, ...manifest?.counts },
      requests: this.#earlierRequests + (this.#run?.connection.usage().requests ?? 0),
      itemsChanged: this.#changed.size,
      itemsPending: this.#run?.open.pending().length ?? 0,
      reconciliationInProgress: manifest?.reconciliation_in_progress ?? false,
      backfillInProgress: manifest?.backfill_in_progress ?? false,
      stopped: this.#stopped,
    };
  }

  /** Releases the lock. */
  async close(): Promise<void> {
    this.#abort.abort();
    await this.store.close();
  }

  async #begin(): Promise<Run> {
    const { store } = this;
    const forge = this.#forge;
    const { signal } = this.#abort;
    const previous = findClaim(store.dir);
    if (!previous || isWrittenByRustTool(previous)) await adopt(store, forge, previous, signal);
    const manifest = await openingManifest(store, forge, previous, {
      program_version: this.#options.programVersion ?? "unknown",
      started_at: isoTime(this.#clock.now()),
    });
    const connection = forge.connect({ signal, cache: store.cache });
    const run: Run = {
      store,
      forge,
      layout: forge.normaliser.layout,
      approvalWords: this.#options.approvalWords ?? APPROVAL_WORDS,
      full: this.#options.reconcile === "full",
      connection,
      manifest,
      signal,
      saveManifest: () => this.#saveManifest(run),
      complete: () => {
        if (run.failures.size === 0) {
          manifest.state = "complete";
          manifest.last_complete_at = manifest.finished_at = isoTime(this.#clock.now());
        }
        return this.#saveManifest(run);
      },
      emit: (event) => this.#options.onEvent?.(event),
      warn: (message) => {
        if (!this.#warnings.has(message)) run.emit({ type: "warning", message });
        this.#warnings.add(message);
      },
      identity: new Identity(store.dir, manifest, forge, connection),
      open: new OpenItems(store, forge, () => isoTime(connection.usage().now)),
      watches: new Watches(store),
      reconciled: new PathLog(store.dir, RECONCILED_LOG),
      disabled: [],
      changed: this.#changed,
      retired: new Set(),
      settled: new Set(),
      storedMore: previous?.visibility === undefined || previous.visibility_unconfirmed === true,
      failures: new Map(),
    };
    this.#earlierRequests = this.report().requests;
    this.#run = run;
    if (this.#reconcile) await beginReconciliation(run);
    this.#reconcile = false;
    await run.saveManifest();
    await store.put(WARNING_FILE, Buffer.from(WARNING));
    return run;
  }

  async #step(run: Run, work: () => Promise<void>): Promise<SyncReport> {
    const { manifest } = run;
    this.#stopped = null;
    let failure: unknown;
    const changedBefore = this.#changed.size;
    try {
      await work();
    } catch (error) {
      this.#stopped = this.#asStop(error);
      if (!this.#stopped) failure = error;
    }
    if (this.#changed.size > changedBefore || run.failures.size > 0) run.storedMore = true;
    await this.#noteVisibility(run, !failure && !this.#stopped);
    manifest.caught_up = (this.#updated && !failure && run.failures.size > 0) || undefined;
    if (run.failures.size > 0) failure ??= itemsFailed(run.failures);
    if (failure) manifest.state = "failed";
    const reason = failure ? messageOf(failure) : this.#stopped?.message;
    if (manifest.state !== "complete") {
      manifest.failure = printable(reason ?? "", MAX_FAILURE_LENGTH);
      manifest.finished_at = isoTime(this.#clock.now());
    }
    // A run that has lost its lock writes no more.
    this.store.lock.assertHeld();
    run.connection.finish?.();
    run.watches.save();
    // A full disk may have room for the manifest though not for the lists. The first error is the one to tell.
    for (const write of [() => run.open.publish(), () => run.saveManifest()]) {
      await write().catch((error: unknown) => {
        failure ??= error;
        manifest.state = "failed";
        manifest.failure = printable(messageOf(failure), MAX_FAILURE_LENGTH);
      });
    }
    if (failure) throw failure instanceof Error ? failure : new Error(messageOf(failure));
    return this.report();
  }

  /** A project can turn private at any time, so what a login stored counts as public only after a later look. */
  async #noteVisibility(run: Run, canAsk: boolean): Promise<void> {
    const { manifest } = run;
    if (!manifest.visibility_unconfirmed) return;
    if (run.storedMore) {
      const project = canAsk ? await run.identity.reprove().catch(() => undefined) : undefined;
      if (!project) return;
      manifest.visibility = project.isPublic ? "public" : "private";
      run.storedMore = false;
    }
    manifest.visibility_unconfirmed = undefined;
  }

  #asStop(error: unknown): SyncReport["stopped"] {
    if (this.#options.signal?.aborted) return { reason: "aborted", message: "Interrupted." };
    if (codeOf(error) !== "ERR_RATE_LIMITED") return null;
    const { retryInMs = 0 } = error as { retryInMs?: number };
    return { reason: "quota", message: messageOf(error), retryAt: this.#clock.now() + retryInMs };
  }

  #saveManifest({ manifest, connection, open, settled, failures }: Run): Promise<void> {
    const owed = new Set([...(manifest.owed ?? []).filter((path) => !settled.has(path)), ...failures.keys()]);
    manifest.owed = owed.size > 0 ? [...owed] : undefined;
    const { requests, quota } = connection.usage();
    const items = open.all();
    manifest.requests_completed = requests;
    if (quota)
      manifest.rate_limit = {
        limit: quota.limit,
        remaining: quota.remaining,
        reset_epoch: quota.resetAt / 1000,
      };
    manifest.counts.open_reviews = items.filter(({ kind }) => kind.isReview).length;
    manifest.counts.open_issues = items.length - manifest.counts.open_reviews;
    return this.store.put(MANIFEST_FILE, manifest);
  }
}

/** Checks the destination, creates it if need be, and takes its lock. */
export async function openSync(dir: string, forge: Forge, options: SyncOptions = {}): Promise<Sync> {
  const path = checkPath(dir);
  const accepted = await checkDestination(path, forge, options.signal ?? new AbortController().signal);
  const store = await Store.open(path, options.signal);
  try {
    const claim = findClaim(path);
    if (claim && claim.identity !== accepted?.identity && !namesSameProject(claim, forge)) {
      throw otherProject(`Another run has just made ${path} a mirror of ${claim.identity}.`);
    }
    return new Sync(store, forge, options);
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** One whole sync: the update, then reconciliation and backfill as far as the quota goes. */
export async function syncMirror(dir: string, forge: Forge, options: SyncOptions = {}): Promise<SyncReport> {
  const sync = await openSync(dir, forge, options);
  try {
    return await sync.run();
  } finally {
    await sync.close();
  }
}
