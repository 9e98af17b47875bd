import { parseCommit } from "../format/batch.js";
import { isHeader } from "../format/header.js";
import { LINE_OPENING, MAX_LINE_BYTES } from "../format/line.js";
import { parseRecord } from "../format/record-line.js";
import { MAX_ID_BYTES } from "../record.js";
import type { LogFile } from "./file.js";
import { walkLines } from "./lines.js";
import { Table } from "./table.js";

export interface Salvage {
  table: Table;
  /** Lines with bytes that could not be used. */
  damagedLines: number[];
  /** Ids that could be made out in those bytes. */
  suspects: Set<string>;
}

const ID_MEMBER = /"id":("(?:[^"\\]|\\.){1,6144}"),"state"|^.{23}("(?:[^"\\]|\\.){1,6144}")/g;

/** Indexes every record that still matches its checksum, wherever in the file it is. */
export async function salvageLog(file: LogFile): Promise<Salvage> {
  const { size } = file.stat();
  const salvage: Salvage = { table: new Table(file), damagedLines: [], suspects: new Set() };
  let line = 1;
  const visit = (bytes: Buffer, offset: number): void => {
    if (!salvageLine(salvage, bytes, offset) && salvage.damagedLines.at(-1) !== line) {
      salvage.damagedLines.push(line);
    }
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
  if (adopt(salvage.table, line, offset)) return true;
  // A damaged newline joins good lines together, so try each stretch that starts like one.
  let whole = true;
  for (let start = 0, end; start < line.length; start = end) {
    const next = line.indexOf(LINE_OPENING, start + 1);
    end = next === -1 ? line.length : next;
    const piece = line.subarray(start, end);
    if (adopt(salvage.table, piece, offset + start) || /^\s*$/.test(piece.toString())) continue;
    whole = false;
    for (const id of legibleIds(piece.toString())) salvage.suspects.add(id);
  }
  return whole;
}

/** Also tries without the last byte, which may be a carriage return or what became of the newline. */
function adopt(table: Table, bytes: Buffer, offset: number): boolean {
  return [bytes.length, bytes.length - 1].some((end) =>
    parseRecord(bytes, 0, end)
      ? table.note(bytes, 0, end, offset)
      : parseCommit(bytes, 0, end) !== undefined || isHeader(table.file.path, bytes, 0, end),
  );
}

function* legibleIds(text: string): Generator<string> {
  for (const [, byName, byPlace] of text.matchAll(ID_MEMBER)) {
    try {
      const id = JSON.parse(byName ?? byPlace ?? "") as string;
      if (Buffer.byteLength(id) <= MAX_ID_BYTES) yield id;
    } catch {
      // The damage is in the id itself.
    }
  }
}
