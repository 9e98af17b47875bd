import { MAX_BATCH_BYTES, parseCommit } from "./batch.js";
import { LINE_OPENING, NEWLINE } from "./line.js";

const SECTOR = 512;
export const MAX_PADDING_BYTES = 1 << 18;
/** No interrupted write leaves more than this after the last good line. */
export const MAX_TAIL_BYTES = MAX_BATCH_BYTES + MAX_PADDING_BYTES;

/** The tail without the newlines that pad it. */
export function trimPadding(tail: Buffer): Buffer {
  let start = 0;
  let end = tail.length;
  while (start < end && tail[start] === NEWLINE) start++;
  while (start < end && tail[end - 1] === NEWLINE) end--;
  return tail.subarray(start, end);
}

/**
 * Whether an interrupted write explains the bytes that follow the last good line, which ends at `offset`
 * in the batch that starts at `batchStart`. If not, they may have been acknowledged, and are damage.
 *
 * Such a write is cut short or lacks whole sectors, and nothing was written after it.
 */
export function isTorn(tail: Buffer, offset: number, batchStart: number): boolean {
  if (tail.length > MAX_TAIL_BYTES) return false;
  let end = -1;
  for (let at = tail.indexOf(LINE_OPENING); at !== -1; at = tail.indexOf(LINE_OPENING, at + 1)) {
    if (end < at) end = tail.indexOf(NEWLINE, at);
    if (end === -1) break;
    const commit = parseCommit(tail, at, end);
    if (!commit) continue;
    const inPlace = commit.from === batchStart && commit.to === offset + at;
    return inPlace && isUnwritten(tail.subarray(end)) && lacksSector(tail.subarray(0, at), offset);
  }
  return true;
}

function lacksSector(bytes: Buffer, offset: number): boolean {
  for (let end = SECTOR - (offset % SECTOR); end <= bytes.length; end += SECTOR) {
    if (isUnwritten(bytes.subarray(Math.max(0, end - SECTOR), end))) return true;
  }
  return false;
}

/** A sector that was never written holds the padding that was there before, or zeros. */
function isUnwritten(bytes: Buffer): boolean {
  return bytes.every((byte) => byte === NEWLINE || byte === 0);
}
