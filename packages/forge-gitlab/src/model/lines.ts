// The lines that a note on a diff is about, and those that it suggests to replace.
import { field, loose, type Entry, type Fields, type Thread } from "@x/format";

interface Line {
  side: "old" | "new";
  number: number;
}

/** A line that the diff leaves as it is has both numbers, and counts in the new file. */
function lineOf({ type, old_line: old, new_line: now, line_code: code }: Fields): Line | undefined {
  // A range that came through the API may have its numbers only in the code, which ends in the old and the new one.
  const [, oldInCode, newInCode] = /_(\d{1,9})_(\d{1,9})$/.exec(loose.text(code).slice(-20)) ?? [];
  const hasNumbers = loose.integer(old) !== null || loose.integer(now) !== null;
  const side = (hasNumbers ? loose.integer(now) === null : type === "old") ? "old" : "new";
  const number = hasNumbers ? { old, new: now }[side] : Number({ old: oldInCode, new: newInCode }[side]);
  return loose.integer(number) ? { side, number: Number(number) } : undefined;
}

/** A note on a whole file, or on a spot of an image, has no line. */
export function linesOf(position: Fields): Pick<Thread, "line" | "side" | "start_line" | "start_side"> {
  const last = lineOf(position);
  if (!last) return { line: null, side: "new" };
  const place = { line: last.number, side: last.side };
  const [start, end] = ["start", "end"].map((name) =>
    lineOf(loose.record(field(position, "line_range", name))),
  );
  if (!start || end?.side !== last.side) return place;
  if (start.side !== last.side) return { ...place, start_line: start.number, start_side: start.side };
  // When a push moves a thread, some servers move only its line, and leave its range behind.
  const first = last.number - (end.number - start.number);
  return first > 0 && first < last.number ? { ...place, start_line: first } : place;
}

function textLines(content: unknown): string[] {
  return content === ""
    ? []
    : loose
        .text(content)
        .replace(/\r?\n$/, "")
        .split(/\r?\n/);
}

/** Older servers do not list a note's suggestions. */
export function suggestionsOf(note: Fields): Pick<Entry, "recorded_suggestions"> {
  const recorded = loose
    .records(note.suggestions)
    .filter((row) => typeof row.from_content === "string" && typeof row.to_content === "string")
    .map((row) => ({
      removed: textLines(row.from_content),
      added: textLines(row.to_content),
      applied: row.applied === true,
    }));
  return recorded.length > 0 ? { recorded_suggestions: recorded } : {};
}
