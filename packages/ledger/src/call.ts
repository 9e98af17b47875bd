import { InProgressError, RequestConflictError } from "./errors.js";
import { checkRunOptions, type RunOptions } from "./options.js";
import { captureNote, capturePayload, checkId } from "./record.js";
import type { Start } from "./request-store.js";
import { Wait } from "./wait.js";

/** What a call came to. A result is passed on as JSON, so that each duplicate has a copy of its own. */
type Ending = { json: string | undefined } | { error: unknown };

/** One call of `run`. The first for an id leads, and the duplicates in its process follow it. */
export class Call implements Start {
  readonly id: string;
  readonly payload: unknown;
  readonly fingerprint: string;
  readonly note: unknown;
  readonly options: RunOptions;
  readonly wait: Wait;
  /** Whether the outcome is that of this call's own handler. */
  executed = false;
  /** What the store has said of the payload. Until it is "same", the id may belong to another one. */
  #payloadIs: "unchecked" | "unconfirmed" | "same" = "unchecked";
  #followers: { onAnswer(): void; onEnd(ending: Ending | undefined): void }[] | undefined;

  constructor(id: string, given: unknown, options: RunOptions) {
    checkRunOptions(options);
    const { value, fingerprint } = capturePayload(given);
    this.note = captureNote(options.note);
    checkId(id);
    options.signal?.throwIfAborted();
    this.id = id;
    this.payload = value;
    this.fingerprint = fingerprint;
    this.options = options;
    this.wait = new Wait(options);
  }

  /** The store has answered, and the call goes on. `confirmed` says whether the id has this payload. */
  answered(confirmed: boolean): void {
    this.#payloadIs = confirmed ? "same" : "unconfirmed";
    if (this.#followers) for (const follower of this.#followers) follower.onAnswer();
  }

  succeeded(result: unknown): void {
    if (this.#followers) this.#tell({ json: JSON.stringify(result) });
  }

  failed(error: unknown): void {
    // That this call stopped waiting says nothing about the request, so its followers go on without it.
    const hasWithdrawn = !this.executed && (this.wait.aborted || error instanceof InProgressError);
    this.#tell(hasWithdrawn ? undefined : { error });
  }

  /** Waits for work that is not this call's. Its timeout and signal end only its own wait. */
  async waitFor<T>(other: () => Promise<T>): Promise<T> {
    if (this.options.wait === false) throw new InProgressError(this.id);
    try {
      return await this.wait.race(other());
    } catch (error) {
      throw this.wait.aborted ? new InProgressError(this.id, { cause: error }) : error;
    }
  }

  /** Gives or throws the outcome of `leader`. Undefined means that this call must go to the store itself. */
  async follow(leader: Call): Promise<{ result: unknown } | undefined> {
    let ending: Ending | undefined;
    let hasEnded = false as boolean;
    let onAnswer = (): void => undefined;
    const answered = new Promise<void>((resolve) => (onAnswer = resolve));
    const ended = new Promise<void>((resolve) => {
      const onEnd = (given: Ending | undefined): void => {
        [ending, hasEnded] = [given, true];
        onAnswer();
        resolve();
      };
      (leader.#followers ??= []).push({ onAnswer, onEnd });
    });
    // The leader may only be fetching a stored outcome, and then nothing is in progress.
    if (leader.#payloadIs === "unchecked") await answered.finally(this.wait.afterMargin(onAnswer));
    const isSame = leader.fingerprint === this.fingerprint;
    if (!isSame && leader.#payloadIs === "same") throw new RequestConflictError(this.id);
    if (!hasEnded) await this.waitFor(() => ended);
    if (!ending || !isSame) return undefined;
    if ("error" in ending) throw ending.error;
    return { result: ending.json === undefined ? undefined : JSON.parse(ending.json) };
  }

  #tell(ending: Ending | undefined): void {
    for (const follower of this.#followers ?? []) follower.onEnd(ending);
  }
}
