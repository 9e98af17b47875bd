import { statfsSync } from "node:fs";
import { dirname } from "node:path";
import { writeError } from "@x/mirror";
import { codeOf, messageOf, PrintableError, shellWord, type Manifest } from "@x/format";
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

export function notComplete({ state, failure }: Manifest): PublishError {
  const why = state === "failed" ? "its last sync failed" : "its last sync has not finished";
  return new PublishError(
    state === "failed" ? "ERR_MIRROR_FAILED" : "ERR_INCOMPLETE",
    `The mirror was not committed, because ${why}.${failure ? ` ${failure}` : ""}`,
    { hint: "Sync until it is complete, then publish again." },
  );
}

/** How git reports a full disk. */
export const DISK_FULL = /No space left on device|Disk quota exceeded|out of diskspace/i;

/** Git does not always say why a write failed, and a full disk must not be taken for a damaged history. */
function isNearlyFull(dir: string): boolean {
  const { bavail, bsize, files, ffree } = statfsSync(dir);
  return bavail * bsize < 2 ** 20 || (files > 0 && ffree < 10);
}

/** Explains a failure of git, or of the disk, on the history at `gitDir`. Any other error is given back as it is. */
export function historyError(gitDir: string, error: unknown): unknown {
  if (["ENOSPC", "EDQUOT", "EFBIG", "EROFS"].includes(codeOf(error) ?? ""))
    return writeError(gitDir, gitDir, error);
  if (!(error instanceof TransactionError)) return error;
  if (DISK_FULL.test(error.message) || isNearlyFull(dirname(gitDir)))
    return writeError(gitDir, gitDir, Object.assign(new Error(error.message), { code: "ENOSPC" }));
  return new PublishError("ERR_HISTORY", `Could not use the history in ${gitDir}: ${messageOf(error)}`, {
    cause: error,
    hint: `Check that git works. If the history is damaged, restore the mirror from its remote, or move ${shellWord(gitDir)} away.`,
  });
}
