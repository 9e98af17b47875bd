import { printable } from "@x/mirror/read";

export type ReaderErrorCode = "ERR_PORT_UNAVAILABLE" | "ERR_UNSAFE_DESTINATION" | "ERR_WRITE_FAILED";

export class ReaderError extends Error {
  override readonly name = "ReaderError";
  readonly code: ReaderErrorCode;
  /** The next step, for people. */
  readonly hint: string;

  constructor(code: ReaderErrorCode, message: string, hint: string) {
    super(printable(message));
    this.code = code;
    this.hint = printable(hint);
  }
}
