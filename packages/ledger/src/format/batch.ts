import { BODY, MAX_LINE_BYTES, NEWLINE, parseLine, writeLine } from "./line.js";

/** A batch takes no more lines once it has this many bytes. */
export const FULL_BYTES = 1 << 19;
const COMMIT_BYTES = 128;
export const MAX_BATCH_BYTES = FULL_BYTES + MAX_LINE_BYTES + COMMIT_BYTES;

/** The line that ends a batch. */
export interface Commit {
  /** The offset in the file of the batch's first byte. */
  from: number;
  /** The offset of this line. */
  to: number;
  /** The lock token of a writer that ends with this line. */
  closed?: number | undefined;
}

/** Lines that are written, and synced, together. */
export class Batch {
  #bytes: Buffer;
  #length = 0;
  /** Where each line's newline is. */
  readonly ends: number[] = [];

  constructor(expectedBytes = 0) {
    this.#bytes = Buffer.allocUnsafe(expectedBytes + 2048);
  }

  get length(): number {
    return this.#length;
  }

  get full(): boolean {
    return this.#length >= FULL_BYTES;
  }

  add(body: string): void {
    this.#reserve(BODY + 3 * body.length + 1);
    this.#endLine(writeLine(this.#bytes, this.#length, body));
  }

  /** Adds a line that has its CRC already. */
  copy(line: Buffer): void {
    this.#reserve(line.length + 1);
    this.#bytes.set(line, this.#length);
    this.#endLine(this.#length + line.length);
  }

  /** Ends the batch, for writing at the offset `from`, and gives its bytes. */
  commit(from: number, closed?: number): Buffer {
    const body = `"from":${from},"to":${from + this.#length}${closed === undefined ? "" : `,"closed":${closed}`}}`;
    this.#reserve(COMMIT_BYTES);
    return this.#bytes.subarray(0, writeLine(this.#bytes, this.#length, body) + 1);
  }

  #endLine(end: number): void {
    this.#bytes[end] = NEWLINE;
    this.ends.push(end);
    this.#length = end + 1;
  }

  #reserve(size: number): void {
    if (this.#length + size <= this.#bytes.length) return;
    const larger = Buffer.allocUnsafe(2 * this.#length + size);
    this.#bytes.copy(larger, 0, 0, this.#length);
    this.#bytes = larger;
  }
}

export function parseCommit(bytes: Buffer, start: number, end: number): Commit | undefined {
  if (end - start > COMMIT_BYTES) return undefined;
  const line = parseLine(bytes, start, end);
  return typeof line?.from === "number" && typeof line.to === "number"
    ? (line as unknown as Commit)
    : undefined;
}
