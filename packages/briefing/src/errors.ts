import { printable } from "@x/format";

export type BriefingErrorCode = "ERR_BAD_ARGUMENT" | "ERR_NO_SUCH_ITEM" | "ERR_BAD_MARKER" | "ERR_NO_CODE";

export class BriefingError extends Error {
  override readonly name = "BriefingError";
  readonly code: BriefingErrorCode;
  /** The next step, for people. */
  readonly hint: string;

  constructor(code: BriefingErrorCode, message: string, hint: string) {
    super(printable(message));
    this.code = code;
    this.hint = printable(hint);
  }
}
