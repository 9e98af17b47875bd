import { STATES } from "../record.js";
import { FINISHED } from "../states.js";

const IS_FINISHED = STATES.map((state) => FINISHED.includes(state));
/** The state of a slot whose request was forgotten, or whose id expired and was then used again. */
const RETIRED = 255;

/**
 * Where each request's latest line is, in the order in which requests first appeared, with a hash table
 * over them. Typed arrays keep this near 40 bytes a request, and out of the garbage collector's way.
 */
export class Slots {
  count = 0;
  #offsets = new Float64Array(64);
  #times = new Float64Array(64);
  #lengths = new Uint32Array(64);
  #states = new Uint8Array(64);
  /** Open addressing, at most half full. A bucket is a pair: a hash, and its slot plus one. */
  #buckets = new Int32Array(4 * 64);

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
    return IS_FINISHED[this.state(slot)] === true;
  }

  isLive(slot: number, cutoff: number): boolean {
    return this.state(slot) !== RETIRED && !(this.isFinished(slot) && (this.#times[slot] ?? 0) <= cutoff);
  }

  /** The slot with this hash that `confirm` accepts, or -1. */
  find(hash: number, confirm: (slot: number) => boolean): number {
    const buckets = this.#buckets;
    const mask = buckets.length - 2;
    for (let at = hash & mask; ; at = (at + 2) & mask) {
      const slot = (buckets[at + 1] ?? 0) - 1;
      if (slot === -1) return -1;
      if (buckets[at] === hash && this.state(slot) !== RETIRED && confirm(slot)) return slot;
    }
  }

  add(hash: number): number {
    if (this.count === this.#offsets.length) this.#grow();
    this.#link(hash, ++this.count);
    return this.count - 1;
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

  #link(hash: number, entry: number): void {
    const buckets = this.#buckets;
    const mask = buckets.length - 2;
    let at = hash & mask;
    while (buckets[at + 1] !== 0) at = (at + 2) & mask;
    buckets[at] = hash;
    buckets[at + 1] = entry;
  }

  #grow(): void {
    const capacity = 2 * this.count;
    this.#offsets = filled(new Float64Array(capacity), this.#offsets);
    this.#times = filled(new Float64Array(capacity), this.#times);
    this.#lengths = filled(new Uint32Array(capacity), this.#lengths);
    this.#states = filled(new Uint8Array(capacity), this.#states);
    const old = this.#buckets;
    this.#buckets = new Int32Array(4 * capacity);
    for (let at = 0; at < old.length; at += 2) {
      if (old[at + 1]) this.#link(old[at] ?? 0, old[at + 1] ?? 0);
    }
  }
}

function filled<T extends { set(values: ArrayLike<number>): void }>(target: T, values: ArrayLike<number>): T {
  target.set(values);
  return target;
}
