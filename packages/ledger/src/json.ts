import { LedgerLimitError, quote } from "./errors.js";

/** What a value is after a round trip through JSON: a `Date`, for one, is a string. */
export type Stored<T> = T extends { toJSON(): infer Json }
  ? Json
  : T extends object
    ? { [Key in keyof T]: Stored<T[Key]> }
    : T;

export interface JsonRules {
  /** What to call the value in an error. */
  subject: string;
  maxBytes: number;
  sortKeys: boolean;
}

/** Within what jq will parse. */
const MAX_DEPTH = 100;

/** A value, out of its owner's reach, and its JSON. Parsing `json` gives an equal value. */
export interface Captured {
  value: unknown;
  json: string;
}

/** Like a round trip through JSON, but refuses what that would silently turn into something else. */
export function capture(original: unknown, rules: JsonRules): Captured {
  const value = copy(unwrap(original), { rules, size: 0, key: undefined }, 0);
  const json = JSON.stringify(value);
  if (json.length * 3 > rules.maxBytes) checkSize(Buffer.byteLength(json), rules);
  return { value, json };
}

interface Walk {
  rules: JsonRules;
  /** A lower bound on the JSON so far, which ends the walk of a huge value early. */
  size: number;
  /** The key last entered, for errors. */
  key: string | undefined;
}

function copy(value: unknown, walk: Walk, depth: number): unknown {
  const { rules } = walk;
  checkSize((walk.size += typeof value === "string" ? value.length + 2 : 1), rules);
  if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
  // Adding zero turns -0 into 0, as JSON does.
  if (typeof value === "number" && Number.isFinite(value)) return value + 0;
  if (depth === MAX_DEPTH && typeof value === "object") {
    throw new LedgerLimitError(`The ${rules.subject} is circular, or nested more than ${MAX_DEPTH} deep.`);
  }
  if (Array.isArray(value)) return copyArray(value, walk, depth + 1);
  const tag = Object.prototype.toString.call(value);
  if (tag === "[object Object]") return copyObject(value as Record<string, unknown>, walk, depth + 1);
  const kind = typeof value === "number" || value === undefined ? String(value) : `a ${tag.slice(8, -1)}`;
  const where = walk.key === undefined ? "" : ` under ${quote(walk.key.slice(0, 100))}`;
  throw new TypeError(
    `The ${rules.subject} ${depth ? "has" : "is"} ${kind}${where}, which JSON cannot hold.`,
  );
}

function copyArray(items: unknown[], walk: Walk, depth: number): unknown[] {
  const { key } = walk;
  const copies = [];
  for (const item of items) {
    walk.key = key;
    copies.push(copy(unwrap(item), walk, depth));
  }
  return copies;
}

function copyObject(object: Record<string, unknown>, walk: Walk, depth: number): object {
  const keys = Object.keys(object);
  const copies: Record<string, unknown> = {};
  for (const key of walk.rules.sortKeys ? sorted(keys) : keys) {
    const member = unwrap(object[key]);
    if (member === undefined) continue;
    walk.key = key;
    walk.size += key.length;
    const value = copy(member, walk, depth);
    if (key !== "__proto__") copies[key] = value;
    else Object.defineProperty(copies, key, { value, enumerable: true, writable: true, configurable: true });
  }
  return copies;
}

/** `sort` has a fixed cost that dwarfs the work on the few keys of a usual object. */
function sorted(keys: string[]): string[] {
  if (keys.length > 8) return keys.sort();
  for (let next = 1; next < keys.length; next++) {
    const key = keys[next] as string;
    let at = next;
    for (; at > 0 && (keys[at - 1] as string) > key; at--) keys[at] = keys[at - 1] as string;
    keys[at] = key;
  }
  return keys;
}

function unwrap(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const { toJSON } = value as { toJSON?: unknown };
  return typeof toJSON === "function" ? toJSON.call(value) : value;
}

function checkSize(size: number, { subject, maxBytes }: JsonRules): void {
  if (size <= maxBytes) return;
  throw new LedgerLimitError(`The ${subject} is over the limit of ${maxBytes} bytes of JSON.`, {
    hint: "Keep the data elsewhere, and pass a reference to it.",
  });
}
