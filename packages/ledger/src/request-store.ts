/** What the executor asks of the place where records are kept. */
import type { LedgerRecord, Transition } from "./record.js";
import type { Wait } from "./wait.js";

export type Awaitable<T> = T | Promise<T>;

/** A call's wish to start a request. */
export interface Start {
  readonly id: string;
  readonly fingerprint: string;
  /** Kept with the record while that is RUNNING or UNKNOWN. */
  readonly note: unknown;
  readonly wait: Wait;
}

/** The right to call a handler once. A store gives it only when no other call can get it too. */
export abstract class Attempt {
  /** Records what came of the handler. Throws `Overruled` if the record has passed to somebody else. */
  abstract end(transition: Transition): Promise<unknown>;
}

/** An attempt whose handler has effects that cannot be taken back. */
export abstract class LastingAttempt extends Attempt {
  /** Records UNKNOWN while the handler goes on. `endLate` follows when it stops. */
  abstract suspend(transition: Transition): Promise<unknown>;

  /** Without a transition, the handler has stopped and its outcome stays unknown. */
  abstract endLate(transition: Transition | undefined): Promise<unknown>;
}

/** An attempt in a transaction. Where the outcome would be unknown, its effects are taken back. */
export abstract class UndoableAttempt extends Attempt {
  /** Gives the error for the caller. */
  abstract undo(cause: unknown): Promise<Error>;
}

/** While a handler ran, its request was settled, started again or forgotten. `record` is what stands. */
export class Overruled extends Error {
  readonly record: LedgerRecord | undefined;

  constructor(record: LedgerRecord | undefined) {
    super("Its lease lapsed, and it was settled or started again before this handler ended.");
    this.record = record;
  }
}

/** An attempt, or the record that rules one out, or undefined if a start that is not yet visible is ahead. */
export type Beginning = Attempt | LedgerRecord | undefined;

export interface RequestStore {
  begin(start: Start): Awaitable<Beginning>;

  /**
   * Follows what `begin` found in progress. Gives the record once it is no longer RUNNING, or undefined if
   * `begin` should be tried again.
   */
  watch(start: Start, found: LedgerRecord | undefined): Promise<LedgerRecord | undefined>;

  get(id: string, wait?: Wait): Awaitable<LedgerRecord | undefined>;

  /** Settles an UNKNOWN request. For an answer of `resolve`, `asked` has the record that it was asked about. */
  settle(
    id: string,
    transition: Transition,
    asked?: { record: LedgerRecord; wait: Wait },
  ): Promise<LedgerRecord>;

  /** False if there was no such request. */
  forget(id: string): Promise<boolean>;

  /** Throws once the store is closing, when requests may end but not begin. */
  assertAccepting(): void;
}
