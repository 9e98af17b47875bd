import { createHash } from "node:crypto";
import { closeSync, fsync, ftruncateSync, openSync, readSync, renameSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";
import { crc32, createDeflate, deflateSync, inflateSync } from "node:zlib";
import type { HashName } from "../git/repository-info.js";
import { flushPath } from "./durability.js";
import { fileModeIn, setMode } from "./modes.js";
import { objectHash, type ObjectType, type Oid } from "./objects.js";
import { encodePackIndex, type PackContents } from "./pack-index.js";
import { temporarySuffix } from "./temporary.js";

const TYPE_CODE: Record<ObjectType, number> = { commit: 1, tree: 2, blob: 3 };
const PACK_HEADER_BYTES = 12;
const BLOCK_BYTES = 1 << 18;
const flush = promisify(fsync);

function entryHeader(type: ObjectType, size: number): Buffer {
  const bytes = [(TYPE_CODE[type] << 4) | (size % 16)];
  for (let rest = Math.floor(size / 16); rest > 0; rest = Math.floor(rest / 128)) bytes.push(rest % 128);
  return Buffer.from(bytes.map((byte, index) => (index < bytes.length - 1 ? byte | 0x80 : byte)));
}

function compress(type: ObjectType, content: Uint8Array): Buffer {
  // Setting zlib up costs more than a small file does, unless its tables are sized to fit.
  const windowBits = Math.min(15, Math.max(9, Math.ceil(Math.log2(content.length + 262))));
  const chunkSize = Math.min(content.length + 128, BLOCK_BYTES);
  // A tree is mostly hashes, which do not shrink.
  return deflateSync(content, {
    level: type === "tree" ? 0 : 1,
    windowBits,
    memLevel: windowBits - 7,
    chunkSize,
  });
}

function writeFully(fd: number, bytes: Uint8Array, position: number): void {
  for (let done = 0; done < bytes.length;)
    done += writeSync(fd, bytes, done, bytes.length - done, position + done);
}

/**
 * Collects a transaction's objects in one pack, which git does not see until `publish`.
 *
 * Git's own plumbing was measured in its place: `fast-import` for blobs, `mktree --batch` for trees and
 * `hash-object` for commits, all kept running, and flushed like ours. With git 2.39 on two busy cores:
 *
 *                                                      this writer      plumbing       (CPU time)
 *   100 commits (five processes for each: 3.0 s)      1.3 s (0.5)      2.3 s (0.7)
 *   first publish of a mirror of 30,000 files         3.7 s (3.1)      6.1 s (5.1)
 *   publish of 10 changed items in it                 290 ms (190)     360 ms (260)
 *
 * It also needed about as much code, to keep a failed transaction's objects out of the repository and to flush
 * the trees, which `mktree` does not. With `hash-object` for blobs, the first commit took four times our CPU.
 * With `fast-import` for trees, time is quadratic: 14 s against our 3.7 s for 40,000 directories in one.
 */
export class PackWriter {
  readonly #dir: string;
  readonly #hash: HashName;
  readonly #contents: PackContents = { numbers: new Map(), offsets: [], checksums: [] };
  readonly #temporaryFiles: { path: string; fd: number }[] = [];
  #pack: { path: string; fd: number } | undefined;
  /** Where the last whole object ends. A failed write does not move it, so the next one overwrites the debris. */
  #end = PACK_HEADER_BYTES;
  /** The last objects before `#end`, which wait to be written in one call. */
  #buffered = { entries: [] as Buffer[], bytes: 0 };

  constructor(packDir: string, hash: HashName) {
    this.#dir = packDir;
    this.#hash = hash;
  }

  idOf(type: ObjectType, content: Uint8Array): Oid {
    return objectHash(this.#hash, type, content.length).update(content).digest("binary");
  }

  add(type: ObjectType, content: Uint8Array, oid: Oid = this.idOf(type, content)): Oid {
    if (this.#contents.numbers.has(oid)) return oid;
    const entry = Buffer.concat([entryHeader(type, content.length), compress(type, content)]);
    if (this.#buffered.bytes + entry.length > BLOCK_BYTES) this.#writeBuffered();
    this.#buffered.entries.push(entry);
    this.#buffered.bytes += entry.length;
    this.#record(oid, entry.length, crc32(entry));
    return oid;
  }

  /** Adds a blob without holding it in memory. `chunks` must give exactly `size` bytes, or throw. */
  async addLarge(size: number, chunks: AsyncIterable<Uint8Array>): Promise<Oid> {
    this.#writeBuffered();
    const hash = objectHash(this.#hash, "blob", size);
    let length = 0;
    let checksum = 0;
    const append = (bytes: Buffer): void => {
      writeFully(this.#file().fd, bytes, this.#end + length);
      length += bytes.length;
      checksum = crc32(bytes, checksum);
    };
    append(entryHeader("blob", size));
    await pipeline(
      async function* () {
        for await (const chunk of chunks) {
          hash.update(chunk);
          yield chunk;
        }
      },
      createDeflate({ level: 1, chunkSize: BLOCK_BYTES }),
      async (compressed: AsyncIterable<Buffer>) => {
        for await (const bytes of compressed) append(bytes);
      },
    );
    const oid = hash.digest("binary");
    if (!this.#contents.numbers.has(oid)) this.#record(oid, length, checksum);
    return oid;
  }

  read(oid: Oid): Buffer | undefined {
    const number = this.#contents.numbers.get(oid);
    if (number === undefined) return undefined;
    this.#writeBuffered();
    const [start = 0, end = this.#end] = this.#contents.offsets.slice(number, number + 2);
    const entry = Buffer.alloc(end - start);
    readSync(this.#file().fd, entry, 0, entry.length, start);
    return inflateSync(entry.subarray(entry.findIndex((byte) => byte < 0x80) + 1));
  }

  /** A name for a temporary file, which a later run removes if this one is killed. */
  temporaryPath(): string {
    return join(this.#dir, `tmp_pack_${temporarySuffix()}`);
  }

  /** Makes the objects visible and durable. Only then may a ref point at them. `inspect` may refuse the pack. */
  async publish(inspect?: (packPath: string) => Promise<void>): Promise<void> {
    this.#writeBuffered();
    const pack = this.#file();
    const packHash = await this.#writeHeaderAndChecksum(pack.fd);
    const index = this.#create();
    writeFully(index.fd, encodePackIndex(this.#contents, packHash, this.#hash), 0);
    for (const result of await Promise.allSettled([flush(pack.fd), flush(index.fd)])) {
      if (result.status === "rejected") throw result.reason;
    }
    await inspect?.(pack.path);
    // The index goes last, since git-gc deletes an index that it finds without its pack.
    const name = join(this.#dir, `pack-${packHash.toString("hex")}`);
    renameSync(pack.path, `${name}.pack`);
    renameSync(index.path, `${name}.idx`);
    await flushPath(this.#dir);
  }

  /** Closes the files, and removes those that were not published. */
  dispose(): void {
    for (const { path, fd } of this.#temporaryFiles.splice(0)) {
      closeSync(fd);
      rmSync(path, { force: true });
    }
  }

  async #writeHeaderAndChecksum(fd: number): Promise<Buffer> {
    const header = Buffer.from("PACK\0\0\0\x02\0\0\0\0", "latin1");
    header.writeUInt32BE(this.#contents.offsets.length, 8);
    writeFully(fd, header, 0);
    // The checksum covers the count, which is known only now.
    const hash = createHash(this.#hash);
    const block = Buffer.allocUnsafe(Math.min(BLOCK_BYTES, this.#end));
    for (let position = 0; position < this.#end; position += block.length) {
      if (position > 0) await setImmediate();
      hash.update(
        block.subarray(0, readSync(fd, block, 0, Math.min(block.length, this.#end - position), position)),
      );
    }
    const packHash = hash.digest();
    writeFully(fd, packHash, this.#end);
    ftruncateSync(fd, this.#end + packHash.length);
    return packHash;
  }

  #writeBuffered(): void {
    writeFully(this.#file().fd, Buffer.concat(this.#buffered.entries), this.#end - this.#buffered.bytes);
    this.#buffered = { entries: [], bytes: 0 };
  }

  #record(oid: Oid, length: number, checksum: number): void {
    const { numbers, offsets, checksums } = this.#contents;
    numbers.set(oid, offsets.length);
    offsets.push(this.#end);
    checksums.push(checksum);
    this.#end += length;
  }

  #file(): { path: string; fd: number } {
    return (this.#pack ??= this.#create());
  }

  #create(): { path: string; fd: number } {
    const path = this.temporaryPath();
    const file = { path, fd: openSync(path, "wx+", 0o600) };
    this.#temporaryFiles.push(file);
    setMode(path, fileModeIn(this.#dir));
    return file;
  }
}
