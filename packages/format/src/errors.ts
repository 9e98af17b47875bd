import { printable } from "./text.js";

export type MirrorErrorCode =
  | "ERR_BAD_ARGUMENT"
  | "ERR_UNSAFE_DESTINATION"
  | "ERR_OTHER_PROJECT"
  | "ERR_NEWER_SCHEMA"
  | "ERR_NOT_A_MIRROR"
  | "ERR_MIRROR_LOCKED"
  | "ERR_BAD_JSON"
  | "ERR_LIMIT"
  | "ERR_WRITE"
  | "ERR_NO_ACCESS"
  | "ERR_BAD_RESPONSE"
  | "ERR_NO_PERMISSION"
  | "ERR_UNSUPPORTED"
  | "ERR_CONTRADICTED"
  | "ERR_ROLLED_BACK"
  | "ERR_ITEM_MISSING"
  | "ERR_ITEMS_FAILED";

/** An error whose message and hint are safe to print, whatever a forge or a user put in them. */
export abstract class PrintableError<Code extends string> extends Error {
  readonly code: Code;
  /** The next step, for people. */
  readonly hint: string | undefined;

  constructor(code: Code, message: string, options: ErrorOptions & { hint?: string } = {}) {
    super(printable(message), options);
    this.code = code;
    this.hint = options.hint && printable(options.hint);
  }
}

export class MirrorError extends PrintableError<MirrorErrorCode> {
  override readonly name = "MirrorError";
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Whether a sync that failed with this code has still mirrored all that it could, so that its further steps are worth taking. */
export function isCaughtUpDespite(code: string | null | undefined): boolean {
  return code === "ERR_ITEMS_FAILED" || code === "ERR_ROLLED_BACK";
}

export function messageOf(error: unknown): string {
  return printable(error instanceof Error ? error.message : String(error));
}

/** Runs a file system call, giving undefined if its path does not exist. */
export function unlessMissing<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}
