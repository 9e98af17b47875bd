import type { LockHolder } from "./holder.js";

export type LockErrorCode = "ERR_LOCK_HELD" | "ERR_LOCK_LOST" | "ERR_LOCK_PATH";

export class LockError extends Error {
  override readonly name = "LockError";
  readonly code: LockErrorCode;
  /** What to do about it. */
  readonly hint: string | undefined;
  /** Who has the lock. Set with `ERR_LOCK_HELD`. */
  readonly holder: LockHolder | undefined;

  constructor(
    code: LockErrorCode,
    message: string,
    options: ErrorOptions & { hint?: string; holder?: LockHolder } = {},
  ) {
    super(message, options);
    this.code = code;
    this.hint = options.hint;
    this.holder = options.holder;
  }
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException).code ?? "");
}
