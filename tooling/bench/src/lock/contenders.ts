import { acquire, LockError } from "@x/dirlock";
import lockfile from "proper-lockfile";

export type Release = () => Promise<void>;

interface Contender {
  /** Undefined if the lock is busy. */
  attempt(path: string): Promise<Release | undefined>;
  /** Waits in the library's own way. */
  wait(path: string): Promise<Release>;
}

const ours: Contender = {
  async attempt(path) {
    try {
      return (await acquire(path)).release;
    } catch (error) {
      if (error instanceof LockError && error.code === "ERR_LOCK_HELD") return undefined;
      throw error;
    }
  },
  wait: async (path) => (await acquire(path, { timeoutMs: Infinity })).release,
};

// Its quickest settings: no realpath call, and a poll every millisecond.
const peerOptions = (path: string): lockfile.LockOptions => ({
  lockfilePath: path,
  realpath: false,
  onCompromised: () => undefined,
});
const POLLING = { retries: 1, forever: true, factor: 1, minTimeout: 1, maxTimeout: 1 };

const peer: Contender = {
  attempt: (path) => lockfile.lock(path, peerOptions(path)).catch(() => undefined),
  wait: (path) => lockfile.lock(path, { ...peerOptions(path), retries: POLLING }),
};

export const contenders = { ours, peer };
export type ContenderName = keyof typeof contenders;
