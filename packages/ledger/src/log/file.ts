import fs from "node:fs";
import { dirname } from "node:path";
import { hasCode, LedgerCorruptError } from "../errors.js";
import { NEWLINE } from "../format/line.js";

const COUNTING_BYTES = 1 << 20;

/** A stretch of a file that is at hand in memory. */
export interface Window {
  bytes: Buffer;
  offset: number;
}

export const NO_WINDOW: Window = { bytes: Buffer.alloc(0), offset: 0 };

/** An open file, read and written by position. */
export class LogFile {
  readonly path: string;
  readonly #fd: number;
  /** Whatever was read or written last. A request's next line usually follows soon after its previous one. */
  window = NO_WINDOW;

  constructor(path: string, fd: number) {
    this.path = path;
    this.#fd = fd;
  }

  /** Makes a new file with exactly these permissions. `path` is the name by which errors will call it. */
  static create(at: string, mode: number, path = at): LogFile {
    const file = new LogFile(path, fs.openSync(at, "wx+", mode & 0o666));
    try {
      file.setMode(mode);
      inheritOwner(at, (uid, gid) => fs.fchownSync(file.#fd, uid, gid));
    } catch (error) {
      fs.closeSync(file.#fd);
      throw error;
    }
    return file;
  }

  stat(): fs.Stats {
    return fs.fstatSync(this.#fd);
  }

  setMode(mode: number): void {
    if ((this.stat().mode & 0o777) !== (mode & 0o666)) fs.fchmodSync(this.#fd, mode & 0o666);
  }

  /** A window that has the given stretch in it, as far as the file has. */
  around(offset: number, length: number): Window {
    const { window } = this;
    if (offset >= window.offset && offset + length <= window.offset + window.bytes.length) return window;
    const bytes = Buffer.allocUnsafe(length);
    const read = fs.readSync(this.#fd, bytes, 0, length, offset);
    return { bytes: read === length ? bytes : bytes.subarray(0, read), offset };
  }

  slice(offset: number, length: number): Buffer {
    const window = this.around(offset, length);
    return window.bytes.subarray(offset - window.offset, offset - window.offset + length);
  }

  /** Fills `buffer`, or as much of it as the file has, and gives that part. */
  async read(buffer: Buffer, offset: number): Promise<Buffer> {
    let length = 0;
    while (length < buffer.length) {
      const wanted = Math.min(buffer.length - length, 1 << 30);
      const read = await promised((done) => fs.read(this.#fd, buffer, length, wanted, offset + length, done));
      if (read === 0) break;
      length += read;
    }
    return buffer.subarray(0, length);
  }

  /** A full disk gives a short write first, and an error next. */
  async write(bytes: Buffer, offset: number): Promise<void> {
    for (let length = 0; length < bytes.length;) {
      length += await promised((done) =>
        fs.write(this.#fd, bytes, length, bytes.length - length, offset + length, done),
      );
    }
  }

  /** Writes at least the first `required` bytes, and gives the count. */
  writeNow(bytes: Buffer, offset: number, required: number): number {
    let length = 0;
    while (length < required) {
      length += fs.writeSync(this.#fd, bytes, length, bytes.length - length, offset + length);
    }
    return length;
  }

  async sync(): Promise<void> {
    await promised((done) => fs.fdatasync(this.#fd, done));
  }

  syncNow(): void {
    fs.fdatasyncSync(this.#fd);
  }

  /** Syncs metadata too: a new file's mode, or a directory's entries. */
  async syncAll(): Promise<void> {
    await promised((done) => fs.fsync(this.#fd, done));
  }

  async truncate(length: number): Promise<void> {
    await promised((done) => fs.ftruncate(this.#fd, length, done));
  }

  /** Never fails: whatever mattered has been synced, or reported, before. */
  close(): Promise<void> {
    return new Promise((resolve) => fs.close(this.#fd, () => resolve()));
  }

  /** The error for the line at `offset`. */
  damage(offset: number, problem: string): LedgerCorruptError {
    let line = 1;
    for (let from = 0; from < offset; from += COUNTING_BYTES) {
      const bytes = this.slice(from, Math.min(COUNTING_BYTES, offset - from));
      for (let at = bytes.indexOf(NEWLINE); at !== -1; at = bytes.indexOf(NEWLINE, at + 1)) line++;
    }
    return new LedgerCorruptError(this.path, line, problem);
  }
}

/** What root makes must belong to its directory's owner, or the service could no longer use it. */
export function inheritOwner(path: string, chown: (uid: number, gid: number) => void): void {
  if (process.geteuid?.() !== 0) return;
  const { uid, gid } = fs.statSync(dirname(path));
  try {
    chown(uid, gid);
  } catch (error) {
    // Root is refused too in a user namespace, or on a mount that has no owners.
    if (!hasCode(error, "EPERM", "EINVAL", "ENOTSUP")) throw error;
  }
}

function promised(start: (done: (error: Error | null, count?: number) => void) => void): Promise<number> {
  return new Promise((resolve, reject) =>
    start((error, count = 0) => (error ? reject(error) : resolve(count))),
  );
}
