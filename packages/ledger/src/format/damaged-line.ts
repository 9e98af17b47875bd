/** Recovers the request ids in a damaged line. A wrong guess only costs a needless UNKNOWN record. */
import { crc32 } from "node:zlib";
import { MAX_ID_BYTES, STATES } from "../record.js";
import { BODY, LINE_OPENING, parseLine, writeLine } from "./line.js";

const STRING = String.raw`("(?:[^"\\]|\\.){1,${6 * MAX_ID_BYTES}}")`;
const ID_AT_LINE_START = new RegExp(String.raw`^.{${BODY}}"id":${STRING}`, "gs");
const ID_BEFORE_STATE = new RegExp(
  String.raw`(?:^|:\s?)${STRING},\s?"state":\s?"(?:${STATES.join("|")})"`,
  "g",
);
const POLYNOMIAL = 0xedb88320;

export function* recoverIds(bytes: Buffer): Generator<string> {
  const text = (correctOneByte(bytes) ?? bytes).toString();
  for (const [, json = ""] of [...text.matchAll(ID_AT_LINE_START), ...text.matchAll(ID_BEFORE_STATE)]) {
    try {
      const id = JSON.parse(json) as string;
      if (Buffer.byteLength(id) <= MAX_ID_BYTES) yield id;
    } catch {
      // The damage is in the id itself.
    }
  }
}

export function hasOneChangedByte(line: Buffer): boolean {
  if (line.length <= BODY) return false;
  const corrected = correctOneByte(line);
  if (corrected && parseLine(corrected, 0, line.length)) return true;
  // The changed byte may also be in front of the body, in or around the CRC.
  const rewritten = Buffer.alloc(BODY + 3 * line.length);
  writeLine(rewritten, 0, line.toString("utf8", BODY));
  return line.subarray(0, BODY).filter((byte, at) => byte !== rewritten[at]).length <= 1;
}

/**
 * A CRC is linear, so the difference between the stated and the actual one is the CRC of the damage alone.
 * Run backwards, it shrinks to a single byte at the place where a single byte was changed.
 */
function correctOneByte(line: Buffer): Buffer | undefined {
  const stated = parseInt(line.toString("latin1", LINE_OPENING.length, BODY), 16);
  let difference = stated ^ crc32(line.subarray(BODY));
  for (let at = line.length - 1; at >= BODY; at--) {
    for (let bit = 0; bit < 8; bit++) {
      difference = difference < 0 ? ((difference ^ POLYNOMIAL) << 1) | 1 : difference << 1;
    }
    if (difference >>> 8 === 0) return Buffer.from(line).fill((line[at] ?? 0) ^ difference, at, at + 1);
  }
  return undefined;
}
