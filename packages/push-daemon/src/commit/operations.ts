import { TransactionError } from "../errors.js";
import { Queue } from "../queue.js";

/** A promise that knows whether anyone has awaited it. */
class WatchedPromise<T> extends Promise<T> {
  static override readonly [Symbol.species] = Promise;
  wasAwaited = false;

  override then<Value = T, Fallback = never>(
    onValue?: ((value: T) => Value | PromiseLike<Value>) | null,
    onError?: ((reason: unknown) => Fallback | PromiseLike<Fallback>) | null,
  ): Promise<Value | Fallback> {
    this.wasAwaited = true;
    return super.then(onValue, onError);
  }

  /** The transaction reports this failure, so Node need not end the process over it. */
  silence(): void {
    void super.then(undefined, () => undefined);
  }
}

/** The calls on one transaction. They run in order, and none can fail unnoticed. */
export class Operations {
  readonly #queue = new Queue();
  readonly #failures: { call: WatchedPromise<unknown>; error: unknown; late: boolean }[] = [];
  #closed = false;

  add<T>(action: () => Promise<T>): Promise<T> {
    if (this.#closed) {
      return Promise.reject(new TransactionError("transaction_closed", "The transaction is over."));
    }
    const result = this.#queue.add(action);
    const call = new WatchedPromise<T>((resolve) => resolve(result));
    result.catch((error: unknown) => {
      if (this.#closed || !call.wasAwaited) this.#failures.push({ call, error, late: this.#closed });
      call.silence();
    });
    return call;
  }

  /** Refuses further calls, and waits for those already made. */
  async close(): Promise<void> {
    this.#closed = true;
    await this.#queue.add(() => undefined);
  }

  /** Throws the first failure that the caller never saw. One that it caught does not stop the commit. */
  throwUnawaitedFailure(): void {
    const failure = this.#failures.find(({ call, late }) => late || !call.wasAwaited);
    if (failure) throw failure.error;
  }
}
