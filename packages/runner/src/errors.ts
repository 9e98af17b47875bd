import { printable } from "@x/mirror/read";

export type RunnerErrorCode =
  | "ERR_BAD_ARGUMENT"
  | "ERR_NO_CONFIG"
  | "ERR_BAD_CONFIG"
  | "ERR_NOT_PUBLIC"
  | "ERR_INCOMPLETE"
  | "ERR_MIRROR_FAILED"
  | "ERR_MIRROR_DAMAGED"
  | "ERR_HISTORY"
  | "ERR_DIVERGED"
  | "ERR_PUSH_REFUSED"
  | "ERR_UNREACHABLE"
  | "ERR_INTERRUPTED"
  | "ERR_RUN_LEDGER";

export class RunnerError extends Error {
  override readonly name = "RunnerError";
  readonly code: RunnerErrorCode;
  /** The next step, for people. */
  readonly hint: string | undefined;

  constructor(code: RunnerErrorCode, message: string, options: ErrorOptions & { hint?: string } = {}) {
    super(printable(message), options);
    this.code = code;
    this.hint = options.hint && printable(options.hint);
  }
}
