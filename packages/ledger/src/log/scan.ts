import { parseCommit, type Commit } from "../format/batch.js";
import { isHeader } from "../format/header.js";
import { isIntact, NEWLINE } from "../format/line.js";
import { isTorn, MAX_TAIL_BYTES, trimPadding } from "../format/tail.js";
import { describeBadHeader, describeBadLine } from "./diagnosis.js";
import type { LogFile } from "./file.js";
import { walkLines } from "./lines.js";
import { RecordIndex } from "./record-index.js";

export interface Scan {
  index: RecordIndex;
  /** Where the good lines end. */
  end: number;
  /** What an interrupted write left after them. */
  torn: Buffer;
  /** The file's last line, if that is a commit. */
  last: Commit | undefined;
}

/** Checks every line of a log and indexes its records. Throws unless any damage is a torn tail. */
export async function scanLog(file: LogFile): Promise<Scan> {
  const { size } = file.stat();
  const index = new RecordIndex(file);
  let batchStart = 0;
  let last: Commit | undefined;
  /** Where the base ends: the lines up to the first empty batch, written before the file was renamed. */
  let baseEnd = Infinity;

  const end = await walkLines(file, 0, size, (bytes, start, lineEnd, offset) => {
    if (offset === 0) return isHeader(file.path, bytes, start, lineEnd);
    if (!isIntact(bytes, start, lineEnd)) return false;
    if (index.add(bytes, start, lineEnd, offset)) return true;
    last = parseCommit(bytes, start, lineEnd);
    if (!last) throw file.damage(offset, "it is neither a record nor a commit");
    if (last.from !== batchStart || last.to !== offset) {
      throw file.damage(offset, "lines before it were removed, added or moved");
    }
    batchStart = offset + lineEnd - start + 1;
    if (last.from === last.to) baseEnd = Math.min(baseEnd, batchStart);
    return true;
  });

  if (end === 0) throw file.damage(0, describeBadHeader(file));
  const tail = await file.read(Buffer.allocUnsafe(Math.min(size - end, MAX_TAIL_BYTES + 1)), end);
  // Another process may be writing: what it has completed since the walk is neither torn nor damaged.
  const explained = isTorn(tail, end, batchStart) || startsIntact(file.slice(end, tail.length));
  // The base was synced before the file became the log, so a crash cannot have torn it.
  if (!explained || end < baseEnd) throw file.damage(end, describeBadLine(tail));
  return { index, end, torn: trimPadding(tail), last: batchStart === size ? last : undefined };
}

function startsIntact(bytes: Buffer): boolean {
  return isIntact(bytes, 0, bytes.indexOf(NEWLINE));
}
