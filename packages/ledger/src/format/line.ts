/** Every line is `{"crc":"<8 hex digits>",<body>` and a newline. The CRC-32 is that of the body's bytes. */
import { crc32 } from "node:zlib";
import { MAX_RESULT_BYTES } from "../record.js";

export const NEWLINE = 0x0a;
export const LINE_OPENING = '{"crc":"';
/** Where the body starts in a line. */
export const BODY = 18;
/** The largest result, and room for the rest of its record. */
export const MAX_LINE_BYTES = MAX_RESULT_BYTES + 8192;

const FRAME = Buffer.from(`${LINE_OPENING}00000000",`);
const DIGITS = Buffer.from("0123456789abcdef");

function frameByte(position: number, crc: number): number | undefined {
  return position >= 8 && position < 16 ? DIGITS[(crc >>> (60 - 4 * position)) & 15] : FRAME[position];
}

function bodyCrc(bytes: Buffer, start: number, end: number): number {
  // A plain view is several times cheaper to make than a Buffer.
  return crc32(new Uint8Array(bytes.buffer, bytes.byteOffset + start + BODY, end - start - BODY));
}

/** Writes a line at `start`, and gives the position of its newline. */
export function writeLine(bytes: Buffer, start: number, body: string): number {
  const end = start + BODY + bytes.write(body, start + BODY);
  const crc = bodyCrc(bytes, start, end);
  for (let i = 0; i < BODY; i++) bytes[start + i] = frameByte(i, crc) ?? 0;
  bytes[end] = NEWLINE;
  return end;
}

/** Whether the bytes from `start` up to the newline at `end` are a line with the right CRC. */
export function isIntact(bytes: Buffer, start: number, end: number): boolean {
  if (end - start <= BODY) return false;
  const crc = bodyCrc(bytes, start, end);
  for (let i = 0; i < BODY; i++) if (bytes[start + i] !== frameByte(i, crc)) return false;
  return true;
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
