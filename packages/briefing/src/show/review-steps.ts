// Gives the steps of a review their code: each thread its lines, and each suggestion the lines that it replaces.
import type { ChangedFile, EarlierText, Thread } from "@x/format";
import { hunkOfFile, oldFiles } from "../code/old-lines.js";
import { diffFiles, type MirroredItem } from "../source/item.js";
import type { Mirror } from "../source/mirror.js";
import type { Step } from "./steps.js";
import { suggestionsIn } from "./suggestions.js";
import { lacksCode, withCode } from "./thread-code.js";

export interface ReviewSources {
  diff: readonly ChangedFile[] | null;
  /** The bundle's files whose gaps the code has made up for. */
  mended: readonly string[];
  earlier: readonly EarlierText[];
  /** Whether `code.git` may be read. */
  usesCode: boolean;
}

export function withReviewCode(
  mirror: Mirror,
  item: MirroredItem,
  steps: readonly Step[],
  { diff, mended, earlier, usesCode }: ReviewSources,
): Step[] {
  // A file that is unavailable keeps what it had, which may be the diff of an earlier head.
  const isStale = diffFiles(mirror).some(
    (file) => item.incomplete[file] === "unavailable" && !mended.includes(file),
  );
  const files = (!isStale && diff) || [];
  let readOld: ReturnType<typeof oldFiles> | undefined;
  const fileOf = (thread: Thread): string[] | undefined =>
    usesCode ? (readOld ??= oldFiles(mirror, item))(thread) : undefined;
  const recorded = new Map(
    [...earlier, ...item.entries].map(({ id, recorded_suggestions }) => [id, recorded_suggestions]),
  );
  const countsLines = mirror.normaliser.suggestionsCountLines === true;
  const coded = steps.some(lacksCode)
    ? withCode(steps, files, (thread) => hunkOfFile(thread, fileOf(thread)))
    : steps;
  return coded.map((step) => {
    const { id, body, thread } = step;
    if (!thread) return step;
    const sources = { countsLines, fileOf, files: thread.deleted ? [] : files };
    const suggestions = suggestionsIn(body, thread, recorded.get(id ?? ""), sources);
    return suggestions.length > 0 ? { ...step, suggestions } : step;
  });
}
