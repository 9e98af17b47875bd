import { codeOf, messageOf, MirrorError } from "@x/format";

/** Explains a failed write to `path`, in the mirror at `dir`. */
export function writeError(dir: string, path: string, error: unknown): unknown {
  if (error instanceof MirrorError || codeOf(error) === "ERR_LOCK_LOST") return error;
  // On a full disk, which file was the first not to fit is chance, and naming it would mislead.
  const cause = error instanceof Error ? error.cause : undefined;
  const isFull = [error, cause].some((each) => ["ENOSPC", "EDQUOT"].includes(codeOf(each) ?? ""));
  const [message, step] = isFull
    ? [`The disk that holds ${dir} is full. Nothing mirrored was lost.`, "Free some space, then run again."]
    : [
        `Could not write ${path}: ${messageOf(error)}.`,
        "Check the permissions and the disk, then run again. Nothing mirrored was lost.",
      ];
  return new MirrorError("ERR_WRITE", message, { cause: error, hint: step });
}
