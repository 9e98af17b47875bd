// Which lines a thread is on, in words and in a patch.
import { numberedLines, type LineRange, type NumberedLine, type Thread } from "@x/format";
import type { StepGroup } from "./steps.js";

/** A thread's hunk runs from far above down to its last line. At least this much of it is shown, as on the forges. */
const LEAST_LINES = 4;
/** Of a thread on more lines than this, only the last are shown. */
const MOST_LINES = 60;

export interface ThreadLine extends NumberedLine {
  /** The thread is on several lines, and this is one of them. */
  isInRange?: boolean;
}

/** Such as "src/a.c:277-293", or "src/a.c" for a thread on a whole file. */
export function threadPlace({ path, line, start_line: start, start_side, side = "new" }: Thread): string {
  if (path === null) return "Thread";
  if (line === null) return path;
  if (start === undefined) return `${path}:${line}`;
  return start_side ? `${path}:${start} (${start_side}) to ${line} (${side})` : `${path}:${start}-${line}`;
}

/** What its place alone does not tell of a thread. */
export function threadNotes({ path, line, side, start_side }: Thread): string[] {
  if (path === null) return [];
  if (line === null) return ["whole file"];
  return side === "old" && !start_side ? ["old version"] : [];
}

export function rangeOf({ line, start_line }: Thread): LineRange | undefined {
  return line === null ? undefined : { start_line: start_line ?? line, line };
}

/** The position of a range's first line among lines that end with its last. It is 0 if they begin within the range. */
export function startAmong(lines: readonly NumberedLine[], thread: Thread, start: number): number {
  const side = thread.start_side ?? thread.side ?? "new";
  return Math.max(
    0,
    lines.findIndex((each) => (each[side] ?? -1) >= start),
  );
}

/** The code to show above a thread. There is none if its first comment shows the same lines in a suggestion. */
export function threadLines([{ thread, suggestions, deleted, hidden }]: StepGroup): ThreadLine[] {
  if (!thread?.hunk) return [];
  const lines = numberedLines(thread.hunk);
  const range = thread.written_on ?? rangeOf(thread);
  if (!range || (range.start_line === range.line && !thread.start_side)) return lines.slice(-LEAST_LINES);
  const length = range.line - range.start_line + 1;
  const isRepeated = suggestions?.some(
    ({ line, removed }) => line === thread.line && removed?.length === length,
  );
  // A comment that is deleted or hidden starts folded.
  if (isRepeated && length >= LEAST_LINES && !deleted && !hidden) return [];
  const first = startAmong(lines, thread, range.start_line);
  const shown = lines
    .map((line, at) => ({ ...line, isInRange: at >= first && line.type !== "hunk" }))
    .slice(Math.max(0, Math.min(first, lines.length - LEAST_LINES)));
  if (shown.length <= MOST_LINES) return shown;
  const text = `… ${shown.length - MOST_LINES + 1} earlier lines of the range`;
  return [{ type: "note", text, old: null, new: null }, ...shown.slice(1 - MOST_LINES)];
}
