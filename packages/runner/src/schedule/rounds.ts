import { setMaxListeners } from "node:events";
import { findManifest, type Account } from "@x/mirror/read";
import { isWildcard, type Config, type MirrorConfig } from "@x/config";
import { DEFAULT_FORGES } from "../default-forges.js";
import { RunnerError } from "../errors.js";
import { failureOf, outcomeOf } from "../outcome.js";
import { Accounts } from "./accounts.js";
import { checkConfig } from "./check.js";
import { blankResult, type MirrorResult } from "./events.js";
import { Turns } from "./turns.js";
import { Visit, type VisitOptions } from "./visit.js";
import { expandWildcard } from "./wildcard.js";

/** A mirror with its account, or an entry with the reason why it cannot be visited. */
interface Candidate {
  mirror: MirrorConfig;
  account: Account | Error;
}

export interface Visited {
  mirror: MirrorConfig;
  result: MirrorResult;
  outOfTime: boolean;
}

function hasBeenComplete(dir: string): boolean {
  try {
    return Boolean(findManifest(dir)?.last_complete_at);
  } catch {
    // Its visit reports that.
    return false;
  }
}

/** The rounds over one configuration. They share accounts, and so what is known of each quota. */
export class Rounds {
  readonly #config: Config;
  readonly #options: VisitOptions;
  readonly #accounts: Accounts;
  readonly #closed = new AbortController();
  readonly #reconciled = new Set<string>();

  constructor(config: Config, options: VisitOptions) {
    const { forges = DEFAULT_FORGES } = options;
    checkConfig(config, forges);
    // Every mirror listens to this signal, and whatever the caller's reason, stopping is no failure.
    const own = new AbortController();
    setMaxListeners(0, own.signal);
    const forward = (): void => own.abort(new RunnerError("ERR_INTERRUPTED", "Interrupted."));
    if (options.signal?.aborted) forward();
    options.signal?.addEventListener("abort", forward, { signal: this.#closed.signal });
    this.#config = config;
    this.#options = { ...options, signal: own.signal };
    this.#accounts = new Accounts(config.mirrors, forges, this.#options);
  }

  /** Visits the mirrors that are due. A wildcard is asked about first, and then each of its mirrors. */
  async run(isDue: (mirror: MirrorConfig) => boolean): Promise<Visited[]> {
    const entries = this.#config.mirrors.filter(isDue);
    const found = await Promise.all(entries.map((mirror) => this.#expand(mirror)));
    const turns = new Turns();
    const visits = found
      .flat()
      .filter(({ mirror }) => isDue(mirror))
      .map((candidate) => this.#enter(candidate, turns));
    return Promise.all(visits.map((visit) => visit()));
  }

  close(): void {
    this.#closed.abort();
  }

  async #expand(entry: MirrorConfig): Promise<Candidate[]> {
    try {
      const account = await this.#accounts.of(entry);
      if (!isWildcard(entry.project)) return [{ mirror: entry, account }];
      const projects = await account.listProjects(entry.project.slice(0, -2), this.#options.signal);
      if (projects.length === 0) {
        const failure = { code: null, message: "It matches no project.", hint: "Private ones need a login." };
        this.#options.onEvent?.({ event: "warning", project: entry.project, dir: entry.dir, failure });
      }
      return expandWildcard(entry, projects, this.#config.mirrors).map((mirror) => ({ mirror, account }));
    } catch (error) {
      return [{ mirror: entry, account: error as Error }];
    }
  }

  #enter({ mirror, account }: Candidate, turns: Turns): () => Promise<Visited> {
    if (account instanceof Error) return () => Promise.resolve(this.#passOver(mirror, account));
    const isCheap = hasBeenComplete(mirror.dir);
    const reconcile = mirror.reconcile && !this.#reconciled.has(mirror.dir);
    const target = {
      mirror: { ...mirror, reconcile },
      account,
      isCheap,
      turn: turns.enter(account, isCheap),
    };
    const visit = new Visit(target, this.#options);
    return async () => {
      const result = await visit.run();
      if (result.sync === "complete" || result.backfill_pending) this.#reconciled.add(mirror.dir);
      return { mirror, result, outOfTime: visit.outOfTime };
    };
  }

  #passOver(mirror: MirrorConfig, error: Error & { retryInMs?: number }): Visited {
    const failure = failureOf(error);
    const outcome = outcomeOf(failure);
    const result = { ...blankResult(mirror), outcome, sync: outcome, failure };
    if (failure.code === "ERR_RATE_LIMITED") {
      const now = this.#options.clock?.now() ?? Date.now();
      result.quota_back_at = new Date(now + (error.retryInMs ?? 0)).toISOString();
    }
    this.#options.onEvent?.({ event: "mirror", ...result });
    return { mirror, result, outOfTime: false };
  }
}
