import { messageOf, PrintableError, shellWord } from "@x/mirror/read";
import { TransactionError } from "@x/push-daemon";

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

export function damaged(path: string): PublishError {
  return new PublishError(
    "ERR_MIRROR_DAMAGED",
    `Nothing was committed: ${path} is missing, damaged or a link.`,
    {
      hint: "Sync with --reconcile to repair it, then publish again.",
    },
  );
}

/** Explains a failure of git on the history at `gitDir`. Any other error is given back as it is. */
export function historyError(gitDir: string, error: unknown): unknown {
  if (!(error instanceof TransactionError)) return error;
  return new PublishError("ERR_HISTORY", `Could not use the history in ${gitDir}: ${messageOf(error)}`, {
    cause: error,
    hint: `Check that git works. If the history is damaged, restore the mirror from its remote, or move ${shellWord(gitDir)} away.`,
  });
}
