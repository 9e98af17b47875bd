// A list of values as JSON, end to end in one buffer. It costs nothing to load, and a value is parsed only
// when it is asked for.
import type { Mirror } from "../source/mirror.js";

export interface JsonList {
  bytes: Buffer;
  ends: Uint32Array;
}

export function toJson(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}

export function jsonList(values: readonly Buffer[]): JsonList {
  let end = 0;
  return { bytes: Buffer.concat(values), ends: Uint32Array.from(values, ({ length }) => (end += length)) };
}

export function jsonAt({ bytes, ends }: JsonList, position: number): Buffer {
  return bytes.subarray(ends[position - 1] ?? 0, ends[position]);
}

const kept = new WeakMap<object, unknown[]>();

/** Only a followed mirror keeps what `read` made of `source`, because keeping it slows a single use. */
export function keptIfFollowed<T>(
  mirror: Mirror,
  source: object,
  size: number,
  read: (position: number) => T,
): (position: number) => T {
  if (!mirror.memory) return read;
  const values = (kept.get(source) ?? new Array<T>(size)) as T[];
  kept.set(source, values);
  return (position) => (values[position] ??= read(position));
}

export function parserOf(mirror: Mirror, list: JsonList): (position: number) => unknown {
  const { bytes, ends } = list;
  return keptIfFollowed(mirror, list, ends.length, (position): unknown =>
    JSON.parse(bytes.toString("utf8", position === 0 ? 0 : ends[position - 1], ends[position])),
  );
}
