import { setMaxListeners } from "node:events";
import { systemClock } from "@x/backoff";
import { isWildcard, manifestIn, manifestsOf, ownerOf, type Config, type MirrorConfig } from "@x/config";
import { codeOf, markFailed, type Account, type ForgeProvider, type OwnedProject } from "@x/mirror";
import { RunnerError } from "../errors.js";
import { noteListing } from "../health/last-listing.js";
import { failureOf, outcomeOf } from "../outcome.js";
import { explainWrongAddress } from "../servers/wrong-address.js";
import { Accounts } from "./accounts.js";
import { checkConfig, forgeOf } from "./check.js";
import { findDropouts, notListed } from "./dropouts.js";
import { blankResult, type MirrorResult, type ScheduleOptions } from "./events.js";
import { MirrorRun, type MirrorRunOptions } from "./mirror-run.js";
import { withoutOwnEntries } from "./own-entries.js";
import { RoundQueue } from "./round-queue.js";
import { refuseForgottenServer, withEntryHint } from "./server-guard.js";
import { withoutRepeatedWarnings } from "./warnings.js";
import { expandWildcard, leftOutOnDisk, wantedProjects } from "./wildcard.js";

const SHORTEST_SLICE_MS = 60_000;

export interface RoundsOptions extends ScheduleOptions, MirrorRunOptions {
  /** The entries to sync. The others still keep their projects out of a wildcard. Default: all. */
  only?: readonly MirrorConfig[];
  /** The work that is paused after `sliceMs`. */
  pauses: { firstSyncs: boolean; backfills: boolean };
}

/** A mirror with its account, or an entry with the reason why it cannot be synced. */
interface Candidate {
  mirror: MirrorConfig;
  account: Account | Error;
}

export interface RoundResult {
  mirror: MirrorConfig;
  result: MirrorResult;
  failures: MirrorRun["failures"];
  /** Whether it was paused with work that another round should take up at once. */
  isPaused: boolean;
}

/** The rounds over one configuration. They share accounts, and so what is known of each quota. */
export class Rounds {
  readonly #config: Config;
  readonly #options: RoundsOptions;
  readonly #forges: readonly ForgeProvider[];
  readonly #accounts: Accounts;
  readonly #closed = new AbortController();
  /** The directories whose `reconcile = true` has been carried out. */
  readonly #reconciled = new Set<string>();
  /** By directory, the time slices that had to be made longer. */
  readonly #longerSlices = new Map<string, number>();

