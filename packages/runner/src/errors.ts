import { PrintableError } from "@x/mirror/read";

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

export class RunnerError extends PrintableError<RunnerErrorCode> {
  override readonly name = "RunnerError";
}
