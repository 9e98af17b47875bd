export interface NumberedLine {
  /** A "note" is a remark of the diff itself, such as that a file ends without a line break. */
  type: "hunk" | "added" | "removed" | "context" | "note";
  /** Without the leading "+", "-" or space. */
  text: string;
  old: number | null;
  new: number | null;
}

const TYPES: Record<string, NumberedLine["type"] | undefined> = {
  "+": "added",
  "-": "removed",
  "\\": "note",
};

/** Gives each line of a file's patch the numbers that it has in the old file and in the new. */
export function numberedLines(patch: string | null): NumberedLine[] {
  const next = { old: 0, new: 0 };
  return (patch ? patch.replace(/\n$/, "").split("\n") : []).map((line) => {
    const [, oldStart, newStart] = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(line) ?? [];
    const type = oldStart === undefined ? (TYPES[line.charAt(0)] ?? "context") : "hunk";
    if (type === "hunk") Object.assign(next, { old: Number(oldStart), new: Number(newStart) });
    if (type === "hunk" || type === "note") return { type, text: line, old: null, new: null };
    const old = type === "added" ? null : next.old++;
    const now = type === "removed" ? null : next.new++;
    return { type, text: line.slice(1), old, new: now };
  });
}
