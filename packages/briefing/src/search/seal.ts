// SQLite notices a damaged structure, but not damaged content, so the index carries a checksum.
import { closeSync, openSync, readSync, writeSync } from "node:fs";
import { crc32 } from "node:zlib";

/** Of the header's "user version": four bytes that SQLite leaves to the application. */
const SEAL_OFFSET = 60;
const SEAL_BYTES = 4;

function sealOf(fd: number): Buffer {
  const chunk = Buffer.allocUnsafe(2 ** 18);
  let sum = 0;
  for (
    let at = SEAL_OFFSET + SEAL_BYTES, count;
    (count = readSync(fd, chunk, 0, chunk.length, at)) > 0;
    at += count
  ) {
    sum = crc32(chunk.subarray(0, count), sum);
  }
  return Buffer.from(Uint32Array.of(sum).buffer);
}

function withFile<T>(path: string, flags: string, use: (fd: number) => T): T {
  const fd = openSync(path, flags);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

export function seal(path: string): void {
  withFile(path, "r+", (fd) => writeSync(fd, sealOf(fd), 0, SEAL_BYTES, SEAL_OFFSET));
}

export function isSealed(path: string): boolean {
  const stored = Buffer.alloc(SEAL_BYTES);
  return withFile(
    path,
    "r",
    (fd) => readSync(fd, stored, 0, SEAL_BYTES, SEAL_OFFSET) > 0 && stored.equals(sealOf(fd)),
  );
}
