import type { PushError } from "../errors.js";
import { after } from "./deadline.js";

export interface Flush {
  /** The version of the branch that must arrive. Infinity while that is still being looked up. */
  version: number;
  finish(error?: PushError): void;
}

/** The callers of `flush` that are still waiting. */
export class Flushes {
  readonly #waiting = new Set<Flush>();

  /** Whether anyone waits for a known version. */
  get active(): boolean {
    return [...this.#waiting].some((flush) => flush.version !== Infinity);
  }

  wait(timeoutMs: number, timedOut: () => PushError, begin: (flush: Flush) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const flush: Flush = {
        version: Infinity,
        finish: (error) => {
          cancel();
          this.#waiting.delete(flush);
          if (error) reject(error);
          else resolve();
        },
      };
      const cancel = after(timeoutMs, () => flush.finish(timedOut()));
      this.#waiting.add(flush);
      begin(flush);
    });
  }

  /** Answers those who wait for `version` or an earlier one. */
  finish(version: number, error?: PushError): void {
    for (const flush of this.#waiting) if (flush.version <= version) flush.finish(error);
  }
}
