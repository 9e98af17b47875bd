import { wordAt } from "../format/line.js";
import { ID, parseRecord, RecordHead } from "../format/record-line.js";
import { refuseUnknownOptions } from "../options.js";
import {
  checkState,
  MAX_ID_BYTES,
  printId,
  STATES,
  type LedgerRecord,
  type RequestState,
} from "../record.js";
import type { LogFile } from "./file.js";
import { Slots } from "./slots.js";

export interface ListFilter {
  state?: RequestState | undefined;
}

/** Differs between processes, so that no fixed set of ids collides everywhere. */
const SEED = Math.floor(Math.random() * 2 ** 32) | 0;
/** JSON spends at most six bytes on one. */
const idText = Buffer.alloc(6 * MAX_ID_BYTES + 2);

/** The latest record of each request in one file. Ids and results stay in the file until asked for. */
export class RecordIndex {
  readonly file: LogFile;
  readonly slots = new Slots();
  readonly #head = new RecordHead();
  #sought: Buffer = idText;
  #soughtStart = 0;
  #soughtLength = 0;

  constructor(file: LogFile) {
    this.file = file;
  }

  /** Indexes an intact line that is at `offset` in the file. False if it is no record. */
  add(bytes: Buffer, start: number, end: number, offset: number): boolean {
    const { slots } = this;
    const head = this.#head;
    if (!head.read(bytes, start, end)) return false;
    const hash = this.#seek(bytes, start + ID, head.idLength);
    let slot = slots.find(hash, this.#isSought);
    // A line after a finished one means that the id expired and was used again, for a new request.
    if (slot !== -1 && (slots.isFinished(slot) || head.forgotten)) {
      slots.retire(slot);
      slot = -1;
    }
    if (head.forgotten) return true;
    slots.set(slot === -1 ? slots.add(hash) : slot, offset, end - start, head.state, head.updatedAt);
    return true;
  }

  /** Indexes the lines of a batch that has been written at `offset`. */
  addBatch(bytes: Buffer, ends: readonly number[], offset: number): void {
    let start = 0;
    for (const end of ends) {
      this.add(bytes, start, end, offset + start);
      start = end + 1;
    }
    this.file.window = { bytes, offset };
  }

  get(id: string, cutoff: number): LedgerRecord | undefined {
    const hash = this.#seek(idText, 1, idText.write(printId(id)) - 1);
    const slot = this.slots.find(hash, this.#isSought);
    if (slot !== -1) return this.slots.isLive(slot, cutoff) ? this.record(slot) : undefined;
    // A line whose id was damaged since opening must not pass for a request that was never made.
    this.slots.find(hash, (other) => this.record(other).id === id);
    return undefined;
  }

  list(filter: ListFilter, cutoff: number): LedgerRecord[] {
    refuseUnknownOptions(filter, ["state"]);
    return Array.from(this.live(cutoff, filter.state), (slot) => this.record(slot));
  }

  *live(cutoff: number, state?: RequestState): Generator<number, void> {
    checkState(state);
    const wanted = state === undefined ? undefined : STATES.indexOf(state);
    for (let slot = 0; slot < this.slots.count; slot++) {
      if ((wanted === undefined || this.slots.state(slot) === wanted) && this.slots.isLive(slot, cutoff)) {
        yield slot;
      }
    }
  }

  liveBytes(cutoff: number): number {
    const { slots } = this;
    let total = 0;
    for (let slot = 0; slot < slots.count; slot++)
      if (slots.isLive(slot, cutoff)) total += slots.length(slot) + 1;
    return total;
  }

  line(slot: number): Buffer {
    return this.file.slice(this.slots.offset(slot), this.slots.length(slot));
  }

  record(slot: number): LedgerRecord {
    const line = this.line(slot);
    const record = parseRecord(line, 0, line.length);
    if (!record) throw this.file.damage(this.slots.offset(slot), "the record cannot be read");
    return record;
  }

  /** Sets the id that `#isSought` looks for, as JSON text, and gives its hash. */
  #seek(bytes: Buffer, start: number, length: number): number {
    this.#sought = bytes;
    this.#soughtStart = start;
    this.#soughtLength = length;
    let hash = SEED;
    let at = start;
    for (; at + 4 <= start + length; at += 4) {
      hash = Math.imul(hash ^ wordAt(bytes, at), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    for (; at < start + length; at++) hash = Math.imul(hash ^ (bytes[at] ?? 0), 0x01000193);
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    return hash ^ (hash >>> 13);
  }

  readonly #isSought = (slot: number): boolean => {
    if (ID + this.#soughtLength > this.slots.length(slot)) return false;
    const offset = this.slots.offset(slot) + ID;
    const sought = this.#sought;
    const start = this.#soughtStart;
    const window = this.file.around(offset, this.#soughtLength);
    const { bytes } = window;
    const at = offset - window.offset;
    for (let i = this.#soughtLength - 1; i >= 0; i--) if (bytes[at + i] !== sought[start + i]) return false;
    return true;
  };
}
