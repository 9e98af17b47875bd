import { closeSync, lstatSync, openSync, readSync } from "node:fs";
import type { IndexRow, ItemKey } from "@x/format";

const WINDOW_BYTES = 16_384;
// No JSON string holds a line break, so these can only be the bounds of a row.
const [START, END] = ["\n  {", "\n  }"];

/** The first row that starts at or after `offset`: null if there is none, undefined if it is not to be made out. */
function rowFrom(fd: number, offset: number): IndexRow | null | undefined {
  const buffer = Buffer.allocUnsafe(WINDOW_BYTES);
  const bytes = buffer.subarray(0, readSync(fd, buffer, 0, WINDOW_BYTES, offset));
  const start = bytes.indexOf(START);
  if (start < 0) return bytes.length < WINDOW_BYTES ? null : undefined;
  try {
    return JSON.parse(bytes.toString("utf8", start, bytes.indexOf(END, start) + END.length)) as IndexRow;
  } catch {
    return undefined;
  }
}

/**
 * Finds an item's row by bisecting the index, which is sorted by kind and number. Gives null if it has none,
 * and undefined if the file is small, or not laid out as a sync writes it.
 */
export function bisectIndex(path: string, { kind, number }: ItemKey): IndexRow | null | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size < 4 * WINDOW_BYTES) return undefined;
  const fd = openSync(path, "r");
  try {
    for (let [low, high] = [0, stats.size]; low < high;) {
      const middle = Math.floor((low + high) / 2);
      const row = rowFrom(fd, middle);
      if (row === undefined || (row?.kind === kind.name && row.number === number)) return row;
      const isBefore = row !== null && (row.kind === kind.name ? row.number < number : row.kind < kind.name);
      if (isBefore) low = middle + 1;
      else high = middle;
    }
    return null;
  } finally {
    closeSync(fd);
  }
}
