import { PrintableError } from "@x/format";

export type ReaderErrorCode =
  "ERR_NOT_PUBLIC" | "ERR_PORT_UNAVAILABLE" | "ERR_UNSAFE_DESTINATION" | "ERR_WRITE_FAILED";

export class ReaderError extends PrintableError<ReaderErrorCode> {
  override readonly name = "ReaderError";

  constructor(code: ReaderErrorCode, message: string, hint: string) {
    super(code, message, { hint });
  }
}
