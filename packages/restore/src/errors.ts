import { printable } from "@x/format";

export type RestoreErrorCode = "ERR_NOT_PUBLIC" | "ERR_UNSAFE_DESTINATION";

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
