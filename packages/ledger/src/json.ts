import { types } from "node:util";
import { LedgerLimitError, quote } from "./errors.js";

/** What a value is after a round trip through JSON: a `Date`, for one, is a string. */
export type AsJson<T> = T extends { toJSON(): infer Json }
  ? Json
  : T extends object
    ? { [Key in keyof T]: AsJson<T[Key]> }
    : T;

export interface JsonRules {
  /** What to call the value in an error. */
  name: string;
  maxBytes: number;
  sortKeys: boolean;
}

/** Deeper JSON is more than some tools, such as jq, will parse. */
const MAX_DEPTH = 100;

/** A private copy of a value, and its JSON. The JSON of `undefined` is the empty string. */
export interface Captured {
  value: unknown;
  json: string;
}

/** Like a round trip through JSON, but refuses what that would silently turn into something else. */
export function capture(original: unknown, rules: JsonRules): Captured {
  if (original === undefined) return { value: undefined, json: "" };
  const value = copy(applyToJson(original), { rules, size: 0, path: [] }, 0);
  const json = JSON.stringify(value);
  if (json.length * 3 > rules.maxBytes) checkSize(Buffer.byteLength(json), rules);
  return { value, json };
}

interface Walk {
  rules: JsonRules;
  /** A lower bound on the JSON so far, which ends the walk of a huge value early. */
  size: number;
  /** The key at each depth on the way to the present value, for errors. */
  path: (string | number)[];
}

function copy(value: unknown, walk: Walk, depth: number): unknown {
  const { rules } = walk;
  checkSize((walk.size += typeof value === "string" ? value.length + 2 : 1), rules);
  if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
  // Adding zero turns -0 into 0, as JSON does.
  if (typeof value === "number" && Number.isFinite(value)) return value + 0;
  if (typeof value !== "object" || !isPlain(value)) throw refusal(describe(value), walk, depth);
  if (depth === MAX_DEPTH) {
    throw new LedgerLimitError(
      `The ${rules.name} is circular, or nested more than ${MAX_DEPTH} deep, at ${pathOf(walk, 8)}…`,
    );
  }
  for (const symbol of Object.getOwnPropertySymbols(value)) {
    if (Object.prototype.propertyIsEnumerable.call(value, symbol))
      throw refusal("a symbol as a key", walk, depth);
  }
  return Array.isArray(value)
    ? copyArray(value, walk, depth)
    : copyObject(value as Record<string, unknown>, walk, depth);
}

/** An instance of a class is not plain: it would come back without its methods and private fields. */
function isPlain(value: object): boolean {
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === Object.prototype || prototype === null) return true;
  // Another realm, such as a test runner's, has an `Array.prototype` and an `Object.prototype` of its own.
  if (Array.isArray(value)) return Array.isArray(prototype);
  return Object.getPrototypeOf(prototype) === null && Object.keys(prototype).length === 0;
}

function copyArray(items: unknown[], walk: Walk, depth: number): unknown[] {
  const copies = [];
  for (const item of items) {
    walk.path[depth] = copies.length;
    copies.push(copy(applyToJson(item), walk, depth + 1));
  }
  const named = Object.keys(items)[items.length];
  if (named === undefined) return copies;
  walk.path[depth] = named;
  throw refusal("a named property of an array", walk, depth + 1);
}

function copyObject(object: Record<string, unknown>, walk: Walk, depth: number): object {
  const keys = Object.keys(object);
  const copies: Record<string, unknown> = {};
  for (const key of walk.rules.sortKeys ? sorted(keys) : keys) {
    const member = applyToJson(object[key]);
    if (member === undefined) continue;
    walk.path[depth] = key;
    walk.size += key.length;
    const value = copy(member, walk, depth + 1);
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

function applyToJson(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const { toJSON } = value as { toJSON?: unknown };
  // A Buffer would become a list of numbers, and an invalid Date null. Left as they are, both are refused.
  if (typeof toJSON !== "function" || ArrayBuffer.isView(value) || isInvalidDate(value)) return value;
  return toJSON.call(value);
}

function isInvalidDate(value: unknown): boolean {
  return types.isDate(value) && Number.isNaN(value.getTime());
}

function describe(value: unknown): string {
  if (typeof value === "number" || value === undefined) return String(value);
  if (isInvalidDate(value)) return "an invalid Date";
  const name = (value as { constructor?: { name?: string } }).constructor?.name;
  return name && name !== "Object"
    ? `${/^[AEIO]/.test(name) ? "an" : "a"} ${name}`
    : "an object that inherits from another";
}

function pathOf({ rules, path }: Walk, depth: number): string {
  const step = (key: string | number): string => {
    if (typeof key === "number") return `[${key}]`;
    return /^[a-z_$][\w$]{0,99}$/i.test(key) ? `.${key}` : `[${quote(key.slice(0, 100))}]`;
  };
  return rules.name + path.slice(0, depth).map(step).join("");
}

function refusal(kind: string, walk: Walk, depth: number): TypeError {
  const where = depth === 0 ? "" : ` at ${pathOf(walk, depth)}`;
  const error = new TypeError(
    `The ${walk.rules.name} holds ${kind}${where}, which would not come back from JSON as it is.`,
  );
  return Object.assign(error, {
    hint: "Pass plain objects, arrays and strings, or give the class a toJSON method.",
  });
}

function checkSize(size: number, { name, maxBytes }: JsonRules): void {
  if (size <= maxBytes) return;
  throw new LedgerLimitError(`The ${name} is over the limit of ${maxBytes} bytes of JSON.`, {
    hint: "Keep the data elsewhere, and pass a reference to it.",
  });
}
