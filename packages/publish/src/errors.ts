import { PrintableError } from "@x/mirror/read";

export type PublishErrorCode =
  | "ERR_BAD_ARGUMENT"
  | "ERR_NOT_PUBLIC"
  | "ERR_INCOMPLETE"
  | "ERR_MIRROR_FAILED"
  | "ERR_MIRROR_DAMAGED"
  | "ERR_HISTORY"
  | "ERR_DIVERGED"
  | "ERR_PUSH_REFUSED"
  | "ERR_UNREACHABLE";

export class PublishError extends PrintableError<PublishErrorCode> {
  override readonly name = "PublishError";
}
