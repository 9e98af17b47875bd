import { refuseUnknownOptions, TransactionError } from "../errors.js";
import { chooseRef } from "../git/branch.js";
import type { RepositoryInfo } from "../git/repository-info.js";
import { fsckPack } from "../store/fsck.js";
import { PackMaintenance } from "../store/pack-maintenance.js";
import { ObjectReader, toHex } from "../store/objects.js";
import { PackWriter } from "../store/pack-writer.js";
import { RefWriter, type RefChange, type RefMove } from "../store/ref-writer.js";
import { Blobs } from "./blobs.js";
import { updateCheckout } from "./checkout.js";
import { checkMessage, commitEncoder, type CommitOptions } from "./commit-text.js";
import { forgetUpdate, undoUnfinishedUpdates, unfinishedUpdates } from "./recovery.js";
import { runTransaction, type Transaction } from "./transaction.js";
import { Tree } from "./tree.js";
import { findCheckout } from "./work-tree.js";

export interface TransactOptions<T = unknown> extends CommitOptions {
  /** A function is given the transaction's value, and is called only if there is something to commit. */
  message: string | ((value: T) => string);
  /** Default: the branch that HEAD names. */
  branch?: string;
  /** Once it aborts, nothing is committed. */
  signal?: AbortSignal;
}

const OPTIONS = ["message", "branch", "author", "committer", "trailers", "signal"];

/** Takes one transaction at a time from its first read to the branch's move. */
export class Committer {
  readonly #repo: RepositoryInfo;
  readonly #reader: ObjectReader;
  readonly #refs: RefWriter;
  readonly #maintenance: PackMaintenance;

  constructor(repo: RepositoryInfo) {
    this.#repo = repo;
    this.#reader = new ObjectReader(repo);
    this.#refs = new RefWriter(repo);
    this.#maintenance = new PackMaintenance(repo);
  }

  async commit<T>(
    options: TransactOptions<T>,
    work: (tx: Transaction) => T | Promise<T>,
  ): Promise<{ value: T; move?: RefMove }> {
    refuseUnknownOptions(options, OPTIONS);
    const { message, signal } = options;
    const { hash, config } = this.#repo;
    if (typeof message !== "function") checkMessage(message);
    const encodeCommit = commitEncoder(options, config);
    const ref = chooseRef(this.#repo, options.branch);
    signal?.throwIfAborted();

    // A running reader would keep the replaced packs open, and their space taken.
    if (await this.#maintenance.run(signal)) await this.closeProcesses();
    const reader = this.#reader;
    reader.start();
    this.#refs.start();
    const parent = await reader.tip(ref);
    const tree = await Tree.open(reader, parent?.tree);
    const pack = new PackWriter(this.#maintenance.packDir, hash);
    try {
      const blobs = new Blobs(pack, hash, signal);
      const parts = { parent: parent?.commit ?? null, tree, blobs, pack, reader, signal };
      const { value, needsFsck, writeTree } = await runTransaction(parts, work);
      const checkout = await findCheckout(this.#repo, ref);
      const changes = checkout ? await tree.changes() : [];
      const treeOid = await writeTree();
      const from = parent?.commit;
      const before = from ?? toHex(pack.idOf("tree", Buffer.alloc(0)));
      if (checkout && unfinishedUpdates(checkout).length > 0)
        await this.#move({ ref, from }, signal, () => undoUnfinishedUpdates(checkout, before, reader));
      if (treeOid === undefined) return { value };

      const text = typeof message === "function" ? message(value) : message;
      const to = toHex(pack.add("commit", encodeCommit(toHex(treeOid), from, text)));
      const move = { ref, from, to };
      signal?.throwIfAborted();
      await pack.publish(needsFsck ? (path) => fsckPack(this.#repo, path, pack.temporaryPath()) : undefined);

      await this.#move(move, signal, checkout && (() => updateCheckout(checkout, before, to, changes)));
      if (checkout) forgetUpdate(checkout, before, to);
      return { value, move };
    } finally {
      pack.dispose();
    }
  }

  /** Ends the git processes. The next commit starts them again. */
  async closeProcesses(): Promise<void> {
    await Promise.all([this.#reader.close(), this.#refs.close()]);
  }

  async #move(
    move: RefChange,
    signal: AbortSignal | undefined,
    whileLocked?: () => Promise<void>,
  ): Promise<void> {
    try {
      await this.#refs.move(move, { whileLocked, signal });
    } catch (error) {
      const now = (await this.#reader.tip(move.ref))?.commit;
      if (now === move.from || (now === move.to && !(error instanceof TransactionError))) throw error;
      throw new TransactionError(
        "parent_moved",
        `Someone else moved ${move.ref} during the transaction, so nothing was committed.`,
      );
    }
  }
}
