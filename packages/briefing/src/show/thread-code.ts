import { fileAt, hunkUpTo, type ChangedFile, type Thread } from "@x/format";
import { patchLines, type PatchLine } from "./patch.js";
import type { Step } from "./steps.js";

/** Whether the forge keeps no code with a thread. Today's diff is no source for one that was deleted from an earlier. */
export function lacksCode({ thread }: Step): boolean {
  return thread !== null && thread.line !== null && !thread.hunk && !thread.deleted;
}

/** Whether a push came after a thread began, on a forge that does not say which threads that made outdated. */
export function mayBeOutdated(steps: readonly Step[]): boolean {
  const first = steps.findIndex(({ thread }) => thread?.hunk && thread.outdated === undefined);
  return (
    first >= 0 && steps.slice(first).some(({ action }) => action === "pushed" || action === "force_pushed")
  );
}

/** Marks a thread as outdated if the review's diff no longer has, at its line, the text that it was written on. */
export function withOutdated(steps: readonly Step[], files: readonly ChangedFile[]): Step[] {
  const linesOf = new Map<string | null, PatchLine[]>();
  function isOutdated({ path, line, side = "new", hunk = "" }: Thread): boolean {
    const file = fileAt(path, files);
    if (file?.patch === null) return false;
    if (!linesOf.has(path)) linesOf.set(path, patchLines({ patch: file?.patch ?? null }));
    const written = patchLines({ patch: hunk }).findLast((each) => each[side] !== null);
    return (
      linesOf
        .get(path)
        ?.find((each) => each[side] === line)
        ?.text.trimEnd() !== written?.text.trimEnd()
    );
  }
  return steps.map((step) => {
    const { thread } = step;
    return thread?.hunk && thread.outdated === undefined && isOutdated(thread)
      ? { ...step, thread: { ...thread, outdated: true } }
      : step;
  });
}

/** Gives the threads that lack their code that of the review's diff, or else what `older` finds. */
export function withCode(
  steps: readonly Step[],
  files: readonly ChangedFile[],
  older?: (thread: Thread) => string | undefined,
): Step[] {
  const threads = new Map<string, Thread>();
  function withHunk(thread: Thread): Thread {
    const current = thread.outdated ? undefined : hunkUpTo(thread, files);
    return current
      ? { ...thread, hunk: current, written_on: undefined }
      : { ...thread, hunk: older?.(thread) };
  }
  return steps.map((step) => {
    if (!step.thread || !lacksCode(step)) return step;
    const thread = threads.get(step.thread.id) ?? withHunk(step.thread);
    threads.set(thread.id, thread);
    return { ...step, thread };
  });
}
