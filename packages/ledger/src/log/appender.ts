import type { Lock } from "@x/dirlock";
import { Batch } from "../format/batch.js";
import { NEWLINE } from "../format/line.js";
import { MAX_PADDING_BYTES } from "../format/tail.js";
import type { OpenLog } from "./rewrite.js";
import type { Table } from "./table.js";

const MIN_PADDING_BYTES = 4096;
/** A batch this large gains less from padding than writing the padding costs. */
const UNPADDED_BYTES = 32 << 10;
/** Syncs under this are done on the main thread, where they save two thread switches. */
const QUICK_MS = 1;
const FIRST_DOUBT = 8;
const MAX_DOUBT = 64;

/** Appends batches to one file, one at a time. */
export class Appender implements OpenLog {
  readonly table: Table;
  end: number;
  readonly #lock: Lock;
  readonly #fsync: boolean;
  readonly #start: number;
  /** With the padding. */
  #size: number;
  /** How many quick syncs the disk must still show before the main thread waits for one. */
  #doubt = FIRST_DOUBT;

  constructor({ table, end }: OpenLog, lock: Lock, fsync: boolean) {
    this.table = table;
    this.end = this.#start = this.#size = end;
    this.#lock = lock;
    this.#fsync = fsync;
  }

  /** Resolves once the batch is durable and certain to be read by any successor. */
  async append(batch: Batch): Promise<void> {
    const { file } = this.table;
    const bytes = batch.commit(this.end);
    const padded = this.#pad(bytes);
    const began = performance.now();
    this.#size = Math.max(this.#size, this.end + file.writeNow(padded, this.end, bytes.length));
    if (this.#fsync && this.#doubt === 0) file.syncNow();
    else if (this.#fsync) await file.sync();
    this.#judge(performance.now() - began);
    // Holding the lock after the write proves that the write came before any successor's reading.
    this.#lock.assertHeld();
    this.table.noteBatch(bytes, batch.ends, this.end);
    this.end += bytes.length;
  }

  /** Tells the next holder of the lock that it may go on in this file. */
  async signOff(): Promise<void> {
    const { file } = this.table;
    this.#lock.assertHeld();
    // Trim first: once the closing line can be read, the file is no longer ours to change.
    if (this.#size > this.end) await file.truncate(this.end);
    await file.write(new Batch().commit(this.end, this.#lock.token), this.end);
    if (this.#fsync) await file.sync();
  }

  /** Off the main thread, a long wait may only mean a busy processor, so it adds no doubt. */
  #judge(waitedMs: number): void {
    if (waitedMs < QUICK_MS) this.#doubt = Math.max(this.#doubt - 1, 0);
    else if (this.#doubt === 0) this.#doubt = Math.min(Math.floor(waitedMs / QUICK_MS), MAX_DOUBT);
  }

  /** A sync is much quicker when the file need not grow, so grow it ahead, by as much as was written. */
  #pad(bytes: Buffer): Buffer {
    if (this.end + bytes.length <= this.#size || bytes.length >= UNPADDED_BYTES) return bytes;
    const padding = Math.min(Math.max(this.end - this.#start, MIN_PADDING_BYTES), MAX_PADDING_BYTES);
    const padded = Buffer.alloc(bytes.length + padding, NEWLINE);
    padded.set(bytes);
    return padded;
  }
}
