import { Committer, type TransactOptions } from "./commit/committer.js";
import type { Transaction } from "./commit/transaction.js";
import { refuseUnknownOptions, TransactionError } from "./errors.js";
import { everyBlob } from "./git/blobs.js";
import { absolutePath, inspectRepository, type RepositoryInfo } from "./git/repository-info.js";
import { runGit } from "./git/run.js";
import { PushDaemon, type DaemonHost } from "./push/daemon.js";
import { timeoutOf, type PushDaemonOptions } from "./push/options.js";
import { Queue } from "./queue.js";

export interface TransactResult<T> {
  /** What the transaction's function returned. */
  value: T;
  /** Null if nothing changed. */
  commitHash: string | null;
}

/** How long git's processes are kept for a next transaction. */
const IDLE_MS = 1000;

export class Repository {
  /** The absolute path of the git directory. */
  readonly gitDir: string;
  readonly #repo: RepositoryInfo;
  readonly #committer: Committer;
  readonly #queue = new Queue();
  #idleTimer: NodeJS.Timeout | undefined;
  #running: { daemon: PushDaemon; host: DaemonHost } | undefined;

  constructor(repo: RepositoryInfo) {
    this.gitDir = repo.gitDir;
    this.#repo = repo;
    this.#committer = new Committer(repo);
  }

  /** Makes one commit of all that `work` does, or none if it throws. Transactions run in the order called. */
  transact<T>(
    options: TransactOptions<T>,
    work: (tx: Transaction) => T | Promise<T>,
  ): Promise<TransactResult<T>> {
    return this.#queue.add(async () => {
      clearTimeout(this.#idleTimer);
      try {
        const { value, move } = await this.#committer.commit(options, work);
        if (move) await this.#running?.host.onCommit?.(move);
        return { value, commitHash: move?.to ?? null };
      } finally {
        this.#idleTimer = setTimeout(() => void this.#closeProcesses(), IDLE_MS).unref();
      }
    });
  }

  /** Starts pushing one branch to one remote. The first event comes on a later turn of the event loop. */
  startPushDaemon(options: PushDaemonOptions): PushDaemon {
    if (this.#running?.daemon.status().running) {
      throw new TransactionError("push_daemon_running", "This handle already has a push daemon.");
    }
    const host: DaemonHost = {
      repo: this.#repo,
      closeProcesses: () => (this.#queue.idle ? this.#closeProcesses() : undefined),
    };
    this.#running = { daemon: new PushDaemon(host, options), host };
    return this.#running.daemon;
  }

  /** Runs a git command in the repository, such as `["log", "--oneline"]`, and resolves to its output. */
  async git(args: string[], options: { signal?: AbortSignal } = {}): Promise<string> {
    refuseUnknownOptions(options, ["signal"]);
    return runGit(this.#repo, args, options);
  }

  /** Gives the content of every version of every file in the repository, in no order. */
  blobs(): AsyncGenerator<Buffer> {
    return everyBlob(this.#repo);
  }

  /** Waits for the queued transactions, stops the daemon and ends every git process. The handle stays usable. */
  async close(options: { timeoutMs?: number } = {}): Promise<void> {
    timeoutOf(options);
    await this.#closeProcesses();
    await this.#running?.daemon.stop(options);
  }

  #closeProcesses(): Promise<void> {
    return this.#queue.add(() => this.#committer.closeProcesses());
  }
}

/** Opens a bare repository, a `.git` directory, or the work tree that holds one. */
export async function openRepo(options: { gitDir: string }): Promise<Repository> {
  refuseUnknownOptions(options, ["gitDir"]);
  return new Repository(await inspectRepository(absolutePath("gitDir", options.gitDir)));
}
