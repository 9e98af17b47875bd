import type { HandlerContext, WaitOptions } from "./options.js";

/** A timer set for longer than this fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** How much longer than its wait a call gives a store to answer. */
const STORE_MARGIN_MS = 1000;

/** Many requests may share a signal, and Node warns of a leak when it has more than ten listeners. */
const waitsBySignal = new WeakMap<AbortSignal, Set<Wait>>();

function waitsOn(signal: AbortSignal): Set<Wait> {
  const known = waitsBySignal.get(signal);
  if (known) return known;
  const waits = new Set<Wait>();
  signal.addEventListener("abort", () => waits.forEach((wait) => wait.abort(signal.reason)));
  waitsBySignal.set(signal, waits);
  return waits;
}

/** One caller's wait for an outcome, which its timeout, its signal or a closing ledger can end. */
export class Wait {
  aborted = false;
  reason: unknown;
  readonly #timeoutMs: number;
  readonly #sharingSignal: Set<Wait> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #controller: AbortController | undefined;
  #reject: ((reason: unknown) => void) | undefined;

  constructor({ timeoutMs = Infinity, signal }: WaitOptions) {
    this.#timeoutMs = timeoutMs;
    this.#sharingSignal = signal && waitsOn(signal).add(this);
  }

  // Made on first use, because a signal costs a good part of a whole request.
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.aborted) this.#controller.abort(this.reason);
    return this.#controller.signal;
  }

  /** Settles as `work` does, or rejects on an abort. The timeout counts from the first call. */
  race<T>(work: Promise<T>): Promise<T> {
    if (this.#timeoutMs <= MAX_TIMER_MS) {
      this.#timer ??= setTimeout(() => this.abort(this.#timeout()), this.#timeoutMs);
    }
    return new Promise((resolve, reject) => {
      this.#reject = reject;
      work.then(resolve, reject);
      if (this.aborted) this.#reject(this.reason);
    });
  }

  /**
   * Limits a wait for the store, until the function that this gives is called. The timeout is meant for the
   * handler, and an abort still has to be recorded, so `giveUp` is called only a second after either.
   */
  afterMargin(giveUp: (reason: unknown) => void): () => void {
    const timers: NodeJS.Timeout[] = [];
    const expire = (): void => {
      stop();
      this.abort(this.#timeout());
      giveUp(this.reason);
    };
    const expireAfter = (ms: number): void => {
      if (ms + STORE_MARGIN_MS <= MAX_TIMER_MS) timers.push(setTimeout(expire, ms + STORE_MARGIN_MS));
    };
    const onAbort = (this.#reject = () => expireAfter(0));
    const stop = (): void => {
      if (this.#reject === onAbort) this.#reject = undefined;
      timers.forEach(clearTimeout);
    };
    expireAfter(this.aborted ? 0 : this.#timeoutMs);
    return stop;
  }

  abort(reason: unknown): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = reason;
    this.#reject?.(reason);
    this.#controller?.abort(reason);
  }

  dispose(): void {
    clearTimeout(this.#timer);
    this.#sharingSignal?.delete(this);
  }

  #timeout(): DOMException {
    return new DOMException(`It timed out after ${this.#timeoutMs} ms.`, "TimeoutError");
  }
}

/** `signal` is an own getter, so that spreading keeps it. All contexts share it, which is far quicker. */
export class Context implements HandlerContext {
  static readonly #signal = {
    enumerable: true,
    get(this: Context): AbortSignal {
      return this.#wait.signal;
    },
  };
  readonly id: string;
  declare readonly signal: AbortSignal;
  readonly #wait: Wait;

  constructor(id: string, wait: Wait) {
    this.id = id;
    this.#wait = wait;
    Object.defineProperty(this, "signal", Context.#signal);
  }
}
