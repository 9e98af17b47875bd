import { PushError } from "../errors.js";
import { readRef } from "../git/branch.js";
import type { RepositoryInfo } from "../git/repository-info.js";
import { runGit, runGitSync } from "../git/run.js";
import { Queue } from "../queue.js";
import type { RefMove } from "../store/ref-writer.js";
import type { Remote } from "./remote.js";

/** The branch as it stood at one moment. `version` rises with each move. */
export interface BranchTip {
  commit: string;
  version: number;
}

/** Only what follows the option may be missing: a lost tip must not count as nothing to push. */
function countArguments(tip: string, held: string[]): string[] {
  return ["rev-list", "--count", tip, "--ignore-missing", "--not", ...held, "--"];
}

/** Where the branch is, and how much of it the remote lacks. */
export class Backlog {
  tip: BranchTip | undefined;
  pending = 0;
  readonly #repo: RepositoryInfo;
  readonly #ref: string;
  readonly #remote: Remote;
  readonly #signal: AbortSignal;
  readonly #queue = new Queue();
  #version = 0;
  /** How many commits were counted without asking git. */
  #appended = 0;
  /** The tips that the branch has had since git was asked for it. */
  #knownTips: Set<string | undefined> | undefined;
  /** For each of the remote's URLs, revisions that it is thought to have. */
  #held: string[][];
  /** Whether `#held` is the remote's own word, and not a guess. */
  #confirmed = false;
  #countIsStale: boolean;

  constructor(repo: RepositoryInfo, ref: string, remote: Remote, signal: AbortSignal) {
    this.#repo = repo;
    this.#ref = ref;
    this.#signal = signal;
    this.#remote = remote;
    const guess = [
      ...remote.lastPushed.read(),
      ...(remote.trackingRef === undefined ? [] : [remote.trackingRef]),
    ];
    this.#held = [guess];
    // This blocks for a few milliseconds, so that the very first status has the count. `refresh` reports a failure.
    const commit = runGitSync(repo, ["show-ref", "--verify", "--hash", ref]);
    const count = commit === "" ? "0" : runGitSync(repo, countArguments(commit, guess));
    if (commit !== "") this.tip = { commit, version: ++this.#version };
    this.pending = Number(count);
    this.#countIsStale = count === "";
  }

  /** Whether the remote is known to have the whole branch. */
  get delivered(): boolean {
    return !this.tip || (this.#confirmed && !this.#countIsStale && this.pending === 0);
  }

  /** Counts a commit made right on top of the known tip. Returns false for any other, which needs a `refresh`. */
  append({ from, to }: RefMove): boolean {
    if (from !== this.tip?.commit || this.#countIsStale) return false;
    this.tip = { commit: to, version: ++this.#version };
    this.#knownTips?.add(to);
    this.#appended++;
    this.pending++;
    return true;
  }

  refresh(): Promise<void> {
    return this.#queue.add(async () => {
      const known = (this.#knownTips = new Set([this.tip?.commit]));
      const commit = await readRef(this.#repo, this.#ref, this.#signal).finally(() => {
        this.#knownTips = undefined;
      });
      // Git may name a tip that `append` has replaced meanwhile. Any other is newer than ours.
      if (!known.has(commit)) {
        this.tip = commit === undefined ? undefined : { commit, version: ++this.#version };
        this.#countIsStale = true;
      }
      if (this.#countIsStale) await this.#count();
      await this.#requireBranch();
    });
  }

  /** Takes in what the remote says it has. Resolves to false if that is a commit unknown here. */
  learn(tips: (string | undefined)[]): Promise<boolean> {
    return this.#queue.add(async () => {
      const known = await Promise.all(tips.map((tip) => this.#isKnown(tip)));
      const guess = this.#held[0] ?? [];
      if (known.every(Boolean)) this.#remote.lastPushed.write(tips[0]);
      await this.#settle(
        tips.map((tip, index) => (tip === undefined ? [] : known[index] ? [tip] : guess)),
        known.every(Boolean),
      );
      return this.#confirmed;
    });
  }

  /** Forgets the first guess of what the remote has. */
  dropGuess(): Promise<void> {
    return this.#queue.add(() => this.#settle([[]], false));
  }

  /** Stops taking the remote's last word for what it has now. */
  doubt(): void {
    this.#confirmed = false;
  }

  /** Fails if the branch does not exist but others do, which most likely means that its name is wrong. */
  async #requireBranch(): Promise<void> {
    if (this.tip) return;
    const listed = await this.#ask([
      "for-each-ref",
      "--count=5",
      "--format=%(refname:lstrip=2)",
      "refs/heads",
    ]);
    const [branch, others] = [this.#ref.slice("refs/heads/".length), listed.split("\n").slice(0, -1)];
    if (others.length === 0 || others.includes(branch)) return;
    const message = `The branch "${branch}" does not exist, so nothing is pushed. The commits are on: ${others.join(", ")}.`;
    throw new PushError(
      "other",
      message,
      "push_failed",
      'Give the daemon and the transactions the same "branch".',
    );
  }

  pushed(commit: string): Promise<void> {
    this.#remote.lastPushed.write(commit);
    return this.#queue.add(() => this.#settle([[commit]], true));
  }

  /** Resolves when no git command of the backlog's is running. */
  idle(): Promise<void> {
    return this.#queue.add(() => undefined);
  }

  async #settle(held: string[][], confirmed: boolean): Promise<void> {
    this.#held = held;
    this.#confirmed = false;
    try {
      await this.#count();
    } catch (error) {
      this.#countIsStale = true;
      throw error;
    }
    this.#confirmed = confirmed;
  }

  async #isKnown(commit: string | undefined): Promise<boolean> {
    if (commit === undefined || commit === this.tip?.commit) return true;
    return (
      Number(await this.#ask(["rev-list", "--count", "--no-walk", "--ignore-missing", commit, "--"])) > 0
    );
  }

  async #count(): Promise<void> {
    const [tip, appended] = [this.tip?.commit, this.#appended];
    let most = 0;
    for (const held of this.#held) {
      if (tip === undefined || held.includes(tip)) continue;
      most = Math.max(most, Number(await this.#ask(countArguments(tip, held))));
    }
    this.pending = most + this.#appended - appended;
    this.#countIsStale = false;
  }

  #ask(args: string[]): Promise<string> {
    return runGit(this.#repo, args, { signal: this.#signal });
  }
}
