import { MAX_LINE_BYTES, NEWLINE } from "../format/line.js";
import { NO_WINDOW, type LogFile, type Window } from "./file.js";

const CHUNK_BYTES = MAX_LINE_BYTES + 1;
/** A chunk starts this early, since the index compares a request's line with its previous one. */
const LOOK_BACK_BYTES = 1 << 17;

/** Gets a line from `start` up to its newline at `end`, and its offset in the file. False stops the walk. */
type LineCallback = (bytes: Buffer, start: number, end: number, offset: number) => boolean;

/**
 * Walks the lines between two offsets in constant memory, and gives the offset at which it stopped:
 * that of a line which was refused, is too long or has no newline.
 */
export async function walkLines(
  file: LogFile,
  from: number,
  to: number,
  visit: LineCallback,
): Promise<number> {
  let spare: ArrayBufferLike | undefined;
  const read = (offset: number): Promise<Window> => {
    const first = Math.max(from, offset - LOOK_BACK_BYTES);
    const memory = spare ?? Buffer.allocUnsafeSlow(Math.min(to - from, LOOK_BACK_BYTES + CHUNK_BYTES)).buffer;
    const buffer = Buffer.from(memory, 0, Math.min(to, offset + CHUNK_BYTES) - first);
    return file.read(buffer, first).then((bytes) => ({ bytes, offset: first }));
  };

  let offset = from;
  for (let reading: Promise<Window> | undefined = read(from); reading;) {
    const window: Window = await reading;
    const stop = window.offset + window.bytes.lastIndexOf(NEWLINE) + 1;
    // The next chunk is read while this one is visited.
    reading = stop > offset && stop < to ? read(stop) : undefined;
    try {
      file.window = window;
      offset = visitAll(window, offset, visit);
    } finally {
      file.window = NO_WINDOW;
      // The file must not be closed under a read.
      await reading;
    }
    if (offset < stop) break;
    spare = window.bytes.buffer;
  }
  return offset;
}

function visitAll({ bytes, offset }: Window, from: number, visit: LineCallback): number {
  let start = from - offset;
  let end = bytes.indexOf(NEWLINE, start);
  while (end !== -1 && visit(bytes, start, end, offset + start)) {
    start = end + 1;
    end = bytes.indexOf(NEWLINE, start);
  }
  return offset + start;
}
