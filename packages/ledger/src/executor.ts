import { isAmbiguous, isNotExecuted } from "./ambiguous.js";
import { LedgerWriteError, UnknownOutcomeError } from "./errors.js";
import { RequestFailedError, toFailure } from "./failure.js";
import type { Captured } from "./json.js";
import { checkRunOptions, type HandlerContext, type RunOptions, type WaitOptions } from "./options.js";
import {
  ACCEPTED,
  capturePayload,
  captureResult,
  checkFingerprint,
  failed,
  RUNNING,
  succeeded,
  transitionFor,
  unknown,
  type LedgerRecord,
  type Transition,
} from "./record.js";
import type { Requests } from "./requests.js";
import { Context, MAX_TIMER_MS, Wait } from "./wait.js";

type Handler = (payload: unknown, context: HandlerContext) => unknown;

/** A call of `run` that has not ended yet. */
interface PendingRun {
  id: string;
  payload: unknown;
  fingerprint: string;
  wait: Wait;
  /** Duplicates that wait for it. They get the result as JSON, so that each has a copy of its own. */
  joiners: { resolve(json: string): void; reject(error: unknown): void }[];
}

/** Calls handlers and records their outcomes. All the coordinators of a ledger share one. */
export class Executor {
  readonly requests: Requests;
  readonly #pending = new Map<string, PendingRun>();
  /** Handlers that still run although their callers have stopped waiting. */
  readonly #overdue = new Map<string, Promise<unknown>>();
  readonly #onIdle: (() => void)[] = [];
  #drainTimedOut = false;

  constructor(requests: Requests) {
    this.requests = requests;
  }

  async run(id: string, given: unknown, execute: Handler, options: RunOptions): Promise<unknown> {
    if (typeof execute !== "function") throw new TypeError("execute must be a function.");
    checkRunOptions(options);
    const { value: payload, fingerprint } = capturePayload(given);
    const { resolve, signal } = options;
    signal?.throwIfAborted();
    const ahead = this.#pending.get(id);
    if (ahead) return join(ahead, fingerprint, options);
    const beginning = this.requests.begin(id, fingerprint, RUNNING);
    if (!(beginning instanceof Promise) && !(resolve && beginning.state === "UNKNOWN"))
      return replay(beginning);

    const run: PendingRun = { id, payload, fingerprint, wait: new Wait(options), joiners: [] };
    this.#pending.set(id, run);
    try {
      // A string means that this call recorded the start, and so may call the handler.
      let begun = await beginning;
      if (resolve && typeof begun !== "string" && begun.state === "UNKNOWN") {
        begun = await this.#resolve(run, begun, resolve);
        if (begun.state === "ACCEPTED") begun = await this.requests.begin(id, fingerprint, RUNNING);
      }
      if (typeof begun === "string" && run.wait.aborted) {
        await this.requests.advance(id, "RUNNING", ACCEPTED);
        throw run.wait.reason;
      }
      const result =
        typeof begun === "string" ? await this.#execute(run, execute) : captureResult(replay(begun));
      for (const joiner of run.joiners) joiner.resolve(result.json);
      return result.value;
    } catch (error) {
      for (const joiner of run.joiners) joiner.reject(error);
      throw error;
    } finally {
      run.wait.dispose();
      this.#pending.delete(id);
      this.#notifyIfIdle();
    }
  }

  /** Waits until every handler's outcome is recorded, and aborts those that take longer than `timeoutMs`. */
  async drain(timeoutMs: number): Promise<void> {
    const giveUp = (): void => {
      this.#drainTimedOut = true;
      this.#overdue.clear();
      const reason = new DOMException("The ledger was closed before the request ended.", "AbortError");
      for (const { wait } of this.#pending.values()) wait.abort(reason);
      this.#notifyIfIdle();
    };
    const timer = setTimeout(giveUp, Math.min(timeoutMs, MAX_TIMER_MS));
    await new Promise<void>((resolve) => {
      this.#onIdle.push(resolve);
      this.#notifyIfIdle();
    });
    clearTimeout(timer);
  }

  #notifyIfIdle(): void {
    if (this.#onIdle.length === 0 || this.#pending.size + this.#overdue.size > 0) return;
    for (const notify of this.#onIdle.splice(0)) notify();
  }

  async #execute({ id, payload, wait }: PendingRun, execute: Handler): Promise<Captured> {
    // An earlier handler's late result must not be taken for this one's.
    this.#overdue.delete(id);
    let handler: Promise<unknown> | undefined;
    let returned = false;
    let result: Captured;
    try {
      let value = execute(payload, new Context(id, wait));
      if (isThenable(value)) value = await wait.race((handler = Promise.resolve(value)));
      returned = true;
      result = captureResult(value);
    } catch (cause) {
      // A handler that returned has had its effect, so an unusable result is no failure.
      if (returned) throw await this.#recordUnknown(id, cause);
      throw await (handler && wait.aborted
        ? this.#stopWaiting(id, handler, cause)
        : this.#recordError(id, cause));
    }
    await this.requests.advance(id, "RUNNING", succeeded(result));
    return result;
  }

  /** Gives the error for the caller. */
  async #recordError(id: string, cause: unknown): Promise<unknown> {
    if (isNotExecuted(cause)) {
      await this.requests.advance(id, "RUNNING", ACCEPTED);
      return cause;
    }
    if (isAmbiguous(cause)) return this.#recordUnknown(id, cause);
    const failure = toFailure(cause);
    await this.requests.advance(id, "RUNNING", failed(failure));
    return new RequestFailedError(failure, { cause });
  }

  async #recordUnknown(id: string, cause: unknown): Promise<Error> {
    await this.requests.advance(id, "RUNNING", unknown(cause));
    return unknownOutcome(id, cause);
  }

