import { redact } from "./redact.js";

export type TransactionErrorCode =
  | "git_failed"
  | "invalid_option"
  | "invalid_path"
  | "local_changes"
  | "not_a_repository"
  | "not_empty"
  | "parent_moved"
  | "path_conflict"
  | "push_daemon_running"
  | "source_changed"
  | "transaction_closed";

/** A repository could not be opened, created or committed to. */
export class TransactionError extends Error {
  override readonly name = "TransactionError";
  readonly code: TransactionErrorCode;

  constructor(code: TransactionErrorCode, message: string) {
    super(redact(message));
    this.code = code;
  }
}

export function invalidOption(name: string, expected: string): TransactionError {
  return new TransactionError("invalid_option", `"${name}" must be ${expected}.`);
}

export function gitFailed(args: readonly string[], stderr: string): TransactionError {
  return new TransactionError("git_failed", `git ${args[0] ?? ""} failed: ${stderr || "it was stopped"}`);
}

/** Decides retries: only `"unknown"` is tried again. */
export type PushFailureReason = "non-fast-forward" | "unknown";
export type PushFailureKind = "authentication" | "diverged" | "hook" | "network" | "timeout" | "other";
export type PushErrorCode = "push_failed" | "flush_timeout" | "daemon_stopped";

/** Commits did not reach the remote. It never has a `cause`, which could hold a credential. */
export class PushError extends Error {
  override readonly name = "PushError";
  readonly code: PushErrorCode;
  readonly reason: PushFailureReason;
  readonly kind: PushFailureKind;

  constructor(kind: PushFailureKind, message: string, code: PushErrorCode = "push_failed") {
    super(redact(message));
    this.code = code;
    this.kind = kind;
    this.reason = kind === "diverged" ? "non-fast-forward" : "unknown";
  }
}
