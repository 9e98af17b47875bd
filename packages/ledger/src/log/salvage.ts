import { parseCommit } from "../format/batch.js";
import { isHeader } from "../format/header.js";
import { recoverIds } from "../format/damaged-line.js";
import { LINE_OPENING, MAX_LINE_BYTES } from "../format/line.js";
import { parseRecord } from "../format/record-line.js";
import type { LogFile } from "./file.js";
import { walkLines } from "./lines.js";
import { LossDetector } from "./loss.js";
import { RecordIndex } from "./record-index.js";

export interface Salvage {
  index: RecordIndex;
  /** Lines with bytes that could not be used. */
  damagedLines: number[];
  /** Ids that could be made out in those bytes. */
  damagedIds: Set<string>;
  /** Whether any line at all matches its checksum. */
  recognised: boolean;
  loss: LossDetector;
}

const BEFORE_VALUE = [...Buffer.from(":,[")];
const WHITE_SPACE = [...Buffer.from(" \t\r")];

/** Indexes every record that still matches its checksum, wherever in the file it is. */
export async function salvageLog(file: LogFile): Promise<Salvage> {
  const { size } = file.stat();
  const salvage: Salvage = {
    index: new RecordIndex(file),
    damagedLines: [],
    damagedIds: new Set(),
    recognised: false,
    loss: new LossDetector(),
  };
  let line = 1;
  let damaged = { start: 0, end: -Infinity };
  const visit = (bytes: Buffer, offset: number): void => {
    if (salvageLine(salvage, bytes, offset)) return;
    if (salvage.damagedLines.at(-1) !== line) salvage.damagedLines.push(line);
    const end = offset + bytes.length;
    // Two damaged lines in a row may be one, with a byte that became a newline.
    if (damaged.end + 1 === offset) noteDamagedIds(salvage, file.slice(damaged.start, end - damaged.start));
    damaged = { start: offset, end };
  };

  for (let offset = 0; offset < size;) {
    offset = await walkLines(file, offset, size, (bytes, start, end, at) => {
      if (end > start) visit(bytes.subarray(start, end), at);
      line++;
      return true;
    });
    // What is left has no newline, or none within reach. A record at its end is left for the next round.
    const rest = file.slice(offset, Math.min(size - offset, MAX_LINE_BYTES + 1));
    const lastOpening = rest.lastIndexOf(LINE_OPENING);
    const cut =
      offset + rest.length >= size
        ? rest.length
        : lastOpening > 0
          ? lastOpening
          : rest.length - LINE_OPENING.length;
    if (cut <= 0) break;
    visit(rest.subarray(0, cut), offset);
    offset += cut;
  }
  return salvage;
}

/** False if any of the line was lost. */
function salvageLine(salvage: Salvage, line: Buffer, offset: number): boolean {
  if (keepIfIntact(salvage, line, offset)) return true;
  // A damaged newline joins good lines together, so try each stretch that starts like one.
  let whole = true;
  for (let start = 0, end; start < line.length; start = end) {
    end = nextOpening(line, start);
    const piece = line.subarray(start, end);
    if (keepIfIntact(salvage, piece, offset + start) || /^\s*$/.test(piece.toString())) continue;
    whole = false;
    noteDamagedIds(salvage, piece);
    salvage.loss.noteDamaged(offset + start, offset + end);
  }
  return whole;
}

function noteDamagedIds({ damagedIds }: Salvage, bytes: Buffer): void {
  for (const id of recoverIds(bytes)) damagedIds.add(id);
}

/** Passes over an object inside a result, which must not become a record however much it looks like one. */
function nextOpening(line: Buffer, after: number): number {
  for (let at = after; (at = line.indexOf(LINE_OPENING, at + 1)) !== -1;) {
    if (!BEFORE_VALUE.includes(line[at - 1] ?? 0)) return at;
  }
  return line.length;
}

/** Also tries the line without trailing white space, and without its last byte, which may be a damaged newline. */
function keepIfIntact(salvage: Salvage, bytes: Buffer, offset: number): boolean {
  let trimmed = bytes.length;
  while (WHITE_SPACE.includes(bytes[trimmed - 1] ?? 0x21)) trimmed--;
  const intact = [trimmed, bytes.length - 1].some((end) => keepLine(salvage, bytes, end, offset));
  salvage.recognised ||= intact;
  return intact;
}

function keepLine({ index, loss }: Salvage, bytes: Buffer, end: number, offset: number): boolean {
  const record = parseRecord(bytes, 0, end);
  const commit = record ? undefined : parseCommit(bytes, 0, end);
  if (commit) loss.noteCommit(end + 1, commit);
  else if (record ? index.add(bytes, 0, end, offset) : isHeader(index.file.path, bytes, 0, end))
    loss.noteIntact(end + 1, record);
  else return false;
  return true;
}
