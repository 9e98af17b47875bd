import { MAX_LINE_BYTES, NEWLINE } from "../format/line.js";
import { NO_WINDOW, type LogFile } from "./file.js";

/** Gets a line from `start` up to its newline at `end`, and its offset in the file. False stops the walk. */
type Visit = (bytes: Buffer, start: number, end: number, offset: number) => boolean;

/**
 * Walks the lines between two offsets in constant memory, and gives the offset at which it stopped:
 * that of a line which was refused, is too long or has no newline.
 */
export async function walkLines(file: LogFile, from: number, to: number, visit: Visit): Promise<number> {
  const buffer = Buffer.allocUnsafe(Math.min(to - from, MAX_LINE_BYTES + 1));
  for (let offset = from; ;) {
    const bytes = await file.read(buffer.subarray(0, to - offset), offset);
    file.window = { bytes, offset };
    let start = 0;
    let end = bytes.indexOf(NEWLINE);
    while (end !== -1 && visit(bytes, start, end, offset + start)) {
      start = end + 1;
      end = bytes.indexOf(NEWLINE, start);
    }
    file.window = NO_WINDOW;
    offset += start;
    if (end !== -1 || start === 0 || offset === to) return offset;
  }
}
