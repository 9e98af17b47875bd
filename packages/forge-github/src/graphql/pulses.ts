import { bundlePath, MirrorError, settleAll, textField, type Listed, type Stored } from "@x/mirror";
import { ISSUE, PULL } from "../layout.js";
import type { Repository } from "../repository.js";
import { Batches } from "./batches.js";
import { QueryError } from "./client.js";
import {
  ISSUES,
  MERGEABILITY,
  mergeOf,
  PULLS,
  readPullPulse,
  readPulse,
  type PullPulse,
  type Pulse,
} from "./pulse-queries.js";
import { readThreads } from "./threads.js";
import { verdictOf } from "./verdict.js";

/** How long GitHub gets to work out mergeability before it is asked again. */
const MERGEABILITY_WAIT_MS = 2000;
const REQUESTS_PER_PULL = 5;
/** One stream of queries fills GitHub's allowance of server time, so only a short run of them gets a second. */
const MOST_ITEMS_SIDE_BY_SIDE = 200;

interface Candidate {
  item: Listed;
  stored: Stored;
}

function byNodeId(candidates: readonly Candidate[]): Map<string, Candidate> {
  const pairs = candidates.map((each) => [textField(each.item.row, "node_id") ?? "", each] as const);
  return new Map(pairs.filter(([id]) => id !== ""));
}

function isUpToDate({ item, stored }: Candidate): boolean {
  return stored.meta?.updated_at === item.updatedAt;
}

/** Takes the pulses of a batch of items, and holds each until its item is fetched. */
export class Pulses {
  readonly #repository: Repository;
  readonly #batches: Batches;
  readonly #signal: AbortSignal;
  /** By `bundlePath`. Undefined for an item that was asked about in vain. */
  readonly #issues = new Map<string, Pulse | undefined>();
  readonly #pulls = new Map<string, PullPulse | undefined>();

  constructor(repository: Repository, signal: AbortSignal) {
    this.#repository = repository;
    this.#batches = new Batches(repository);
    this.#signal = signal;
  }

  /** The gap of a pull request that got no pulse, or undefined if this version of the server has none to give. */
  get whyNoThreads(): Error | undefined {
    const failure = this.#failure;
    if (failure.kind === "unknown") return undefined;
    // As for a missing permission, asking again for one pull request then tells for all.
    return failure.kind === "refused" ? new MirrorError("ERR_NO_PERMISSION", failure.message) : failure;
  }

  get #failure(): QueryError {
    return (
      this.#batches.lastFailure ?? new QueryError("other", "The answer lacks something that was asked for.")
    );
  }

  async compare(
    candidates: readonly Candidate[],
    thorough: boolean,
    onFailure: (error: Error) => void,
  ): Promise<Map<string, "same" | "changed">> {
    this.#issues.clear();
    this.#pulls.clear();
    const issues = this.#askIssues(candidates.filter(({ item }) => item.kind === ISSUE && item.open));
    if (candidates.length > MOST_ITEMS_SIDE_BY_SIDE) await issues;
    await settleAll([issues, this.#askPulls(candidates.filter(({ item }) => item.kind === PULL))]);

    if ([...this.#pulls.values()].includes(undefined) && this.#failure.kind !== "unknown")
      onFailure(this.#failure);

    // A bundle from before there were pulses gains its newer files, as far as half the quota goes.
    const { remaining = Infinity, limit = 0 } = this.#repository.client.limiter.quota ?? {};
    let spare = (remaining - limit / 2) / REQUESTS_PER_PULL;
    const verdicts = new Map<string, "same" | "changed">();
    for (const { item, stored } of candidates) {
      const pulse = (item.kind === PULL ? this.#pulls : this.#issues).get(bundlePath(item));
      if (!pulse || (stored.meta?.pulse === undefined && --spare < 0)) continue;
      const verdict = verdictOf(pulse, item, stored, thorough);
      if (verdict) verdicts.set(bundlePath(item), verdict);
    }
    return verdicts;
  }

  ofIssue(item: Listed): Pulse | undefined {
    return this.#issues.get(bundlePath(item));
  }

  /** Asks now if the pull request was in no batch, since its threads come with the pulse. */
  async ofPull(item: Listed, stored: Stored): Promise<PullPulse | undefined> {
    if (!this.#pulls.has(bundlePath(item))) await this.#askPulls([{ item, stored }]);
    const pulse = this.#pulls.get(bundlePath(item));
    this.#pulls.delete(bundlePath(item));
    return pulse;
  }

  async #askIssues(candidates: readonly Candidate[]): Promise<void> {
    // A query now about one issue that must be fetched anyway would spare one free request next week.
    if (candidates.length === 1 && !candidates.some(isUpToDate)) return;
    const [asked, at] = [byNodeId(candidates), this.#repository.client.now()];
    const answers = await this.#batches.ask(ISSUES, [...asked.keys()]);
    for (const [id, { item }] of asked) {
      const answer = answers.get(id);
      this.#issues.set(bundlePath(item), answer && readPulse(answer, at));
    }
  }

  async #askPulls(candidates: readonly Candidate[]): Promise<void> {
    const [asked, at] = [byNodeId(candidates), this.#repository.client.now()];
    const answers = await this.#batches.ask(PULLS, [...asked.keys()]);
    const threads = await readThreads(
      this.#batches,
      [...answers].map(([id, { node }]) => ({
        id,
        firstPage: node.reviewThreads,
        stored: () => asked.get(id)?.stored.read("threads.json"),
      })),
    );
    const undecided = new Map<string, PullPulse>();
    for (const [id, candidate] of asked) {
      const [answer, rows] = [answers.get(id), threads.get(id)];
      const pulse = answer && rows && readPullPulse(answer, rows, at);
      this.#pulls.set(bundlePath(candidate.item), pulse);
      const looksSame = pulse && candidate.stored.meta?.pulse?.startsWith(pulse.fingerprint);
      if (looksSame && pulse.merge === undefined) undecided.set(id, pulse);
    }
    if (undecided.size > 0) await this.#askMergeability(undecided);
  }

  /** GitHub forgets its answer whenever the base moves, so on a busy branch a single question never gets one. */
  async #askMergeability(undecided: ReadonlyMap<string, PullPulse>): Promise<void> {
    const { clock } = this.#repository.client.limiter;
    await clock.sleep(MERGEABILITY_WAIT_MS, this.#signal);
    const answers = await this.#batches.ask(MERGEABILITY, [...undecided.keys()]);
    for (const [id, pulse] of undecided) pulse.merge = mergeOf(answers.get(id)?.node ?? {});
  }
}
