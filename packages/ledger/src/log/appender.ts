import type { Lock } from "@x/dirlock";
import { Batch } from "../format/batch.js";
import { NEWLINE } from "../format/line.js";
import { MAX_PADDING_BYTES } from "../format/tail.js";
import type { OpenLog } from "./rewrite.js";
import type { RecordIndex } from "./record-index.js";

const MIN_PADDING_BYTES = 4096;
/** A batch this large gains less from padding than writing the padding costs. */
const UNPADDED_BYTES = 32 << 10;
/** Syncs under this are done on the main thread, where they save two thread switches. */
const QUICK_MS = 1;
const QUICK_SYNCS_AT_START = 8;
const MAX_QUICK_SYNCS_NEEDED = 64;

/** Appends batches to one file, one at a time. */
export class Appender implements OpenLog {
  readonly index: RecordIndex;
  end: number;
  readonly #lock: Lock;
  readonly #fsync: boolean;
  readonly #start: number;
  /** The size of the file, padding included. */
  #size: number;
  /** How many quick syncs the disk must still show before the main thread waits for one. */
  #quickSyncsNeeded = QUICK_SYNCS_AT_START;

  constructor({ index, end }: OpenLog, lock: Lock, fsync: boolean) {
    this.index = index;
    this.end = this.#start = this.#size = end;
    this.#lock = lock;
    this.#fsync = fsync;
  }

  /** Resolves once the batch is durable and certain to be read by any successor. */
  async append(batch: Batch): Promise<void> {
    const { file } = this.index;
    const bytes = batch.commit(this.end);
    const padded = this.#pad(bytes);
    const began = performance.now();
    this.#size = Math.max(this.#size, this.end + file.writeNow(padded, this.end, bytes.length));
    if (this.#fsync && this.#quickSyncsNeeded === 0) file.syncNow();
    else if (this.#fsync) await file.sync();
    this.#noteSyncTime(performance.now() - began);
    // Holding the lock after the write proves that the write came before any successor's reading.
    this.#lock.assertHeld();
    this.index.addBatch(bytes, batch.ends, this.end);
    this.end += bytes.length;
  }

  /** Tells the next holder of the lock that it may go on in this file. */
  async markClosed(): Promise<void> {
    const { file } = this.index;
    this.#lock.assertHeld();
    // The padding is cut first, because a successor may use the file as soon as it sees the closing line.
    if (this.#size > this.end) await file.truncate(this.end);
    await file.write(new Batch().commit(this.end, this.#lock.token), this.end);
    if (this.#fsync) await file.sync();
  }

  /** Only a slow sync on the main thread counts against the disk. Elsewhere the processor may be the cause. */
  #noteSyncTime(waitedMs: number): void {
    if (waitedMs < QUICK_MS) this.#quickSyncsNeeded = Math.max(this.#quickSyncsNeeded - 1, 0);
    else if (this.#quickSyncsNeeded === 0)
      this.#quickSyncsNeeded = Math.min(Math.floor(waitedMs / QUICK_MS), MAX_QUICK_SYNCS_NEEDED);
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
