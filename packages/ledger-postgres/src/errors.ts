import { LedgerError, LedgerWriteError } from "@x/ledger";
import { quote, toFailure } from "@x/ledger/store";

/** Neither the handler's writes nor a record were committed. */
export class RolledBackError extends LedgerError {
  override readonly name = "RolledBackError";
  readonly code = "ERR_ROLLED_BACK";
  /** So that an outer request which lets this error through is free to run again too. */
  readonly notExecuted = true;
  readonly id: string;

  constructor(id: string, cause: unknown) {
    super(`The transaction of request ${quote(id)} was rolled back: ${quote(toFailure(cause).message)}`, {
      cause,
      hint: "Nothing was recorded, so a repeat runs the handler again.",
    });
    this.id = id;
  }
}

/** One try failed in a way that may pass. It never reaches a caller. */
export class Setback extends Error {
  /**
   * - "blocked": another transaction holds a row.
   * - "refused": the statement is known not to have been carried out.
   * - "in doubt": it may have been carried out, or may yet be.
   */
  readonly kind: "blocked" | "refused" | "in doubt";
  /** Whether nothing came back in time. */
  readonly silent: boolean;

  constructor(kind: Setback["kind"], cause: unknown, silent = false) {
    super(kind, { cause });
    this.kind = kind;
    this.silent = silent;
  }
}

/** The SQLSTATE of an error that the server or a pooler sent. */
export function sqlState(error: unknown): string | undefined {
  const { severity, code } = Object(error) as { severity?: unknown; code?: unknown };
  return typeof severity === "string" && typeof code === "string" ? code : undefined;
}

/** A serialisation failure, a deadlock, or a lock that was not free. The connection is still good. */
export const CONTENTION = /^(?:40001|40P01|55P03)$/;
/** The above, a broken connection, a lack of resources, a restart or a timeout, or a standby. */
export const PASSING = /^(?:40...|55P03|08...|53...|57...|25006|25P0[34])$/;

const PERMISSION_DENIED = "42501";

export function writeError(schema: string, cause: unknown): LedgerWriteError {
  const hint =
    sqlState(cause) === PERMISSION_DENIED
      ? "Have the database's owner run the SQL that PostgresLedger.schemaSql({ schema, role }) gives."
      : "Nothing acknowledged is lost. Remove the cause, then repeat the call.";
  return new LedgerWriteError(`the PostgreSQL schema ${schema}`, cause, hint);
}