  async #stopWaiting(id: string, handler: Promise<unknown>, reason: unknown): Promise<Error> {
    // The record stays RUNNING, so that the next writer lists it as interrupted.
    if (this.#drainTimedOut) return unknownOutcome(id, reason);
    this.#overdue.set(id, handler);
    void this.#recordLateOutcome(id, handler);
    return this.#recordUnknown(id, reason);
  }

  async #recordLateOutcome(id: string, handler: Promise<unknown>): Promise<void> {
    const isLatest = (): boolean => this.#overdue.get(id) === handler;
    try {
      const transition = await handler.then(
        (result) => succeeded(captureResult(result)),
        transitionForLateError,
      );
      if (!transition || !isLatest()) return;
      // If somebody has declared it not executed since, the handler knows better.
      const from = this.requests.get(id)?.state === "ACCEPTED" ? "ACCEPTED" : "UNKNOWN";
      await this.requests.advance(id, from, transition);
    } catch {
      // No caller is left to tell. The request was settled meanwhile, or stays UNKNOWN.
    } finally {
      if (isLatest()) this.#overdue.delete(id);
      this.#notifyIfIdle();
    }
  }

  /** Asks the other side about an UNKNOWN request, and gives the record that results. */
  async #resolve(
    { id, payload, wait }: PendingRun,
    record: LedgerRecord,
    resolve: Handler,
  ): Promise<LedgerRecord> {
    this.requests.assertAccepting();
    const handlerWasRunning = this.#overdue.has(id);
    try {
      // The handler may run next, and must not see changes that `resolve` makes to the payload.
      const answer = await wait.race(
        Promise.resolve(resolve(structuredClone(payload), new Context(id, wait))),
      );
      if (answer === undefined || answer === null) return this.requests.get(id) ?? record;
      const transition = transitionFor(answer, "resolve");
      if (transition === ACCEPTED && handlerWasRunning) {
        throw new Error("Its handler was still running, and could yet have its effect.");
      }
      return await this.requests.settle(id, transition);
    } catch (cause) {
      if (cause instanceof LedgerWriteError) throw cause;
      // A late result or `reconcile` may have settled it meanwhile.
      const latest = this.requests.get(id);
      if (latest && latest.state !== "UNKNOWN") return latest;
      throw unknownOutcome(id, cause);
    }
  }
}

function isThenable(value: unknown): boolean {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === "function";
}

/** After an abort, any error may be a result of that abort, so only an explicit mark is believed. */
function transitionForLateError(error: unknown): Transition | undefined {
  if (isNotExecuted(error)) return ACCEPTED;
  const failure = toFailure(error);
  return failure.outcomeUnknown === false ? failed(failure) : undefined;
}

/** A duplicate's timeout and signal end only its own wait. */
async function join(run: PendingRun, fingerprint: string, options: WaitOptions): Promise<unknown> {
  checkFingerprint(run, run.id, fingerprint);
  const wait = new Wait(options);
  try {
    const json = await wait.race(
      new Promise<string>((resolve, reject) => run.joiners.push({ resolve, reject })),
    );
    return json === "" ? undefined : JSON.parse(json);
  } catch (error) {
    throw wait.aborted ? unknownOutcome(run.id, error) : error;
  } finally {
    wait.dispose();
  }
}

function unknownOutcome(id: string, cause: unknown): UnknownOutcomeError {
  return new UnknownOutcomeError(id, toFailure(cause).message, { cause });
}

function replay(record: LedgerRecord): unknown {
  if (record.state === "SUCCEEDED") return record.result;
  if (record.state === "FAILED") throw new RequestFailedError(record.error);
  throw new UnknownOutcomeError(record.id, record.reason ?? "It was started, and has no outcome yet.");
}
