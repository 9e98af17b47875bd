import { redact, trustProblemIn } from "@x/git";

/** Each code, with the next step that is given where the place that throws knows no better one. */
const TRANSACTION_HINTS = {
  git_failed: 'Check that git 2.34 or later is on the PATH, and run "git fsck" in the repository.',
  invalid_option: "Correct the option. The README of @x/push-daemon lists them all.",
  invalid_path: 'Give a path below the top of the repository, such as "data/users.json".',
  local_changes: "Commit, stash or move your own changes, then run the transaction again.",
  not_a_repository: "Check the path, or create the repository with initRepo.",
  not_empty: "To use a repository that is already there, call openRepo, or pass openExisting: true.",
  parent_moved: "Run the transaction again.",
  path_conflict: "Delete what is in the way first, in the same transaction, or choose another path.",
  push_daemon_running: "Stop it first, or open the repository again for a second remote.",
  source_changed: "Run the transaction again once nothing is writing to that file.",
  transaction_closed: "Await every call on the transaction before its function returns.",
};

export type TransactionErrorCode = keyof typeof TRANSACTION_HINTS;

/** A repository could not be opened, created or committed to. */
export class TransactionError extends Error {
  override readonly name = "TransactionError";
  readonly code: TransactionErrorCode;
  /** The next step, for people. */
  readonly hint: string;

  constructor(code: TransactionErrorCode, message: string, hint: string = TRANSACTION_HINTS[code]) {
    super(redact(message));
    this.code = code;
    this.hint = redact(hint);
  }
}

export function invalidOption(name: string, expected: string): TransactionError {
  return new TransactionError("invalid_option", `"${name}" must be ${expected}.`);
}

/** A misspelt option would otherwise leave its default in force without a word. */
export function refuseUnknownOptions(options: unknown, known: readonly string[]): void {
  if (typeof options !== "object" || options === null) throw invalidOption("options", "an object");
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const message = `There is no option ${JSON.stringify(unknown)}.`;
  throw new TransactionError("invalid_option", message, `The options here are: ${known.join(", ")}.`);
}

export function gitFailed(args: readonly string[], stderr: string): TransactionError {
  return new TransactionError("git_failed", `git ${args[0] ?? ""} failed: ${stderr || "it was stopped"}`);
}

const PUSH_HINTS = {
  authentication: "Check git's login for this remote. It cannot prompt for one here.",
  diverged: "Bring the remote's commits into the local branch, or push to another branch.",
  hook: "Check the remote's rules for this branch, and any local pre-push hook.",
  network: "Check the network and the remote's address. The commits are kept.",
  timeout: "Allow more time, or check that the remote answers. The commits are kept.",
  other: 'Check the remote\'s address, and try "git push" by hand. The commits are kept.',
};

/** Decides retries: only `"unknown"` is tried again. */
export type PushFailureReason = "non-fast-forward" | "unknown";
export type PushFailureKind = keyof typeof PUSH_HINTS;
export type PushErrorCode = "push_failed" | "flush_timeout" | "daemon_stopped";

/** Commits did not reach the remote. It never has a `cause`, which could hold a credential. */
export class PushError extends Error {
  override readonly name = "PushError";
  readonly code: PushErrorCode;
  readonly reason: PushFailureReason;
  readonly kind: PushFailureKind;
  /** The next step, for people. */
  readonly hint: string;

  constructor(
    kind: PushFailureKind,
    message: string,
    code: PushErrorCode = "push_failed",
    hint: string = (kind === "hook" ? undefined : trustProblemIn(message)?.hint) ?? PUSH_HINTS[kind],
  ) {
    super(redact(message));
    this.code = code;
    this.kind = kind;
    this.reason = kind === "diverged" ? "non-fast-forward" : "unknown";
    this.hint = redact(hint);
  }
}
