import { closeSync, constants, fstatSync, openSync, read, readFileSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { promisify } from "node:util";
import { invalidOption, TransactionError } from "../errors.js";
import type { HashName } from "../git/repository-info.js";
import { objectHash, type Oid } from "../store/objects.js";
import type { PackWriter } from "../store/pack-writer.js";

export type Content = string | Uint8Array | AsyncIterable<string | Uint8Array>;

/** Up to this size content is handled in one piece, which is many times quicker than a stream. */
const PIECE_BYTES = 1 << 20;
const readAt = promisify(read);

function notRegular(path: string): TransactionError {
  return new TransactionError("invalid_path", `${path} is not a regular file.`);
}

/** A link could bring in a file from anywhere, and opening a pipe would wait for ever. */
function openRegularFile(path: string): number {
  try {
    return openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === "ELOOP" ? notRegular(path) : error;
  }
}

/** Turns content into blobs. Content equal to `current` is only hashed, never compressed or written. */
export class Blobs {
  readonly #pack: PackWriter;
  readonly #hash: HashName;
  readonly #signal: AbortSignal | undefined;

  constructor(pack: PackWriter, hash: HashName, signal: AbortSignal | undefined) {
    this.#pack = pack;
    this.#hash = hash;
    this.#signal = signal;
  }

  fromContent(content: Content, current: Oid | undefined): Oid | Promise<Oid> {
    const bytes = typeof content === "string" ? Buffer.from(content) : content;
    if (!(bytes instanceof Uint8Array)) return this.#fromStream(bytes, current);
    if (bytes.length > PIECE_BYTES) {
      // Each piece is copied: if it changed between being hashed and compressed, the blob would be corrupt.
      return this.#fromPieces(bytes.length, (start, end) => Buffer.from(bytes.subarray(start, end)), current);
    }
    const oid = this.#pack.idOf("blob", bytes);
    return oid === current ? oid : this.#pack.add("blob", bytes, oid);
  }

  async fromFile(path: string, current: Oid | undefined): Promise<Oid> {
    const fd = openRegularFile(path);
    try {
      const stats = fstatSync(fd);
      if (!stats.isFile()) throw notRegular(path);
      if (stats.size <= PIECE_BYTES) return await this.fromContent(readFileSync(fd), current);

      const changed = (): Error =>
        new TransactionError("source_changed", `${path} changed while it was read.`);
      const piece = async (start: number, end: number): Promise<Uint8Array> => {
        const { buffer, bytesRead } = await readAt(
          fd,
          Buffer.allocUnsafe(end - start),
          0,
          end - start,
          start,
        );
        if (bytesRead < buffer.length || fstatSync(fd).mtimeMs !== stats.mtimeMs) throw changed();
        return buffer;
      };
      return await this.#fromPieces(stats.size, piece, current);
    } finally {
      closeSync(fd);
    }
  }

  /** A blob starts with its size, so a stream has to be put aside until it ends. */
  async #fromStream(stream: AsyncIterable<string | Uint8Array>, current: Oid | undefined): Promise<Oid> {
    if (!(Symbol.asyncIterator in Object(stream)))
      throw invalidOption("content", "a string, bytes or a stream");
    const path = this.#pack.temporaryPath();
    try {
      await writeFile(path, stream, { flag: "wx", mode: 0o600, signal: this.#signal });
      return await this.fromFile(path, current);
    } finally {
      await rm(path, { force: true });
    }
  }

  async #fromPieces(
    size: number,
    piece: (start: number, end: number) => Uint8Array | Promise<Uint8Array>,
    current: Oid | undefined,
  ): Promise<Oid> {
    const signal = this.#signal;
    async function* pieces(): AsyncIterable<Uint8Array> {
      for (let start = 0; start < size; start += PIECE_BYTES) {
        signal?.throwIfAborted();
        yield await piece(start, Math.min(size, start + PIECE_BYTES));
      }
    }
    if (current !== undefined) {
      const hash = objectHash(this.#hash, "blob", size);
      for await (const bytes of pieces()) hash.update(bytes);
      if (hash.digest("binary") === current) return current;
    }
    return this.#pack.addLarge(size, pieces());
  }
}
