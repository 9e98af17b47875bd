import { setMaxListeners } from "node:events";
import { systemClock, type Clock } from "@x/backoff";
import { APPROVAL_WORDS, blankManifest, checkPath, codeOf, isCaughtUp, isCaughtUpDespite } from "@x/format";
import type { ExtraOptions } from "../extras/options.js";
import type { Forge } from "../forge.js";
import { Store } from "../store/store.js";
import { Attempt, INTERRUPTED, type AttemptOptions } from "./attempt.js";
import { checkDestination, findUsedManifest, namesSameProject } from "./destination.js";
import { otherProject } from "./identity.js";
import type { SyncEvent, SyncReport } from "./report.js";

export interface SyncOptions extends ExtraOptions {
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

/** A locked mirror and its forge. Call `update`, then `backfill`, or `run` for both; then `close`. */
export class Sync {
  readonly store: Store;
  readonly #options: SyncOptions;
  readonly #shared: AttemptOptions;
  readonly #abort = new AbortController();
  #attempt: Attempt | undefined;
  #earlierRequests = 0;

  constructor(store: Store, forge: Forge, options: SyncOptions) {
    const { clock = systemClock, programVersion = "unknown", approvalWords = APPROVAL_WORDS } = options;
    const { signal } = this.#abort;
    const warnings = new Set<string>();
    function emit(event: SyncEvent): void {
      if (event.type === "warning" && warnings.has(event.message)) return;
      if (event.type === "warning") warnings.add(event.message);
      options.onEvent?.(event);
    }
    this.store = store;
    this.#options = options;
    this.#shared = {
      store,
      forge,
      signal,
      emit,
      clock,
      programVersion,
      approvalWords,
      extras: options,
      changed: new Set(),
      interrupt: options.signal,
    };
    setMaxListeners(0, signal);
    for (const source of [options.signal, store.lock.signal]) {
      const forward = (): void => this.#abort.abort(source?.reason);
      if (source?.aborted) forward();
      else source?.addEventListener("abort", forward, { signal });
    }
  }

  /** Mirrors what changed. It throws if the run fails, and reports `partial` if it was stopped. */
  async update(): Promise<SyncReport> {
    const attempt = await Attempt.begin(this.#shared, !this.#attempt && !!this.#options.reconcile);
    this.#earlierRequests = this.report().requests;
    this.#attempt = attempt;
    await attempt.update();
    return this.report();
  }

  /**
   * Goes on with reconciliation and closed items, if the update got to its end. Being stopped leaves the
   * mirror complete. After ERR_ITEMS_FAILED or ERR_ROLLED_BACK it does the same, and then throws that again.
   */
  async backfill(): Promise<SyncReport> {
    await this.#attempt?.backfill(this.#options.reconcile === "full");
    return this.report();
  }

  async run(): Promise<SyncReport> {
    const { clock, signal, emit } = this.#shared;
    for (;;) {
      await this.update().catch(async (error: unknown) => {
        if (isCaughtUpDespite(codeOf(error))) await this.backfill();
        throw error;
      });
      const report = await this.backfill();
      if (!this.#options.wait || report.stopped?.reason !== "quota") return report;
      const ms = Math.max(0, report.stopped.retryAt - clock.now());
      emit({ type: "wait", ms });
      try {
        await clock.sleep(ms, signal);
      } catch {
        this.store.lock.assertHeld();
        return { ...report, stopped: INTERRUPTED };
      }
    }
  }

  /** How things stand, also after a step has thrown. */
  report(): SyncReport {
    const { forge, changed } = this.#shared;
    const context = this.#attempt?.context;
    const manifest = context?.manifest.current ?? { ...blankManifest(""), identity: forge.identity };
    return {
      state: manifest.state,
      caughtUp: isCaughtUp(manifest),
      identity: manifest.identity,
      counts: manifest.counts,
      requests: this.#earlierRequests + manifest.requests_completed,
      itemsChanged: changed.size,
      itemsPending: context?.open.pending().length ?? 0,
      reconciliationInProgress: manifest.reconciliation_in_progress,
      backfillInProgress: manifest.backfill_in_progress ?? false,
      stopped: this.#attempt?.stopped ?? null,
    };
  }

  /** Releases the lock. */
  async close(): Promise<void> {
    this.#abort.abort();
    await this.store.close();
  }
}

/** Checks the destination, creates it if need be, and takes its lock. */
export async function openSync(dir: string, forge: Forge, options: SyncOptions = {}): Promise<Sync> {
  const path = checkPath(dir);
  const accepted = await checkDestination(path, forge, options.signal ?? new AbortController().signal);
  await forge.logIn?.(options.signal);
  const store = await Store.open(path, options.signal);
  try {
    const found = findUsedManifest(path);
    if (found && found.identity !== accepted?.identity && !namesSameProject(found, forge)) {
      throw otherProject(`Another run has just made ${path} a mirror of ${found.identity}.`);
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
