import type { LockError, LockHolder } from "@x/dirlock";

/** The base of every error of this package that a caller may want to branch on. */
export abstract class LedgerError extends Error {
  abstract readonly code: string;
  /** What to do about it. */
  readonly hint: string | undefined;

  constructor(message: string, options: ErrorOptions & { hint?: string | undefined } = {}) {
    super(message, options);
    this.hint = options.hint;
  }
}

export class RequestConflictError extends LedgerError {
  override readonly name = "RequestConflictError";
  readonly code = "ERR_REQUEST_CONFLICT";
  readonly id: string;

  constructor(id: string) {
    super(`Request ${quote(id)} was already made with another payload.`, {
      hint: "Give a different request a different id.",
    });
    this.id = id;
  }
}

export class UnknownOutcomeError extends LedgerError {
  override readonly name = "UnknownOutcomeError";
  readonly code = "ERR_OUTCOME_UNKNOWN";
  /** So that a handler which lets this error through leaves its own request UNKNOWN too. */
  readonly outcomeUnknown = true;
  readonly id: string;
  /** The `note` that the request was started with. */
  readonly note: unknown;

  constructor(id: string, reason: string, { note, ...options }: ErrorOptions & { note?: unknown } = {}) {
    super(`The outcome of request ${quote(id)} is unknown: ${printable(reason)}`, {
      ...options,
      hint: "Find out what happened, then call reconcile(id, …) with { result }, { error } or { notExecuted: true }.",
    });
    this.id = id;
    this.note = note;
  }
}

export class InProgressError extends LedgerError {
  override readonly name = "InProgressError";
  readonly code = "ERR_IN_PROGRESS";
  /** So that a handler which lets this error through leaves its own request UNKNOWN, and not FAILED. */
  readonly outcomeUnknown = true;
  readonly id: string;

  constructor(id: string, options?: ErrorOptions) {
    super(`Request ${quote(id)} is still in progress.`, {
      ...options,
      hint: "Repeat it later with the same id, to get its outcome.",
    });
    this.id = id;
  }
}

export class LedgerWriteError extends LedgerError {
  override readonly name = "LedgerWriteError";
  readonly code = "ERR_LEDGER_WRITE";
  /** The record may or may not have reached the disk. */
  readonly outcomeUnknown = true;

  constructor(
    place: string,
    cause: unknown,
    hint = "Nothing acknowledged is lost. Remove the cause, then close the ledger and open it again.",
  ) {
    super(`Cannot write to the ledger in ${place}: ${messageOf(cause)}`, { cause, hint });
  }
}

export class LedgerStateError extends LedgerError {
  override readonly name = "LedgerStateError";
  readonly code = "ERR_LEDGER_STATE";
}

export class LedgerLimitError extends LedgerError {
  override readonly name = "LedgerLimitError";
  readonly code = "ERR_LEDGER_LIMIT";
}

export class LedgerVersionError extends LedgerError {
  override readonly name = "LedgerVersionError";
  readonly code = "ERR_LEDGER_VERSION";
}

export class LedgerCorruptError extends LedgerError {
  override readonly name = "LedgerCorruptError";
  readonly code = "ERR_LEDGER_CORRUPT";
  readonly path: string;
  /** Counted from 1. */
  readonly line: number;

  constructor(
    path: string,
    line: number,
    problem: string,
    hint = "Ledger.repair(dir) salvages the rest and keeps the original.",
  ) {
    super(`${path} is damaged at line ${line}: ${problem}.`, { hint });
    this.path = path;
    this.line = line;
  }
}

/** In milliseconds since 1970, both ends included. `from` is 0 if the span starts with the ledger. */
export interface TimeSpan {
  from: number;
  to: number;
}

export class LedgerLossError extends LedgerError {
  override readonly name = "LedgerLossError";
  readonly code = "ERR_LEDGER_LOSS";
  readonly inDoubt: TimeSpan;

  constructor(path: string, inDoubt: TimeSpan) {
    const [from, to] = [inDoubt.from, inDoubt.to].map((time) => new Date(time).toJSON());
    const span = `between ${inDoubt.from === 0 ? "its start" : from} and ${to}`;
    super(
      `${path} may have lost requests first made ${span}. They could run again, so a repair needs acceptLoss: true.`,
      {
        hint: "Nothing was changed. Look up that span in the other side's records before you accept the loss.",
      },
    );
    this.inDoubt = inDoubt;
  }
}

export class LedgerLockedError extends LedgerError {
  override readonly name = "LedgerLockedError";
  readonly code = "ERR_LEDGER_LOCKED";
  readonly holder: LockHolder;

  constructor(dir: string, holder: LockHolder, cause: LockError) {
    super(`The ledger in ${dir} is open in process ${holder.pid} on ${holder.host}.`, {
      cause,
      hint: `${cause.hint ?? ""} Set lockTimeoutMs to wait for it, or use Ledger.read(dir) to look without the lock.`,
    });
    this.holder = holder;
  }
}

function messageOf(error: unknown): string {
  // A connection that was refused on several addresses has no message of its own.
  if (error instanceof AggregateError && !error.message) return error.errors.map(messageOf).join("; ");
  return error instanceof Error ? error.message : String(error);
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException).code ?? "");
}

export function quote(text: string): string {
  return printable(JSON.stringify(text));
}

function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, "\uFFFD");
}
