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

/** Like `JSON.stringify`, but refuses what that would silently turn into something else. */
export function toJson(value: unknown, rules: JsonRules): string {
  const text = encode(unwrap(value), rules, 0, undefined);
  if (text.length * 3 > rules.maxBytes) checkSize(Buffer.byteLength(text), rules);
  return text;
}

function encode(value: unknown, rules: JsonRules, depth: number, key: string | undefined): string {
  if (typeof value === "string") {
    checkSize(value.length, rules);
    return JSON.stringify(value);
  }
  if (value === null) return "null";
  if (typeof value === "boolean") return String(value);
  if (typeof value === "number" && Number.isFinite(value)) return String(value);
  if (depth === MAX_DEPTH && typeof value === "object") {
    throw new LedgerLimitError(`The ${rules.subject} is circular, or nested more than ${MAX_DEPTH} deep.`);
  }
  if (Array.isArray(value)) return encodeArray(value, rules, depth + 1, key);
  const tag = Object.prototype.toString.call(value);
  if (tag === "[object Object]") return encodeObject(value as Record<string, unknown>, rules, depth + 1);
  const kind = typeof value === "number" || value === undefined ? String(value) : `a ${tag.slice(8, -1)}`;
  const where = key === undefined ? "is" : `has, under ${quote(key.slice(0, 100))},`;
  throw new TypeError(`The ${rules.subject} ${where} ${kind}, which JSON cannot hold.`);
}

function encodeArray(items: unknown[], rules: JsonRules, depth: number, key: string | undefined): string {
  let text = "";
  for (const item of items) {
    text += (text && ",") + encode(unwrap(item), rules, depth, key ?? "[]");
    checkSize(text.length, rules);
  }
  return `[${text}]`;
}

function encodeObject(object: Record<string, unknown>, rules: JsonRules, depth: number): string {
  const keys = Object.keys(object);
  let text = "";
  for (const key of rules.sortKeys ? keys.sort() : keys) {
    const value = unwrap(object[key]);
    if (value === undefined) continue;
    text += `${text && ","}${JSON.stringify(key)}:${encode(value, rules, depth, key)}`;
    checkSize(text.length, rules);
  }
  return `{${text}}`;
}

function unwrap(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  return "toJSON" in value && typeof value.toJSON === "function"
    ? (value as { toJSON(): unknown }).toJSON()
    : value;
}

function checkSize(size: number, { subject, maxBytes }: JsonRules): void {
  if (size <= maxBytes) return;
  throw new LedgerLimitError(`The ${subject} is over the limit of ${maxBytes} bytes of JSON.`, {
    hint: "Keep the data elsewhere, and pass a reference to it.",
  });
}
