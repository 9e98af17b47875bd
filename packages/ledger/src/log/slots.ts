import { STATES } from "../record.js";

const SUCCEEDED = STATES.indexOf("SUCCEEDED");
const FAILED = STATES.indexOf("FAILED");
/** The state of a slot whose id expired and was then used again. */
const RETIRED = 255;

/**
 * Where each request's latest line is, in the order in which requests first appeared, with a hash table
 * over them. Typed arrays keep this near 35 bytes a request, and out of the garbage collector's way.
 */
export class Slots {
  count = 0;
  #offsets = new Float64Array(64);
  #times = new Float64Array(64);
  #lengths = new Uint32Array(64);
  #hashes = new Int32Array(64);
  #states = new Uint8Array(64);
  /** Open addressing, at most half full. An entry is a slot plus one. */
  #buckets = new Uint32Array(128);

  offset(slot: number): number {
    return this.#offsets[slot] ?? 0;
  }

  /** Without the newline. */
  length(slot: number): number {
    return this.#lengths[slot] ?? 0;
  }

  state(slot: number): number {
    return this.#states[slot] ?? RETIRED;
  }

  isFinished(slot: number): boolean {
    return this.state(slot) === SUCCEEDED || this.state(slot) === FAILED;
  }

  isLive(slot: number, cutoff: number): boolean {
    return this.state(slot) !== RETIRED && !(this.isFinished(slot) && (this.#times[slot] ?? 0) <= cutoff);
  }

  /** The slot with this hash that `confirm` accepts, or -1. */
  find(hash: number, confirm: (slot: number) => boolean): number {
    const mask = this.#buckets.length - 1;
    for (let bucket = hash & mask; ; bucket = (bucket + 1) & mask) {
      const slot = (this.#buckets[bucket] ?? 0) - 1;
      if (slot === -1) return -1;
      if (this.#hashes[slot] === hash && this.state(slot) !== RETIRED && confirm(slot)) return slot;
    }
  }

  add(hash: number): number {
    if (this.count === this.#offsets.length) this.#grow();
    this.#hashes[this.count] = hash;
    this.#link(this.count);
    return this.count++;
  }

  set(slot: number, offset: number, length: number, state: number, updatedAt: number): void {
    this.#offsets[slot] = offset;
    this.#lengths[slot] = length;
    this.#states[slot] = state;
    this.#times[slot] = updatedAt;
  }

  retire(slot: number): void {
    this.#states[slot] = RETIRED;
  }

  #link(slot: number): void {
    const mask = this.#buckets.length - 1;
    let bucket = (this.#hashes[slot] ?? 0) & mask;
    while (this.#buckets[bucket] !== 0) bucket = (bucket + 1) & mask;
    this.#buckets[bucket] = slot + 1;
  }

  #grow(): void {
    const capacity = 2 * this.count;
    this.#offsets = filled(new Float64Array(capacity), this.#offsets);
    this.#times = filled(new Float64Array(capacity), this.#times);
    this.#lengths = filled(new Uint32Array(capacity), this.#lengths);
    this.#hashes = filled(new Int32Array(capacity), this.#hashes);
    this.#states = filled(new Uint8Array(capacity), this.#states);
    this.#buckets = new Uint32Array(2 * capacity);
    for (let slot = 0; slot < this.count; slot++) this.#link(slot);
  }
}

function filled<T extends { set(values: ArrayLike<number>): void }>(target: T, values: ArrayLike<number>): T {
  target.set(values);
  return target;
}
