import { utimes } from "node:fs/promises";
import { dirname, join } from "node:path";
import { BatchProcess } from "../git/batch-process.js";
import type { RepositoryInfo } from "../git/repository-info.js";
import { FLUSH_EVERYTHING, flushIfPresent } from "./durability.js";
import { outwaitLock } from "./stale-lock.js";

const HEARTBEAT_MS = 1000;
const LOCK_ROUNDS = 5;

export interface RefMove {
  ref: string;
  from: string | undefined;
  to: string;
}

/** Without `to`, the branch is only held where it is. */
export type RefChange = Omit<RefMove, "to"> & { to?: string };

/** Moves branches, each only from the commit where it is expected to be. */
export class RefWriter extends BatchProcess {
  readonly #repo: RepositoryInfo;

  constructor(repo: RepositoryInfo) {
    super(repo, ["update-ref", "-m", "transact", "--stdin"], FLUSH_EVERYTHING);
    this.#repo = repo;
  }

  /** `whileLocked` runs once nobody else can move the branch. If it throws, the branch stays. */
  async move(
    move: RefChange,
    options: { whileLocked?: () => Promise<void>; signal?: AbortSignal },
  ): Promise<void> {
    const { commonDir, gitDir } = this.#repo;
    const locks = [
      join(commonDir, `${move.ref}.lock`),
      join(gitDir, "HEAD.lock"),
      join(commonDir, "reftable", "tables.list.lock"),
    ];
    await this.#lock(move, locks, options.signal);
    const heartbeat = setInterval(() => {
      for (const lock of locks) utimes(lock, new Date(), new Date()).catch(() => undefined);
    }, HEARTBEAT_MS);
    try {
      options.signal?.throwIfAborted();
      await options.whileLocked?.();
    } catch (error) {
      await this.close();
      throw error;
    } finally {
      clearInterval(heartbeat);
    }
    await this.request("commit\n", (reply) => reply.line());
    await this.#flushRename(move);
  }

  async #lock({ ref, from, to }: RefChange, locks: string[], signal: AbortSignal | undefined): Promise<void> {
    const expected = from ?? "0".repeat(this.#repo.hash === "sha1" ? 40 : 64);
    const command = to === undefined ? `verify ${ref}` : `update ${ref} ${to}`;
    const request = `start\n${command} ${expected}\nprepare\n`;
    for (let round = 1; ; round++) {
      try {
        await this.request(request, async (reply) => [await reply.line(), await reply.line()]);
        return;
      } catch (error) {
        const { message } = error as Error;
        if (round === LOCK_ROUNDS || !/File exists|cannot lock references/.test(message)) throw error;
        for (const lock of locks) await outwaitLock(lock, signal);
      }
    }
  }

  /** Git never flushes the directory in which it renames a ref's new file, and the file only from 2.36 on. */
  async #flushRename({ ref, from }: RefChange): Promise<void> {
    const { commonDir } = this.#repo;
    const paths = [join(commonDir, ref), join(commonDir, "reftable")];
    // A new branch may have needed new directories too.
    for (let dir = dirname(ref); dir !== "."; dir = dirname(dir)) {
      if (dir !== "refs" || from === undefined) paths.push(join(commonDir, dir));
    }
    await Promise.all(paths.map(flushIfPresent));
  }
}
