import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { isRecord, printable } from "@x/mirror/read";
import { closest, distance } from "fastest-levenshtein";
import type { Place } from "./mistake.js";

/** Checks a value. No error repeats it, since a token may have been put in the wrong place. */
export type Reader<T> = (value: unknown, place: Place) => T;

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const MAX_INTERVAL_MS = 7 * UNIT_MS.d;

export function text(example: string): Reader<string> {
  return (value, place) => {
    if (typeof value !== "string" || value.trim() === "")
      throw place.mistake("It must be text, and not empty.", `For example: "${example}"`);
    if (!/\p{Cc}/u.test(value)) return value.trim();
    throw place.mistake(
      "It holds a control character.",
      "In double quotes a backslash starts an escape. Use forward slashes.",
    );
  };
}

export const flag: Reader<boolean> = (value, place) => {
  if (typeof value === "boolean") return value;
  throw place.mistake("It must be true or false.", "Write it without quotes.");
};

export const concurrency: Reader<number> = (value, place) => {
  if (typeof value === "number" && Number.isInteger(value) && value >= 1 && value <= 100) return value;
  throw place.mistake("It must be a whole number from 1 to 100.", "Write it without quotes, such as 4.");
};

export const logins: Reader<string[]> = (value, place) =>
  [value]
    .flat()
    .flatMap((each) => text("your-login")(each, place).split(/[\s,]+/))
    .map((login) => login.replace(/^@/, ""))
    .filter(Boolean);

export const duration: Reader<number> = (value, place) => {
  const compact = typeof value === "string" && value.length < 100 ? value.replace(/\s/g, "") : "";
  const part = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;
  let ms = 0;
  for (const [, amount, unit] of compact.matchAll(part))
    ms += Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
  if (compact.replace(part, "") === "" && ms >= 1 && ms <= MAX_INTERVAL_MS) return Math.round(ms);
  throw place.mistake(
    "It must be a span of time with its unit, above zero and at most 7d.",
    'For example: "90s", "10m" or "1h30m"',
  );
};

export function expandHome(path: string): string {
  return /^~(\/|$)/.test(path) ? join(homedir(), path.slice(1)) : path;
}

export const absolutePath: Reader<string> = (value, place) => {
  const path = expandHome(text("~/mirrors/widgets")(value, place));
  if (isAbsolute(path)) return resolve(path);
  throw place.mistake(
    "It must be an absolute path, or start with ~/.",
    'Variables such as $HOME are not expanded. For example: "~/mirrors/widgets"',
  );
};

function suggestion(key: string, known: string[]): string {
  const plain = key.toLowerCase().replaceAll("-", "_").slice(0, 40);
  const near = known.find((name) => name.length > 2 && plain.startsWith(name)) ?? closest(plain, known);
  if (plain.startsWith(near) || distance(plain, near) <= Math.max(2, near.length / 3))
    return `Did you mean "${near}"?`;
  return `The keys here are: ${known.join(", ")}.`;
}

type Table<Readers> = { [Key in keyof Readers]?: Readers[Key] extends Reader<infer T> ? T : never };

/** Reads a table that has only known keys. `hints` is for keys that people expect, or that belong elsewhere. */
export function table<Readers extends Record<string, Reader<unknown>>>(
  readers: Readers,
  hints: ReadonlyMap<string, string> = new Map(),
): Reader<Table<Readers>> {
  const known = Object.keys(readers);
  return (value, place) => {
    if (!isRecord(value) || value instanceof Date)
      throw place.mistake("It must be a table.", `Its keys are: ${known.join(", ")}.`);
    const entries = Object.entries(value).map(([key, each]) => {
      const read = known.includes(key) ? readers[key] : undefined;
      if (read) return [key, read(each, place.key(key))];
      throw place
        .key(printable(key, 30))
        .mistake("There is no such key here.", hints.get(key) ?? suggestion(key, known));
    });
    return Object.fromEntries(entries) as Table<Readers>;
  };
}
