import type { ChangedFile, Thread } from "@x/mirror/read";
import { patchLines } from "./patch.js";
import type { Step } from "./steps.js";

/** Whether the forge keeps no code with a thread, though the review's diff would show it. */
export function lacksCode({ thread }: Step): boolean {
  return thread !== null && thread.path !== null && thread.hunk === undefined && !thread.outdated;
}

/** The hunk that has a thread's line, up to that line. */
function hunkOf({ path, line, side = "new" }: Thread, files: readonly ChangedFile[]): string | undefined {
  const patch = files.find((file) => file.path === path || file.previous_path === path)?.patch ?? "";
  const lines = patchLines({ patch });
  const last = line === null ? -1 : lines.findIndex((each) => each[side] === line);
  const first = lines.slice(0, last + 1).findLastIndex(({ type }) => type === "hunk");
  return first < 0
    ? undefined
    : patch
        .split("\n", last + 1)
        .slice(first)
        .join("\n");
}

/** Gives the threads that lack their code that of the review's diff. */
export function withCode(steps: readonly Step[], files: readonly ChangedFile[]): Step[] {
  const threads = new Map<string, Thread>();
  return steps.map((step) => {
    if (!step.thread || !lacksCode(step)) return step;
    const thread = threads.get(step.thread.id) ?? { ...step.thread, hunk: hunkOf(step.thread, files) };
    threads.set(thread.id, thread);
    return { ...step, thread };
  });
}
