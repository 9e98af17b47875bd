// The files that an export would have written or removed, but left alone because they hold somebody's own work.
import { ReaderError } from "../errors.js";

export interface Conflict {
  /** From the top of the export, with forward slashes. */
  path: string;
  reason: keyof typeof WORDS;
}

const MOVE_OUT = "Move what you want to keep out of the export, delete the rest, and export again.";

/** The gravest comes last, where a terminal shows it. */
const WORDS = {
  edited: ["What has been edited since it was exported was left as it is", MOVE_OUT],
  foreign: [
    "The export is not complete, since what no export wrote is in its way",
    "Move it away, and export again.",
  ],
  outdated: [
    "What has been edited was not updated, so it may still hold text that was deleted or is no longer public",
    MOVE_OUT,
  ],
  withdrawn: [
    "What has been edited was not removed, though it no longer belongs in the export and may not be public",
    MOVE_OUT,
  ],
} as const;

/** One error for each reason, which names all its files. */
export function conflictErrors(root: string, conflicts: readonly Conflict[]): ReaderError[] {
  return Object.entries(WORDS).flatMap(([reason, [words, hint]]) => {
    const paths = conflicts.filter((each) => each.reason === reason).map(({ path }) => path);
    const message = `${words}. In ${root}: ${paths.join(", ")}`;
    return paths.length > 0 ? new ReaderError("ERR_UNSAFE_DESTINATION", message, hint) : [];
  });
}
