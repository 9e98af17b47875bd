// A list of values as JSON, end to end in one buffer. It costs nothing to load, and a value is parsed only
// when it is asked for.
import type { Mirror } from "../source/mirror.js";

export interface JsonList {
  bytes: Buffer;
  ends: Uint32Array;
}

const encoder = new TextEncoder();

/** It has memory of its own. One from Node's pool would keep alive the files that were read just before it. */
export function toJson(value: unknown): Buffer {
  return Buffer.from(encoder.encode(JSON.stringify(value)).buffer);
}

export function jsonList(values: readonly Buffer[]): JsonList {
  let end = 0;
  return { bytes: Buffer.concat(values), ends: Uint32Array.from(values, ({ length }) => (end += length)) };
}

export function jsonAt({ bytes, ends }: JsonList, position: number): Buffer {
  return bytes.subarray(ends[position - 1] ?? 0, ends[position]);
}

export function parseAt({ bytes, ends }: JsonList, position: number): unknown {
  return JSON.parse(bytes.toString("utf8", position === 0 ? 0 : ends[position - 1], ends[position]));
}

const keptValues = new WeakMap<object, unknown[]>();

/** Keeps what `read` makes of each position for as long as `source` lives. */
export function kept<T>(
  source: object,
  size: number,
  read: (position: number) => T,
): (position: number) => T {
  const values = (keptValues.get(source) ?? new Array<T>(size)) as T[];
  keptValues.set(source, values);
  return (position) => (values[position] ??= read(position));
}

/** Only a followed mirror keeps the values, because keeping them slows a single use. */
export function parserOf(mirror: Mirror, list: JsonList): (position: number) => unknown {
  const parse = (position: number): unknown => parseAt(list, position);
  return mirror.memory ? kept(list, list.ends.length, parse) : parse;
}
