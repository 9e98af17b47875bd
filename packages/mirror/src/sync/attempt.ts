import type { Clock } from "@x/backoff";
import {
  AUTHENTICATED_MARK,
  bundlePath,
  codeOf,
  isWrittenByRustTool,
  messageOf,
  MirrorError,
  WARNING_FILE,
  type Manifest,
} from "@x/format";
import { extrasOf, updateExtras } from "../extras/extras.js";
import type { Extra, ExtraOptions } from "../extras/options.js";
import type { Forge } from "../forge.js";
import { reasonOf } from "../plan/gaps.js";
import { jobFor } from "../plan/job.js";
import type { Store } from "../store/store.js";
import { adopt } from "./adopt.js";
import { backfill } from "./backfill.js";
import { updateCopies } from "./bundles.js";
import type { Context } from "./context.js";
import { findUsedManifest } from "./destination.js";
import { DueWork } from "./due-work.js";
import { Executor } from "./executor.js";
import { Identity } from "./identity.js";
import { ItemFetcher } from "./item-fetcher.js";
import { OpenItems } from "./open-items.js";
import { ManifestWriter } from "./outcome.js";
import { beginReconciliation, reconcile } from "./reconcile.js";
import type { SyncReport } from "./report.js";
import { update } from "./update.js";
import { VisibilityCheck } from "./visibility.js";

const WARNING = `This directory is a forge-sync mirror of a project's issues and code reviews.
It may hold private data. Check before you share it, copy it or widen its permissions.
`;

export interface AttemptOptions extends Pick<Context, "store" | "forge" | "signal" | "emit"> {
  clock: Clock;
  programVersion: string;
  approvalWords: readonly string[];
  extras: ExtraOptions;
  /** Collects the bundles whose content changed. */
  changed: Set<string>;
  /** The caller's own signal. Unlike a lost lock, it is a stop and no failure. */
  interrupt: AbortSignal | undefined;
}

function itemsFailed(failures: ReadonlyMap<string, string>): MirrorError {
  const [first = "", ...others] = [...failures.keys()].sort((a, b) =>
    a.localeCompare(b, "en", { numeric: true }),
  );
  const more = others.length > 0 ? ` (and ${others.length} more: ${others.slice(0, 5).join(", ")})` : "";
  return new MirrorError(
    "ERR_ITEMS_FAILED",
    `Could not mirror ${first}${more}: ${failures.get(first) ?? ""}`,
    {
      hint: "The other items are saved. Run again to retry what failed.",
    },
  );
}

async function everAuthenticated(store: Store, forge: Forge, before: Manifest | undefined): Promise<boolean> {
  // Items without a manifest could have come from anywhere.
  const unknown = !before && forge.normaliser.layout.kinds.some(({ directory }) => store.has(directory));
  if (forge.authenticated || before?.authenticated || unknown)
    await store.put(AUTHENTICATED_MARK, Buffer.alloc(0));
  return store.has(AUTHENTICATED_MARK);
}

/** One try at bringing a mirror up to date: an update, and then the slow work. `--wait` makes several. */
export class Attempt {
  readonly context: Context;
  /** Why the latest step ended early, if it did. */
  stopped: SyncReport["stopped"] = null;
  readonly #options: AttemptOptions;
  readonly #fetcher: ItemFetcher;
  readonly #visibility: VisibilityCheck;
  readonly #extras: Extra[];
  /** The user asked for a reconciliation, and the extras have not had theirs. */
  #reconcileExtras = false;
  /** Each further step of this attempt fails, to say that the server was rolled back. */
  #reportsRollback = false;

