// The schemas of single values. No message repeats a value, since a token may have been put in the wrong place.
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { isRecord } from "@x/format";
import leven, { closestMatch } from "leven";
import * as v from "valibot";
import { camelCase } from "./settings.js";

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** valibot has one message for each issue, so its first line is the problem and its second the hint. */
export function say(problem: string, hint: string): string {
  return `${problem}\n${hint}`;
}

export function text(example: string): v.GenericSchema<string> {
  const message = say("It must be text, and not empty.", `For example: "${example}"`);
  return v.pipe(
    v.string(message),
    v.regex(
      /^\P{Cc}*$/u,
      say(
        "It holds a control character.",
        "In double quotes a backslash starts an escape. Use forward slashes.",
      ),
    ),
    v.trim(),
    v.nonEmpty(message),
  );
}

/** One text alone counts as a list of one. */
export function listOf(each: v.GenericSchema<string>): v.GenericSchema<unknown, string[]> {
  return v.pipe(
    v.unknown(),
    v.transform((value) => [value].flat()),
    v.array(each),
  );
}

const NOT_A_COMMAND = say(
  "It must be a command, or a list of its words.",
  'For example: "pass show forge-token"',
);

export const command = v.lazy((value) =>
  Array.isArray(value)
    ? v.pipe(v.array(v.string(NOT_A_COMMAND)), v.nonEmpty(NOT_A_COMMAND))
    : v.pipe(v.string(NOT_A_COMMAND), v.trim(), v.nonEmpty(NOT_A_COMMAND)),
);

export const boolean = v.boolean(say("It must be true or false.", "Write it without quotes."));

export const count = v.message(
  v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(100)),
  say("It must be a whole number from 1 to 100.", "Write it without quotes, such as 4."),
);

export const logins = v.pipe(
  listOf(text("your-login")),
  v.transform((each) => each.join(" ").match(/[^\s,@][^\s,]*/g) ?? []),
);

function milliseconds(span: string): number {
  const parts = [...span.matchAll(/([\d.]+)\s*([a-z]+)/g)];
  return parts.reduce(
    (ms, [, amount, unit]) => ms + Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS],
    0,
  );
}

export const duration = v.message(
  v.pipe(
    v.string(),
    v.regex(/^\s*(\d+(\.\d+)?\s*(ms|s|m|h|d)\s*)+$/),
    v.transform(milliseconds),
    v.minValue(1),
    v.maxValue(7 * UNIT_MS.d),
    v.transform(Math.round),
  ),
  say(
    "It must be a span of time with its unit, above zero and at most 7d.",
    'For example: "90s", "10m" or "1h30m"',
  ),
);

export function expandHome(path: string): string {
  return /^~(\/|$)/.test(path) ? join(homedir(), path.slice(1)) : path;
}

export const absolutePath = v.pipe(
  text("~/mirrors/widgets"),
  v.transform(expandHome),
  v.check(
    isAbsolute,
    say(
      "It must be an absolute path, or start with ~/.",
      'Variables such as $HOME are not expanded. For example: "~/mirrors/widgets"',
    ),
  ),
  v.transform((path) => resolve(path)),
);

function suggestion(key: string, known: string[]): string {
  const plain = key.toLowerCase().replaceAll("-", "_").slice(0, 40);
  const near =
    known.find((name) => name.length > 2 && plain.startsWith(name)) ?? closestMatch(plain, known) ?? "";
  if (plain.startsWith(near) || leven(plain, near) <= Math.max(2, near.length / 3))
    return `Did you mean "${near}"?`;
  return `The keys here are: ${known.join(", ")}.`;
}

type CamelCase<Key> = Key extends `${infer Head}_${infer Tail}`
  ? `${Head}${Capitalize<CamelCase<Tail>>}`
  : Key;
type Table<Entries extends v.ObjectEntries> = {
  [Key in keyof Entries as CamelCase<Key>]?: v.InferOutput<Entries[Key]>;
};

/**
 * A table whose keys are all optional and all known. They come out in camel case.
 * `hints` is for keys that people expect, or that belong elsewhere.
 */
export function table<Entries extends v.ObjectEntries>(
  entries: Entries,
  hints: Readonly<Record<string, string>>,
): v.GenericSchema<unknown, Table<Entries>> {
  const known = Object.keys(entries);
  const hintFor = (key: string): string =>
    (Object.hasOwn(hints, key) && hints[key]) || suggestion(key, known);
  return v.pipe(
    v.custom<object>(
      (value) => isRecord(value) && !(value instanceof Date),
      say("It must be a table.", `Its keys are: ${known.join(", ")}.`),
    ),
    v.partial(
      v.strictObject(entries, ({ input }) => say("There is no such key here.", hintFor(String(input)))),
    ),
    v.transform((values) =>
      Object.fromEntries(Object.entries(values).map(([key, value]) => [camelCase(key), value])),
    ),
  ) as v.GenericSchema as v.GenericSchema<unknown, Table<Entries>>;
}
