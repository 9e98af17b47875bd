import { RepositoryCopy } from "@x/code";
import type { ReviewCode } from "./review-code.js";

/** Two commits that stand in for missing ones: a base, and a change to it. */
export type StandIn = Pick<ReviewCode, "start" | "head">;

/** Begins a copy of the mirror's code, or of none, at `path`. */
export async function beginCopy(
  codeDir: string | undefined,
  path: string,
): Promise<{ copy: RepositoryCopy; standIn: StandIn }> {
  const copy = await RepositoryCopy.begin(codeDir, path);
  const start = await copy.addNote("This stands in for code that the backup did not have.\n");
  const head = await copy.addNote(
    "This stands in for a pull request's commits, which the backup did not have.\n",
    start,
  );
  return { copy, standIn: { start, head } };
}
