import { Committer, type TransactOptions } from "./commit/committer.js";
import type { Transaction } from "./commit/transaction.js";
import { TransactionError } from "./errors.js";
import { absolutePath, locate, type Location } from "./git/location.js";
import { PushDaemon, type DaemonHost } from "./push/daemon.js";
import type { PushDaemonOptions } from "./push/options.js";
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
  readonly #location: Location;
  readonly #committer: Committer;
  readonly #queue = new Queue();
  #idleTimer: NodeJS.Timeout | undefined;
  #running: { daemon: PushDaemon; host: DaemonHost } | undefined;

  constructor(location: Location) {
    this.gitDir = location.gitDir;
    this.#location = location;
    this.#committer = new Committer(location);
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
        this.#idleTimer = setTimeout(() => void this.#rest(), IDLE_MS).unref();
      }
    });
  }

  /** Starts pushing one branch to one remote. The first event comes on a later turn of the event loop. */
  startPushDaemon(options: PushDaemonOptions): PushDaemon {
    if (this.#running?.daemon.status().running) {
      throw new TransactionError(
        "push_daemon_running",
        "This handle already has a push daemon. Stop it first, or open the repository again for a second remote.",
      );
    }
    const host: DaemonHost = {
      location: this.#location,
      rest: () => (this.#queue.idle ? this.#rest() : undefined),
    };
    this.#running = { daemon: new PushDaemon(host, options), host };
    return this.#running.daemon;
  }

  /** Waits for the queued transactions, stops the daemon and ends every git process. The handle stays usable. */
  async close(options: { timeoutMs?: number } = {}): Promise<void> {
    await this.#rest();
    await this.#running?.daemon.stop(options);
  }

  #rest(): Promise<void> {
    return this.#queue.add(() => this.#committer.rest());
  }
}

/** Opens a bare repository, a `.git` directory, or the work tree that holds one. */
export async function openRepo(options: { gitDir: string }): Promise<Repository> {
  return new Repository(await locate(absolutePath("gitDir", options.gitDir)));
}
