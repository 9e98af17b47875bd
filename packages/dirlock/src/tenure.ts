import { accessSync } from "node:fs";
import { freeName, type Baton } from "./baton.js";
import { moveBaton } from "./directory.js";
import { LockError } from "./errors.js";

export interface Lock {
  /** Higher than that of every earlier holder. Pass it to whatever must reject a deposed one. */
  readonly token: number;
  /** Aborts, with `ERR_LOCK_LOST` as its reason, once the lock is found to be lost. */
  readonly signal: AbortSignal;
  /** Looks at the disk, and throws `ERR_LOCK_LOST` unless the lock is still ours. */
  readonly assertHeld: () => void;
  /** Gives the lock up. Does nothing if it was lost or released already. */
  readonly release: () => Promise<void>;
}

interface Taken {
  dir: string;
  token: number;
  stem: string;
  staleMs: number;
  onRelease: (dir: string, baton: Baton) => void;
}

/** One spell of holding the baton. Its disk calls are synchronous, so they never overlap each other. */
export class Tenure implements Lock {
  readonly token: number;
  readonly #taken: Taken;
  readonly #timer: NodeJS.Timeout;
  #beat = 0;
  #beatAt = performance.now();
  #released = false;
  #lost: LockError | undefined;
  #controller: AbortController | undefined;

  constructor(taken: Taken) {
    this.token = taken.token;
    this.#taken = taken;
    this.#timer = setInterval(() => this.#heartbeat(), taken.staleMs / 2).unref();
  }

  // Made on first use: a signal costs about as much as taking the lock.
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#lost) this.#controller.abort(this.#lost);
    return this.#controller.signal;
  }

  readonly assertHeld = (): void => {
    const { dir, staleMs } = this.#taken;
    if (this.#released) throw new LockError("ERR_LOCK_LOST", `The lock ${dir} was released.`);
    if (this.#lost) throw this.#lost;
    // A holder too busy to run timers still shows that it is alive.
    if (performance.now() - this.#beatAt > staleMs / 2) this.#heartbeat();
    try {
      accessSync(`${dir}/${this.#name()}`);
    } catch (cause) {
      throw this.#lose(cause);
    }
  };

  readonly release = (): Promise<void> =>
    new Promise((resolve) => {
      if (!this.#released) this.#free();
      resolve();
    });

  #free(): void {
    const { dir, onRelease } = this.#taken;
    clearInterval(this.#timer);
    const name = freeName(this.token);
    if (moveBaton(dir, this.#name(), name)) onRelease(dir, { name, generation: this.token });
    else this.#lose();
    this.#released = true;
  }

  #name(beat = this.#beat): string {
    return `${this.#taken.stem}${beat}`;
  }

  #heartbeat(): void {
    try {
      if (moveBaton(this.#taken.dir, this.#name(), this.#name(this.#beat + 1))) this.#beat++;
      else this.#lose();
      this.#beatAt = performance.now();
    } catch (cause) {
      // A passing disk error leaves the baton ours, until others are entitled to take it.
      if (performance.now() - this.#beatAt > 4 * this.#taken.staleMs) this.#lose(cause);
    }
  }

  #lose(cause?: unknown): LockError {
    clearInterval(this.#timer);
    this.#lost ??= new LockError(
      "ERR_LOCK_LOST",
      `The lock ${this.#taken.dir} was lost: it was taken over, removed or became unreachable.`,
      { hint: "Stop the work that it protected, and acquire it again.", cause },
    );
    this.#controller?.abort(this.#lost);
    return this.#lost;
  }
}
