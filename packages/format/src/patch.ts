import type { ChangedFile, Thread } from "./model.js";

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

/** The hunk of a diff that has a thread's line, up to that line. */
export function hunkUpTo(
  { path, line, side = "new" }: Pick<Thread, "path" | "line" | "side">,
  files: readonly ChangedFile[],
): string | undefined {
  const patch = fileAt(path, files)?.patch ?? "";
  const lines = numberedLines(patch);
  const last = line === null ? -1 : lines.findIndex((each) => each[side] === line);
  const first = lines.slice(0, last + 1).findLastIndex(({ type }) => type === "hunk");
  if (first < 0) return undefined;
  return patch
    .split("\n", last + 1)
    .slice(first)
    .join("\n");
}

/** The changed file that has this name, or else the one that had it before it was renamed. */
export function fileAt<File extends ChangedFile>(
  path: string | null,
  files: readonly File[],
): File | undefined {
  if (path === null) return undefined;
  return files.find((file) => file.path === path) ?? files.find((file) => file.previous_path === path);
}
