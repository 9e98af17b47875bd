import { setImmediate } from "node:timers/promises";
import type { Lock } from "@x/dirlock";
import { LedgerStateError, LedgerWriteError } from "../errors.js";
import { Batch } from "../format/batch.js";
import type { Settings } from "../options.js";
import type { LedgerRecord } from "../record.js";
import type { Storage } from "../requests.js";
import { Appender } from "./appender.js";
import { liveLines, rewriteLog, type OpenLog } from "./rewrite.js";
import type { ListFilter, RecordIndex } from "./record-index.js";

const MIN_COMPACTION_BYTES = 64 << 10;

/** Whether most of the file is superseded or expired. */
export function needsCompaction({ index, end }: OpenLog, settings: Settings): boolean {
  return end > MIN_COMPACTION_BYTES && end > 2 * index.liveBytes(settings.cutoff());
}

/** Runs batches, compactions and the close one at a time. After any of them fails, nothing more is written. */
export class LogWriter implements Storage {
  readonly #lock: Lock;
  readonly #settings: Settings;
  #log: Appender;
  /** Settles when all that is queued has. Never rejects. */
  #queue: Promise<void> = Promise.resolve();
  /** The batch that still takes records. */
  #gathering: { batch: Batch; stored: Promise<void> } | undefined;
  #lastBatchBytes = 0;
  /** The size at which the file is next checked for compaction. */
  #compactionCheckAt = 0;
  #failure: { cause: unknown } | undefined;
  #closing: Promise<void> | undefined;
  #closed = false;
  #accepting = true;

  constructor(log: OpenLog, lock: Lock, settings: Settings) {
    this.#lock = lock;
    this.#settings = settings;
    this.#log = new Appender(log, lock, settings.fsync);
    this.#postponeCompactionCheck();
  }

  get(id: string): LedgerRecord | undefined {
    return this.#index().get(id, this.#settings.cutoff());
  }

  list(filter: ListFilter): LedgerRecord[] {
    return this.#index().list(filter, this.#settings.cutoff());
  }

  assertWritable(): void {
    if (this.#failure) throw new LedgerWriteError(this.#settings.dir, this.#failure.cause);
    if (this.#closing) throw new LedgerWriteError(this.#settings.dir, new Error("It has been closed."));
  }

  assertAccepting(): void {
    this.assertWritable();
    if (!this.#accepting)
      throw new LedgerWriteError(this.#settings.dir, new Error("It has been closed to new requests."));
  }

  stopAccepting(): void {
    this.#accepting = false;
  }

  put(body: string): Promise<void> {
    if (!this.#gathering || this.#gathering.batch.full) {
      const batch = new Batch(this.#lastBatchBytes);
      this.#gathering = { batch, stored: this.#enqueue(() => this.#flush(batch)) };
    }
    this.#gathering.batch.add(body);
    return this.#gathering.stored;
  }

  async compact(): Promise<void> {
    this.assertWritable();
    await this.#enqueue(() => this.#rewrite());
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    // The closing line only saves the next writer a copy of the log, so a failure to write it loses nothing.
    await this.#enqueue(() => this.#log.markClosed()).catch(() => undefined);
    this.#closed = true;
    await this.#log.index.file.close();
    await this.#lock.release();
  }

  #enqueue(job: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(async () => {
      try {
        // A failed sync may have dropped its pages, and a second one would then succeed without them.
        if (this.#failure) throw this.#failure.cause;
        await job();
      } catch (cause) {
        this.#failure ??= { cause };
        throw new LedgerWriteError(this.#settings.dir, cause);
      }
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }

  async #flush(batch: Batch): Promise<void> {
    // All that arrives in this turn of the event loop shares one sync.
    await setImmediate();
    if (this.#gathering?.batch === batch) this.#gathering = undefined;
    this.#lastBatchBytes = batch.length;
    await this.#log.append(batch);
    if (this.#log.end < this.#compactionCheckAt || this.#closing) return;
    this.#postponeCompactionCheck();
    // Its failure is reported by the next write.
    this.#enqueue(() => this.#compactIfNeeded()).catch(() => undefined);
  }

  async #compactIfNeeded(): Promise<void> {
    if (needsCompaction(this.#log, this.#settings)) await this.#rewrite();
  }

  async #rewrite(): Promise<void> {
    const old = this.#log.index;
    const log = await rewriteLog(liveLines(old, this.#settings), this.#lock, this.#settings);
    this.#log = new Appender(log, this.#lock, this.#settings.fsync);
    this.#postponeCompactionCheck();
    await old.file.close();
  }

  /** The check visits every record, so the next one waits until the file has grown in proportion. */
  #postponeCompactionCheck(): void {
    this.#compactionCheckAt = Math.max(1.25 * this.#log.end, MIN_COMPACTION_BYTES);
  }

  #index(): RecordIndex {
    if (this.#closed) throw new LedgerStateError(`The ledger in ${this.#settings.dir} has been closed.`);
    return this.#log.index;
  }
}
