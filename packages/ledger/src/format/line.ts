/** Every line is `{"crc":"<8 hex digits>",<body>` and a newline. The CRC-32 is that of the body's bytes. */
import { crc32 } from "node:zlib";
import { MAX_RESULT_BYTES } from "../record.js";

export const NEWLINE = 0x0a;
export const LINE_OPENING = '{"crc":"';
/** Where the body starts in a line. */
export const BODY = 18;
/** The largest result, and room for the rest of its record. */
export const MAX_LINE_BYTES = MAX_RESULT_BYTES + 8192;

// The frame, as big-endian words.
const OPENING = Buffer.from(LINE_OPENING);
const [OPENING_FIRST, OPENING_SECOND] = [OPENING.readInt32BE(0), OPENING.readInt32BE(4)];
const CLOSING = Buffer.from('",').readInt16BE();
const HEX_PAIRS = Uint16Array.from({ length: 256 }, (_, byte) =>
  Buffer.from(byte.toString(16).padStart(2, "0")).readUInt16BE(),
);

/** The four hex digits of a number's low 16 bits, as one word. */
function hexWord(bits: number): number {
  return ((HEX_PAIRS[(bits >>> 8) & 255] ?? 0) << 16) | (HEX_PAIRS[bits & 255] ?? 0);
}

function bodyCrc(bytes: Buffer, start: number, end: number): number {
  // A plain view is several times cheaper to make than a Buffer.
  return crc32(new Uint8Array(bytes.buffer, bytes.byteOffset + start + BODY, end - start - BODY));
}

export function wordAt(bytes: Buffer, at: number): number {
  return (
    ((bytes[at] ?? 0) << 24) |
    ((bytes[at + 1] ?? 0) << 16) |
    ((bytes[at + 2] ?? 0) << 8) |
    (bytes[at + 3] ?? 0)
  );
}

/** Writes a line at `start`, and gives the position of its newline. */
export function writeLine(bytes: Buffer, start: number, body: string): number {
  const end = start + BODY + bytes.write(body, start + BODY);
  const crc = bodyCrc(bytes, start, end);
  bytes.writeInt32BE(OPENING_FIRST, start);
  bytes.writeInt32BE(OPENING_SECOND, start + 4);
  bytes.writeInt32BE(hexWord(crc >>> 16), start + 8);
  bytes.writeInt32BE(hexWord(crc), start + 12);
  bytes.writeInt16BE(CLOSING, start + 16);
  bytes[end] = NEWLINE;
  return end;
}

/** Whether the bytes from `start` up to the newline at `end` are a line with the right CRC. */
export function isIntact(bytes: Buffer, start: number, end: number): boolean {
  if (end - start <= BODY) return false;
  const crc = bodyCrc(bytes, start, end);
  return (
    wordAt(bytes, start) === OPENING_FIRST &&
    wordAt(bytes, start + 4) === OPENING_SECOND &&
    wordAt(bytes, start + 8) === hexWord(crc >>> 16) &&
    wordAt(bytes, start + 12) === hexWord(crc) &&
    wordAt(bytes, start + 16) >> 16 === CLOSING
  );
}

/** The members of a line, without its CRC. Undefined if it is damaged. */
export function parseLine(bytes: Buffer, start: number, end: number): Record<string, unknown> | undefined {
  if (!isIntact(bytes, start, end)) return undefined;
  try {
    return JSON.parse(`{${bytes.toString("utf8", start + BODY, end)}`) as Record<string, unknown>;
  } catch {
    return undefined;
  }
}
