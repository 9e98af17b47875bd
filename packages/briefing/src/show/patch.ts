import type { StepGroup } from "./steps.js";

export interface PatchLine {
  /** A "note" is a remark of the diff itself, such as that a file ends without a line break. */
  type: "hunk" | "added" | "removed" | "context" | "note";
  /** Without the leading "+", "-" or space. */
  text: string;
  old: number | null;
  new: number | null;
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

const TYPES: Record<string, PatchLine["type"] | undefined> = { "+": "added", "-": "removed", "\\": "note" };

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
  const next = { old: 0, new: 0 };
  return (patch ? patch.replace(/\n$/, "").split("\n") : []).map((line) => {
    const [, oldStart, newStart] = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line) ?? [];
    const type = oldStart === undefined ? (TYPES[line.charAt(0)] ?? "context") : "hunk";
    if (type === "hunk") Object.assign(next, { old: Number(oldStart), new: Number(newStart) });
    if (type === "hunk" || type === "note") return { type, text: line, old: null, new: null, threads: [] };
    const old = type === "added" ? null : next.old++;
    const now = type === "removed" ? null : next.new++;
    const here =
      byLine.size > 0
        ? [`old ${old ?? "-"}`, `new ${now ?? "-"}`].flatMap((key) => byLine.get(key) ?? [])
        : [];
    return { type, text: line.slice(1), old, new: now, threads: here };
  });
}
