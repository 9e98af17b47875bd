export type CodeErrorCode = "ERR_BAD_ARGUMENT" | "ERR_GIT" | "ERR_LIMIT" | "ERR_NO_REPOSITORY" | "ERR_REMOTE";

export class CodeError extends Error {
  override readonly name = "CodeError";
  readonly code: CodeErrorCode;

  constructor(code: CodeErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
