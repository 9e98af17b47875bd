// The schemas of single values. No message repeats a value, since a token may have been put in the wrong place.
import { isAbsolute, resolve } from "node:path";
import { isRecord } from "@x/format";
import leven, { closestMatch } from "leven";
import * as v from "valibot";
import { expandHome } from "./places.js";
import { camelCase } from "./settings.js";
import { spanMs } from "./span.js";

const LONGEST_INTERVAL_MS = 7 * 86_400_000;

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

export function command(example: string): v.GenericSchema<string | string[]> {
  const message = say("It must be a command, or a list of its words.", `For example: "${example}"`);
  return v.lazy((value) =>
    Array.isArray(value)
      ? v.pipe(v.array(v.string(message)), v.nonEmpty(message))
      : v.pipe(v.string(message), v.trim(), v.nonEmpty(message)),
  );
}

export const boolean = v.boolean(say("It must be true or false.", "Write it without quotes."));

export const count = v.message(
  v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(100)),
  say("It must be a whole number from 1 to 100.", "Write it without quotes, such as 4."),
);

export const logins = v.pipe(
  listOf(text("your-login")),
  v.transform((each) => each.join(" ").match(/[^\s,@][^\s,]*/g) ?? []),
);

export const duration = v.message(
  v.pipe(
    v.string(),
    v.transform(spanMs),
    v.number(),
    v.minValue(1),
    v.maxValue(LONGEST_INTERVAL_MS),
    v.transform(Math.round),
  ),
  say(
    "It must be a span of time with its unit, above zero and at most 7d.",
    'For example: "90s", "10m" or "1h30m"',
  ),
);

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
