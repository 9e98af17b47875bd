import { numberedLines, type NumberedLine } from "@x/format";
import type { StepGroup } from "./steps.js";

export interface PatchLine extends NumberedLine {
  threads: StepGroup[];
}

export function byKey(
  threads: readonly StepGroup[],
  keyOf: (thread: StepGroup) => string,
): Map<string, StepGroup[]> {
  const groups = new Map<string, StepGroup[]>();
  for (const thread of threads) groups.set(keyOf(thread), [...(groups.get(keyOf(thread)) ?? []), thread]);
  return groups;
}

/** Numbers a patch's lines, and gives each the threads that are on it. An outdated thread is on no line. */
export function patchLines({
  patch,
  threads = [],
}: {
  patch: string | null;
  threads?: StepGroup[];
}): PatchLine[] {
  const current = threads.filter(([{ thread }]) => !thread?.outdated);
  const byLine = byKey(current, ([{ thread }]) => `${thread?.side ?? "new"} ${thread?.line ?? ""}`);
  return numberedLines(patch).map(({ type, text, old, new: now }) => {
    const here =
      byLine.size > 0
        ? [`old ${old ?? "-"}`, `new ${now ?? "-"}`].flatMap((key) => byLine.get(key) ?? [])
        : [];
    return { type, text, old, new: now, threads: here };
  });
}
