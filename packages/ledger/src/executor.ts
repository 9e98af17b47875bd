import { isAmbiguous, isNotExecuted } from "./ambiguous.js";
import { Call } from "./call.js";
import { LedgerWriteError, UnknownOutcomeError } from "./errors.js";
import { RequestFailedError, toFailure } from "./failure.js";
import type { Captured } from "./json.js";
import type { HandlerContext, RunOptions } from "./options.js";
import {
  ACCEPTED,
  captureResult,
  checkId,
  failed,
  succeeded,
  transitionFor,
  unknown,
  type LedgerRecord,
  type Settlement,
  type Transition,
} from "./record.js";
import {
  Attempt,
  LastingAttempt,
  Overruled,
  UndoableAttempt,
  type Beginning,
  type RequestStore,
} from "./request-store.js";
import { checkFingerprint, mayStart } from "./states.js";
import { Context, MAX_TIMER_MS } from "./wait.js";

type Handler = (payload: unknown, context: HandlerContext) => unknown;
type Starter = Pick<RequestStore, "begin">;

const executors = new WeakMap<object, Executor>();

/** Makes `ledger` one that a `RequestCoordinator` takes. */
export function attachExecutor(ledger: object, executor: Executor): void {
  executors.set(ledger, executor);
}

export function executorOf(ledger: object): Executor | undefined {
  return executors.get(ledger);
}

/** Calls handlers and records their outcomes. All the coordinators of a ledger share one. */
export class Executor {
  readonly store: RequestStore;
  readonly #leaders = new Map<string, Call>();
  /** Handlers that still run although their callers have stopped waiting. */
  readonly #overdue = new Map<string, Attempt>();
  readonly #onIdle: (() => void)[] = [];
  #drainTimedOut = false;

  constructor(store: RequestStore) {
    this.store = store;
  }

