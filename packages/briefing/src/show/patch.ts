import { groupBy, numberedLines } from "@x/format";
import type { StepGroup } from "./steps.js";
import { startAmong, type ThreadLine } from "./thread-lines.js";

export interface PatchLine extends ThreadLine {
  threads: StepGroup[];
}

/** Numbers a patch's lines, and gives each the threads that are on it. A thread that is outdated or deleted is on no line. */
export function patchLines({
  patch,
  threads = [],
}: {
  patch: string | null;
  threads?: StepGroup[];
}): PatchLine[] {
  const current = threads.filter(([{ thread }]) => !thread?.outdated && !thread?.deleted);
  const byLine = groupBy(current, ([{ thread }]) => `${thread?.side ?? "new"} ${thread?.line ?? ""}`);
  const lines = numberedLines(patch).map(({ type, text, old, new: now }): PatchLine => {
    const here =
      byLine.size > 0
        ? [`old ${old ?? "-"}`, `new ${now ?? "-"}`].flatMap((key) => byLine.get(key) ?? [])
        : [];
    return { type, text, old, new: now, threads: here };
  });
  for (const [at, { threads: here }] of lines.entries()) {
    for (const [{ thread }] of here) {
      if (thread?.start_line === undefined) continue;
      const upTo = lines.slice(0, at + 1);
      for (const line of upTo.slice(startAmong(upTo, thread, thread.start_line)))
        line.isInRange = line.type !== "hunk";
    }
  }
  return lines;
}

/** The threads of a file that are on none of its `lines`: those on the whole of it, which go first, and the rest. */
export function threadsOffLines(
  threads: readonly StepGroup[],
  lines: readonly PatchLine[],
): { above: StepGroup[]; below: StepGroup[] } {
  const placed = new Set(lines.flatMap((line) => line.threads));
  const others = threads.filter((thread) => !placed.has(thread));
  return {
    above: others.filter(([{ thread }]) => thread?.line === null),
    below: others.filter(([{ thread }]) => thread?.line !== null),
  };
}
