import { accessSync } from "node:fs";
import { freeName, type Baton } from "./baton.js";
import { moveBaton } from "./directory.js";
import { LockError } from "./errors.js";

export interface Lock extends Disposable, AsyncDisposable {
  /** Higher than that of every earlier holder. Pass it to whatever must reject a deposed one. */
  readonly token: number;
  /** Aborts, with `ERR_LOCK_LOST` as its reason, once the lock is found to be lost. */
  readonly signal: AbortSignal;
  /** Looks at the disk, and throws `ERR_LOCK_LOST` unless the lock is still ours. */
  readonly assertHeld: () => void;
  /** Gives the lock up. Does nothing if it was lost or released already. */
  readonly release: () => Promise<void>;
  readonly releaseSync: () => void;
}

/** If nobody has moved the baton since our last release, taking it again needs no listing. */
export const lastRelease: { dir?: string; baton?: Baton } = {};

/** The locks that this thread has not released, with their directories. */
const unreleased = new Map<Lock, string>();
let releasesOnExit = false;

export function isHeldByThisThread(dir: string): boolean {
  return [...unreleased.values()].includes(dir);
}

function releaseAll(): void {
  for (const lock of unreleased.keys()) {
    try {
      lock.releaseSync();
    } catch {
      // An error here would change the exit code, and the lock of a dead process goes stale anyway.
    }
  }
}

/** A lock from acquisition to release. Its disk calls are synchronous, so they never overlap each other. */
export class HeldLock implements Lock {
  readonly token: number;
  readonly #dir: string;
  readonly #namePrefix: string;
  readonly #staleMs: number;
  readonly #timer: NodeJS.Timeout;
  #beat = 0;
  #beatAt = performance.now();
  #released = false;
  #lost: LockError | undefined;
  #controller: AbortController | undefined;

  constructor(dir: string, token: number, namePrefix: string, staleMs: number) {
    this.token = token;
    this.#dir = dir;
    this.#namePrefix = namePrefix;
    this.#staleMs = staleMs;
    this.#timer = setInterval(() => this.#heartbeat(), staleMs / 2).unref();
    unreleased.set(this, dir);
    if (!releasesOnExit) process.on("exit", releaseAll);
    releasesOnExit = true;
  }

  // Made on first use: a signal costs about as much as taking the lock.
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#lost) this.#controller.abort(this.#lost);
    return this.#controller.signal;
  }

  readonly assertHeld = (): void => {
    if (this.#released) throw new LockError("ERR_LOCK_LOST", `The lock ${this.#dir} was released.`);
    if (this.#lost) throw this.#lost;
    // A holder too busy to run timers still shows that it is alive.
    if (performance.now() - this.#beatAt > this.#staleMs / 2) this.#heartbeat();
    try {
      accessSync(`${this.#dir}/${this.#name()}`);
    } catch (cause) {
      throw this.#lose(cause);
    }
  };

  readonly release = (): Promise<void> =>
    new Promise((resolve) => {
      this.releaseSync();
      resolve();
    });

  readonly releaseSync = (): void => {
    if (this.#released) return;
    clearInterval(this.#timer);
    const name = freeName(this.token);
    const baton = { name, generation: this.token };
    if (moveBaton(this.#dir, this.#name(), name)) Object.assign(lastRelease, { dir: this.#dir, baton });
    else this.#lose();
    this.#released = true;
    unreleased.delete(this);
  };

  [Symbol.dispose](): void {
    this.releaseSync();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.release();
  }

  #name(beat = this.#beat): string {
    return `${this.#namePrefix}${beat}`;
  }

  #heartbeat(): void {
    try {
      if (moveBaton(this.#dir, this.#name(), this.#name(this.#beat + 1))) this.#beat++;
      else this.#lose();
      this.#beatAt = performance.now();
    } catch (cause) {
      // A disk error may be temporary, so the lock counts as lost only once others may have taken it.
      if (performance.now() - this.#beatAt > 4 * this.#staleMs) this.#lose(cause);
    }
  }

  #lose(cause?: unknown): LockError {
    clearInterval(this.#timer);
    this.#lost ??= new LockError(
      "ERR_LOCK_LOST",
      `The lock ${this.#dir} was lost: it was taken over, removed or became unreachable.`,
      { hint: "Stop the work that it protected, and acquire it again.", cause },
    );
    this.#controller?.abort(this.#lost);
    return this.#lost;
  }
}