  private constructor(options: AttemptOptions, before: Manifest | undefined, authenticated: boolean) {
    const { store, forge, signal, emit, clock, programVersion, changed } = options;
    const connection = forge.connect({ signal, cache: store.cache, projectId: before?.project?.id });
    const open = new OpenItems(store, forge, () => connection.usage().now);
    const start = { programVersion, startedAt: clock.now(), authenticated };
    const manifest = new ManifestWriter(store, forge, before, start, () => ({
      ...connection.usage(),
      open: open.all(),
    }));
    const identity = new Identity(store.dir, manifest, forge, connection);
    const context = { forge, connection, identity, store, open, manifest, signal, emit };
    this.context = { ...context, due: new DueWork(context) };
    this.#options = options;
    this.#fetcher = new ItemFetcher(this.context, changed, options.approvalWords);
    this.#extras = extrasOf(this.context, options.extras);
    const extras = this.#extras.flatMap(({ name, isWanted }) => (isWanted ? name : []));
    manifest.note({ items: this.#fetcher, extras });
    this.#visibility = new VisibilityCheck(this.context, clock);
  }

  static async begin(options: AttemptOptions, reconcileNow: boolean): Promise<Attempt> {
    const { store, forge, signal } = options;
    const before = findUsedManifest(store.dir);
    if (!before || isWrittenByRustTool(before)) await adopt(store, forge, before, signal);
    const attempt = new Attempt(options, before, await everAuthenticated(store, forge, before));
    attempt.#reconcileExtras = reconcileNow;
    if (reconcileNow) await beginReconciliation(attempt.context);
    return attempt;
  }

  update(): Promise<void> {
    return this.#step("update", async () => {
      await this.context.store.put(WARNING_FILE, Buffer.from(WARNING));
      await this.context.due.load();
      const executor = new Executor(this.context, this.#fetcher, "update");
      const quotaStop = await update(this.context, executor, () => this.#options.clock.now());
      if (quotaStop) throw quotaStop;
    });
  }

  /** The weekly pass and the closed items, if the update got to its end and left some quota. */
  async backfill(full: boolean): Promise<void> {
    const { context } = this;
    if (!this.#hasBackfill) return;
    await this.#step("backfill", async () => {
      if (context.manifest.current.reconciliation_in_progress)
        await reconcile(context, new Executor(context, this.#fetcher, "reconciliation"), full);
      if (context.manifest.current.backfill_in_progress)
        await backfill(context, new Executor(context, this.#fetcher, "backfill"));
    });
  }

  get #hasBackfill(): boolean {
    const { current, outcome } = this.context.manifest;
    const isPending = current.reconciliation_in_progress || current.backfill_in_progress === true;
    return isPending && outcome.caughtUp !== undefined && this.stopped?.reason !== "quota";
  }

  /** Runs a step, and records how it ended. A failure is thrown once the manifest has it. */
  async #step(name: "update" | "backfill", work: () => Promise<void>): Promise<void> {
    const { manifest, store, connection, open, due } = this.context;
    const { failures, rollback } = this.#fetcher;
    let failure: unknown;
    this.stopped = null;
    try {
      this.#visibility.begin();
      await manifest.save();
      await this.#withExtras(() => work().then(() => this.#followUpRollback()));
    } catch (error) {
      this.stopped = this.#asStop(error);
      if (!this.stopped) failure = error;
    }
    // A run that has lost its lock writes no more.
    store.lock.assertHeld();
    connection.finish?.();
    due.save();
    // A full disk may have room for the manifest though not for the lists. The first error is the one to tell.
    await open.save().catch((error: unknown) => (failure ??= error));
    await updateCopies(this.context, this.#options.changed).catch((error: unknown) => (failure ??= error));
    await this.#visibility.end(!failure && !this.stopped);
    // The open items that seemed to vanish were all found again, so it was only the listing that was wrong.
    if (
      !failure &&
      !this.stopped &&
      manifest.outcome.vanishedAt &&
      this.#fetcher.gone.size + failures.size === 0
    )
      manifest.note({ vanishedAt: null });
    const onlyItemsFailed = !failure && (this.#reportsRollback || failures.size > 0);
    if (onlyItemsFailed) failure = this.#reportsRollback ? rollback.error() : itemsFailed(failures);
    // The caller hears of a rollback only after the last step, and until then a kill must leave it for the next run.
    if (onlyItemsFailed && this.#reportsRollback && (name === "backfill" || !this.#hasBackfill))
      rollback.noteReported();
    const reason = failure ?? this.stopped?.message;
    const end = {
      at: this.#options.clock.now(),
      failed: !!failure,
      onlyItemsFailed,
      reason: reason ? reasonOf(reason) : null,
    };
    await manifest.save({ end }).catch((error: unknown) => {
      failure ??= error;
      manifest.note({ end: { ...end, failed: true } });
    });
    if (failure) throw failure instanceof Error ? failure : new Error(messageOf(failure));
  }

  /** After signs of a rollback, finds the lost items. A weekly pass then looks at all that are left. */
  async #followUpRollback(): Promise<void> {
    const { rollback, settled } = this.#fetcher;
    if (!rollback.isUnreported) return;
    const executor = new Executor(this.context, this.#fetcher, "reconciliation");
    await rollback.findLosses((key) =>
      executor.fetch(settled.has(bundlePath(key)) ? [] : [jobFor(key, undefined, "if-behind")]),
    );
    if (!this.context.manifest.outcome.reconciled) await beginReconciliation(this.context);
    this.#reportsRollback = true;
  }

  /** Git and downloads may cost no quota, so they also follow work that the quota has stopped. */
  async #withExtras(work: () => Promise<void>): Promise<void> {
    const thorough = this.#reconcileExtras;
    this.#reconcileExtras = false;
    const save = (): Promise<void> => updateExtras(this.context, this.#extras, thorough);
    await work().then(save, async (error: unknown) => {
      if (codeOf(error) === "ERR_RATE_LIMITED" && this.context.manifest.outcome.pages) await save();
      throw error;
    });
  }

  #asStop(error: unknown): SyncReport["stopped"] {
    if (this.#options.interrupt?.aborted) return INTERRUPTED;
    if (codeOf(error) !== "ERR_RATE_LIMITED") return null;
    const { retryInMs = 0 } = error as { retryInMs?: number };
    return { reason: "quota", message: messageOf(error), retryAt: this.#options.clock.now() + retryInMs };
  }
}

export const INTERRUPTED = { reason: "aborted", message: "Interrupted." } as const;