  /** `starter` takes the store's place in recording the start, for example to do so in a transaction. */
  async run(
    id: string,
    payload: unknown,
    execute: Handler,
    options: RunOptions,
    starter: Starter = this.store,
  ): Promise<unknown> {
    if (typeof execute !== "function") throw new TypeError("execute must be a function.");
    const call = new Call(id, payload, options);
    let isLeader = false;
    let isReplay = false;
    try {
      for (let leader; (leader = this.#leaders.get(id));) {
        const followed = await call.follow(leader);
        if (!followed) continue;
        isReplay = true;
        return followed.result;
      }
      this.#leaders.set(id, call);
      isLeader = true;
      const beginning = starter.begin(call);
      let found = beginning instanceof Promise ? await beginning : beginning;
      if (!(found instanceof Attempt) && !isFinal(found, call))
        found = await this.#pursue(call, found, starter);
      const result = found instanceof Attempt ? await this.#execute(call, found, execute) : replay(found);
      call.succeeded(result);
      isReplay = !call.executed;
      return result;
    } catch (error) {
      if (error instanceof Overruled) {
        isReplay = error.record?.state === "SUCCEEDED" || error.record?.state === "FAILED";
        return overrule(call, error);
      }
      call.failed(error);
      // The store may have failed only because the signal ended the wait for it.
      if (error instanceof LedgerWriteError && !call.executed) options.signal?.throwIfAborted();
      isReplay = !call.executed && error instanceof RequestFailedError;
      throw error;
    } finally {
      call.wait.dispose();
      if (isLeader) this.#leaders.delete(id);
      this.#notifyIfIdle();
      if (isReplay) options.onReplay?.();
    }
  }

  async reconcile(id: string, settlement: Settlement): Promise<LedgerRecord> {
    const transition = transitionFor(settlement, "reconcile");
    checkId(id);
    return this.store.settle(id, transition);
  }

  async forget(id: string): Promise<boolean> {
    checkId(id);
    const overdue = this.#overdue.get(id);
    const forgotten = await this.store.forget(id);
    // The id may go to another request next, which must not get this handler's late result.
    if (overdue && this.#overdue.get(id) === overdue) this.#overdue.delete(id);
    this.#notifyIfIdle();
    return forgotten;
  }

  /** Waits until every handler's outcome is recorded, and aborts those that take longer than `timeoutMs`. */
  async drain(timeoutMs: number): Promise<void> {
    const giveUp = (): void => {
      this.#drainTimedOut = true;
      this.#overdue.clear();
      const reason = new DOMException("The ledger was closed before the request ended.", "AbortError");
      for (const { wait } of this.#leaders.values()) wait.abort(reason);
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
    if (this.#onIdle.length === 0 || this.#leaders.size + this.#overdue.size > 0) return;
    for (const notify of this.#onIdle.splice(0)) notify();
  }

  /** Waits for another process, and asks `resolve` once, until there is an outcome or the call may start. */
  async #pursue(call: Call, first: Beginning, starter: Starter): Promise<Attempt | LedgerRecord> {
    const { fingerprint } = call;
    let { resolve } = call.options;
    for (let found = first; ;) {
      if (found instanceof Attempt) return found;
      if (found) checkFingerprint(found, fingerprint);
      call.answered(found !== undefined);
      if (!found || found.state === "RUNNING") {
        const running = found;
        found = await call.waitFor(() => this.store.watch(call, running));
      } else if (found.state === "UNKNOWN" && resolve) {
        found = await this.#resolve(call, found, resolve);
        resolve = undefined;
      } else {
        return found;
      }
      if (mayStart(found, fingerprint)) found = await starter.begin(call);
    }
  }

  async #execute(call: Call, attempt: Attempt, execute: Handler): Promise<unknown> {
    const { id, wait } = call;
    if (wait.aborted) {
      await attempt.end(ACCEPTED);
      throw wait.reason;
    }
    // An earlier handler's late result must not be taken for this one's.
    this.#overdue.delete(id);
    call.executed = true;
    call.answered(true);
    let handler: Promise<unknown> | undefined;
    let returned = false;
    let result: Captured;
    try {
      let value = execute(call.payload, new Context(id, wait));
      if (isThenable(value)) value = await wait.race((handler = Promise.resolve(value)));
      returned = true;
      result = captureResult(value);
    } catch (cause) {
      // A handler that returned has had its effect, so an unusable result is no failure.
      if (returned) throw await recordUnknown(call, attempt, cause);
      if (!handler || !call.wait.aborted) throw await recordError(call, attempt, cause);
      throw await (attempt instanceof LastingAttempt
        ? this.#stopWaiting(call, attempt, handler, cause)
        : recordUnknown(call, attempt, cause));
    }
    await attempt.end(succeeded(result));
    return result.value;
  }

  async #stopWaiting(
    call: Call,
    attempt: LastingAttempt,
    handler: Promise<unknown>,
    why: unknown,
  ): Promise<unknown> {
    // After a close the record stays RUNNING, so that it is found interrupted.
    if (!this.#drainTimedOut) {
      this.#overdue.set(call.id, attempt);
      void this.#recordLateOutcome(call.id, attempt, handler);
      await attempt.suspend(unknown(why));
    }
    return unknownOutcome(call, why);
  }

  async #recordLateOutcome(id: string, attempt: LastingAttempt, handler: Promise<unknown>): Promise<void> {
    const isLatest = (): boolean => this.#overdue.get(id) === attempt;
    const transition = await handler
      .then((result) => succeeded(captureResult(result)), transitionForLateError)
      .catch(() => undefined);
    // No caller is left to tell of an error. The request was settled meanwhile, or stays UNKNOWN.
    await attempt.endLate(isLatest() ? transition : undefined).catch(() => undefined);
    if (isLatest()) this.#overdue.delete(id);
    this.#notifyIfIdle();
  }

  /** Asks the other side about an UNKNOWN request, and gives the record that results. */
  async #resolve({ id, payload, wait }: Call, record: LedgerRecord, resolve: Handler): Promise<LedgerRecord> {
    this.store.assertAccepting();
    const handlerWasRunning = this.#overdue.has(id);
    try {
      const context = Object.assign(new Context(id, wait), "note" in record && { note: record.note });
      // The handler may run next, and must not see changes that `resolve` makes to the payload.
      const answer = await wait.race(Promise.resolve(resolve(structuredClone(payload), context)));
      if (answer === undefined || answer === null) return (await this.store.get(id, wait)) ?? record;
      const transition = transitionFor(answer, "resolve");
      if (transition === ACCEPTED && handlerWasRunning) {
        throw new Error("Its handler was still running, and could yet have its effect.");
      }
      return await this.store.settle(id, transition, { record, wait });
    } catch (cause) {
      if (cause instanceof LedgerWriteError) throw cause;
      // A late result, `reconcile` or another process may have settled it meanwhile.
      const latest = await this.store.get(id, wait);
      if (latest && latest.state !== "UNKNOWN") return latest;
      throw unknownOutcome(record, cause);
    }
  }
}

function isThenable(value: unknown): boolean {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === "function";
}

/** Whether the call has nothing left to do but to give this record's outcome. */
function isFinal(record: LedgerRecord | undefined, { options }: Call): record is LedgerRecord {
  return (
    record !== undefined && record.state !== "RUNNING" && !(record.state === "UNKNOWN" && options.resolve)
  );
}

/** Gives the error for the caller. */
async function recordError(call: Call, attempt: Attempt, cause: unknown): Promise<unknown> {
  if (isNotExecuted(cause)) {
    await attempt.end(ACCEPTED);
    return cause;
  }
  if (isAmbiguous(cause)) return recordUnknown(call, attempt, cause);
  const failure = toFailure(cause);
  await attempt.end(failed(failure));
  return new RequestFailedError(failure, { cause });
}

/** Gives the error for the caller. */
async function recordUnknown(call: Call, attempt: Attempt, cause: unknown): Promise<unknown> {
  if (attempt instanceof UndoableAttempt) return attempt.undo(cause);
  await attempt.end(unknown(cause));
  return unknownOutcome(call, cause);
}

/** After an abort, any error may be a result of that abort, so only an explicit mark is believed. */
function transitionForLateError(error: unknown): Transition | undefined {
  if (isNotExecuted(error)) return ACCEPTED;
  const failure = toFailure(error);
  return failure.outcomeUnknown === false ? failed(failure) : undefined;
}

/** Every caller gets the same outcome, so one whose handler ended too late gets the recorded one. */
function overrule(call: Call, cause: Overruled): unknown {
  const record = cause.record?.fingerprint === call.fingerprint ? cause.record : undefined;
  if (record?.state === "SUCCEEDED") {
    call.succeeded(record.result);
    return record.result;
  }
  const error =
    record?.state === "FAILED" ? new RequestFailedError(record.error) : unknownOutcome(call, cause);
  call.failed(error);
  throw error;
}

function unknownOutcome({ id, note }: { id: string; note?: unknown }, cause: unknown): UnknownOutcomeError {
  return new UnknownOutcomeError(id, toFailure(cause).message, { cause, note });
}

function replay(record: LedgerRecord): unknown {
  if (record.state === "SUCCEEDED") return record.result;
  if (record.state === "FAILED") throw new RequestFailedError(record.error);
  throw new UnknownOutcomeError(record.id, record.reason ?? "", { note: record.note });
}
