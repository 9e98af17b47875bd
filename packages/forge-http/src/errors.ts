export type HttpErrorCode =
  | "ERR_BAD_ARGUMENT"
  | "ERR_NO_ACCESS"
  | "ERR_NETWORK"
  | "ERR_TIMEOUT"
  | "ERR_HTTP_STATUS"
  | "ERR_BAD_BODY"
  | "ERR_FOREIGN_ORIGIN"
  | "ERR_LIMIT"
  | "ERR_RATE_LIMITED";

export interface HttpErrorDetails extends ErrorOptions {
  hint?: string;
  status?: number;
  headers?: Record<string, string | undefined>;
  transient?: boolean;
  cut?: boolean;
  retryInMs?: number;
}

export class HttpError extends Error {
  override readonly name = "HttpError";
  readonly code: HttpErrorCode;
  readonly hint: string | undefined;
  readonly status: number | undefined;
  /** Whether trying again may help. */
  readonly transient: boolean;
  /** Whether the answer began and its body broke off. A smaller answer may get through. */
  readonly cut: boolean;
  /** With ERR_RATE_LIMITED: how long until requests are welcome again. */
  readonly retryInMs: number | undefined;
  readonly #headers: HttpErrorDetails["headers"];

  constructor(code: HttpErrorCode, message: string, details: HttpErrorDetails = {}) {
    super(message.replace(/\p{Cc}+/gu, " "), details);
    this.code = code;
    this.hint = details.hint;
    this.status = details.status;
    this.transient = details.transient ?? false;
    this.cut = details.cut ?? false;
    this.retryInMs = details.retryInMs;
    this.#headers = details.headers;
  }

  /** With ERR_HTTP_STATUS: the answer's headers. They may hold cookies, so a logged error does not show them. */
  get headers(): HttpErrorDetails["headers"] {
    return this.#headers;
  }
}

/** The HTTP status that an error stands for, if any. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof HttpError ? error.status : undefined;
}
