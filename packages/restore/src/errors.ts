import { printable } from "@x/format";

export type RestoreErrorCode =
  | "ERR_BAD_ARGUMENT"
  | "ERR_BAD_TARGET"
  | "ERR_NO_ACCESS"
  | "ERR_NOT_PUBLIC"
  | "ERR_RESTORE_LOCKED"
  | "ERR_STOPPED"
  | "ERR_UNSAFE_DESTINATION";

export const CHECK_TOKEN =
  "Check that the token is valid on that server, and may read and write issues and code.";

export class RestoreError extends Error {
  override readonly name = "RestoreError";
  readonly code: RestoreErrorCode;
  /** The next step, for people. */
  readonly hint: string;

  constructor(code: RestoreErrorCode, message: string, hint: string) {
    super(printable(message));
    this.code = code;
    this.hint = printable(hint);
  }
}

/** The status of the answer that an error stands for, if any. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof Error && "status" in error && typeof error.status === "number"
    ? error.status
    : undefined;
}
