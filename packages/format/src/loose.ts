import { names } from "./fields.js";
import { isRecord, type Fields } from "./json.js";

/** A time in whole seconds, on a day that every month has. */
const PLAIN_UTC = /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])T([01]\d|2[0-3]):[0-5]\d:[0-5]\dZ$/;

/** Reads JSON of unknown shape: a value of the wrong type counts as absent. */
export const loose = {
  record: (value: unknown): Fields => (isRecord(value) ? value : {}),
  records: (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isRecord) : []),
  text: (value: unknown): string => (typeof value === "string" ? value : ""),
  integer: (value: unknown): number | null => (Number.isSafeInteger(value) ? (value as number) : null),
  names,
  /** In UTC with milliseconds, so that times compare as text. */
  time: (value: unknown): string | null => {
    const text = loose.text(value);
    // Most times have this form, and need none of the slow parsing and formatting.
    if (PLAIN_UTC.test(text)) return `${text.slice(0, 19)}.000Z`;
    const ms = Date.parse(text);
    return Number.isNaN(ms) ? null : new Date(ms).toISOString();
  },
  /** Only an address that is safe to link to. */
  url: (value: unknown): string | null =>
    typeof value === "string" && /^https?:\/\/[^\s\p{C}]+$/iu.test(value) ? value : null,
};