  constructor(config: Config, options: RoundsOptions) {
    const { forges, clock = systemClock, only = config.mirrors } = options;
    checkConfig(config, forges, only);
    // Every mirror listens to this signal, and whatever the caller's reason, stopping is no failure.
    const own = new AbortController();
    setMaxListeners(0, own.signal);
    const forward = (): void => own.abort(new RunnerError("ERR_INTERRUPTED", "Interrupted."));
    if (options.signal?.aborted) forward();
    options.signal?.addEventListener("abort", forward, { signal: this.#closed.signal });
    this.#config = config;
    this.#forges = forges;
    const onEvent = withoutRepeatedWarnings(options.onEvent, clock);
    this.#options = { ...options, signal: own.signal, onEvent };
    this.#accounts = new Accounts(only, forges, this.#options);
  }

  /** Syncs and publishes the mirrors that are due. `isDue` is asked about a wildcard, then about each of its mirrors. */
  async run(isDue: (mirror: MirrorConfig) => boolean): Promise<RoundResult[]> {
    const entries = (this.#options.only ?? this.#config.mirrors).filter(isDue);
    const found = await Promise.all(entries.map((entry) => this.#candidatesOf(entry)));
    const queue = new RoundQueue();
    const starts = found
      .flat()
      .filter(({ mirror }) => isDue(mirror))
      .map((candidate) => this.#enqueue(candidate, queue));
    return Promise.all(starts.map((start) => start()));
  }

  close(): void {
    this.#closed.abort();
  }

  async #candidatesOf(entry: MirrorConfig): Promise<Candidate[]> {
    const entries = this.#config.mirrors;
    try {
      const account = await this.#accounts.of(entry);
      refuseForgottenServer(entry, account, manifestsOf(entry, entries), entries);
      return isWildcard(entry.project) ? await this.#list(entry, account) : [{ mirror: entry, account }];
    } catch (error) {
      const explained = await explainWrongAddress(error, forgeOf(entry, this.#forges), entry, this.#options);
      return [{ mirror: entry, account: withEntryHint(explained) as Error }];
    }
  }

  async #list(wildcard: MirrorConfig, account: Account): Promise<Candidate[]> {
    const { signal } = this.#options;
    const projects = await account
      .listProjects(ownerOf(wildcard.project), signal)
      .catch(async (error: unknown) => {
        // The owner is gone or hidden, and all its projects with it. The wildcard's own failure names that once.
        if (codeOf(error) === "ERR_NO_ACCESS")
          for (const mirror of findDropouts(wildcard, [], this.#config))
            await this.#markFailed(mirror, error as Error);
        throw error;
      });
    const dropouts = findDropouts(wildcard, projects, this.#config).map((mirror) => ({
      mirror,
      account: notListed(wildcard, mirror, projects),
    }));
    for (const { mirror, account: error } of dropouts) await this.#markFailed(mirror, error);
    const mirrors = await this.#expand(wildcard, account, projects);
    const isEmpty = projects.length > 0 && mirrors.length === 0;
    noteListing(wildcard.dir, {
      emptyAt: isEmpty ? new Date((this.#options.clock ?? systemClock).now()).toISOString() : null,
      leftOut: leftOutOnDisk(wildcard, projects, this.#config.mirrors),
    });
    return [...mirrors.map((mirror) => ({ mirror, account })), ...dropouts];
  }

  /** Without the mark, a mirror that no sync opens any more would go on calling itself complete. */
  async #markFailed({ project, dir }: MirrorConfig, error: Error): Promise<void> {
    const { signal, onEvent } = this.#options;
    await markFailed(dir, error, { signal }).catch((cause: unknown) =>
      onEvent?.({ event: "warning", project, dir, failure: failureOf(cause) }),
    );
  }

  async #expand(wildcard: MirrorConfig, account: Account, projects: OwnedProject[]): Promise<MirrorConfig[]> {
    const { signal, onEvent } = this.#options;
    const { project, dir, publish } = wildcard;
    const warn = (message: string, hint: string): void =>
      onEvent?.({ event: "warning", project, dir, failure: { code: null, message, hint } });
    if (projects.length === 0) warn("It matches no project.", "Private ones need a login that may see them.");
    const entries = this.#config.mirrors;
    const forge = forgeOf(wildcard, this.#forges);
    const rest = await withoutOwnEntries({ wildcard, forge, account, projects, entries, signal });
    const [doubtful] = rest.unresolved;
    let entry = wildcard;
    if (doubtful && publish?.remote !== undefined) {
      const why = `the forge did not say whether ${doubtful.project}, which has its own entry, is now one of these`;
      warn(`Nothing is pushed, because ${why}.`, "If this lasts, correct that entry's name or remove it.");
      entry = { ...wildcard, publish: { ...publish, remote: undefined } };
    }
    return expandWildcard(entry, wantedProjects(wildcard, rest.projects), entries);
  }

  /** Gives the function that starts the mirror's run. */
  #enqueue({ mirror, account }: Candidate, queue: RoundQueue): () => Promise<RoundResult> {
    if (account instanceof Error) return () => Promise.resolve(this.#skip(mirror, account));
    const { dir } = mirror;
    const { pauses, sliceMs: usualMs = Math.max(this.#config.interval, SHORTEST_SLICE_MS) } = this.#options;
    const sliceMs = this.#longerSlices.get(dir) ?? usualMs;
    const isFirstSync = !manifestIn(dir)?.cursor.next_safe;
    const task = {
      mirror: this.#reconciled.has(dir) ? { ...mirror, reconcile: false, fullReconcile: false } : mirror,
      account,
      isFirstSync,
      queue: queue.add(account, isFirstSync),
      timeLimits: {
        update: pauses.firstSyncs && isFirstSync ? sliceMs : undefined,
        backfill: pauses.backfills ? sliceMs : undefined,
      },
    };
    const run = new MirrorRun(task, this.#options);
    return async () => {
      const result = await run.run();
      const { outOfTime, madeProgress } = run.pause;
      if (run.isReconciled) this.#reconciled.add(dir);
      // An item that takes longer than a slice would start again in every round, and never be finished.
      if (outOfTime && !madeProgress) this.#longerSlices.set(dir, 2 * sliceMs);
      else if (!outOfTime) this.#longerSlices.delete(dir);
      return { mirror, result, failures: run.failures, isPaused: outOfTime || run.hasHeldCommit };
    };
  }

  #skip(mirror: MirrorConfig, error: Error & { retryInMs?: number }): RoundResult {
    const failure = failureOf(error);
    const outcome = outcomeOf(failure);
    const result = { ...blankResult(mirror), outcome, sync: outcome, failure };
    if (failure.code === "ERR_RATE_LIMITED") {
      const now = this.#options.clock?.now() ?? Date.now();
      result.quota_back_at = new Date(now + (error.retryInMs ?? 0)).toISOString();
    }
    this.#options.onEvent?.({ event: "mirror", ...result });
    return { mirror, result, failures: { sync: failure, publish: null }, isPaused: false };
  }
}
