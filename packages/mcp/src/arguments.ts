// Clients and models bend the published schema: they send every value as text, fill what they do not need, and
// use the names of other servers' arguments. Whatever has only one meaning is taken, and the rest is refused.
import { BriefingError } from "@x/briefing";
import * as v from "valibot";

export type Arguments = Record<string, unknown>;
type Schema = v.StrictObjectSchema<v.ObjectEntries, undefined>;

/** Other names for an argument, in lower case and without separators. A tool's own names go first. */
const ALIASES: Record<string, string[] | undefined> = {
  item: ["number", "issue", "issuenumber", "pullnumber", "prnumber", "iid", "id", "url"],
  query: ["q", "search"],
  search: ["q", "query"],
  label: ["labels"],
  no_label: ["nolabels"],
  path: ["file"],
  comment: ["commentid"],
  thread: ["threadid"],
  cursor: ["nextcursor"],
};
const YES = /^(?:true|yes|1)$/i;
const NO = /^(?:false|no|0)$/i;
const NOTHING = /^(?:null|none|undefined)$/i;
/** To these, such a word can mean nothing else. To the others it can be a label, a name or a word to search for. */
const WITHOUT_FREE_TEXT = ["cursor", "since", "comment", "thread", "state", "kind", "sort"];

const plainName = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");

function refusal({ entries }: Schema, fault: string): BriefingError {
  const hint = `The arguments are: ${Object.keys(entries).join(", ")}.`;
  return new BriefingError("ERR_BAD_ARGUMENT", fault, hint);
}

function ownName({ entries }: Schema, given: string): string {
  const [names, plain] = [Object.keys(entries), plainName(given)];
  const own = names.find((name) => plainName(name) === plain);
  return own ?? names.find((name) => ALIASES[name]?.includes(plain)) ?? given;
}

function listIn(text: string): unknown[] | undefined {
  // Python prints a list with single quotes.
  for (const json of text.startsWith("[") ? [text, text.replaceAll("'", '"')] : []) {
    try {
      return JSON.parse(json) as unknown[];
    } catch {
      // It may be a label such as "[bug]".
    }
  }
  return undefined;
}

/** Gives the value in the type that the argument has, or undefined if it stands for none. */
function coerced(schema: v.GenericSchema, name: string, given: unknown): unknown {
  const takes = (sample: unknown): boolean => v.is(schema, sample);
  if (Array.isArray(given)) {
    const values = given.filter((each) => each !== null && each !== "");
    if (values.length <= 1 && !takes([])) return coerced(schema, name, values[0]);
    const texts = values.map((each: unknown) => (typeof each === "number" ? String(each) : each));
    return texts.length > 0 ? texts : undefined;
  }
  if (typeof given === "object") return given ?? undefined;
  const text = String((given as string | number | boolean | undefined) ?? "").trim();
  if (text === "" || (NOTHING.test(text) && (WITHOUT_FREE_TEXT.includes(name) || !takes(text))))
    return undefined;
  if (takes(true)) return YES.test(text) ? true : NO.test(text) ? false : given;
  const list = name === "query" || name === "search" ? undefined : listIn(text);
  if (list) return coerced(schema, name, list);
  if (takes([])) return [text];
  // A file's name may begin or end with a space.
  if (takes(text)) return name === "path" && typeof given === "string" ? given : text;
  return Number.isFinite(Number(text)) ? Number(text) : given;
}

/** Gives the arguments under the schema's names and in its types, without those that stand for nothing. */
export function readArguments(schema: Schema, given: unknown): Arguments {
  const input = new Map<string, unknown>();
  for (const [givenName, givenValue] of Object.entries(given ?? {})) {
    const name = ownName(schema, givenName);
    const entry = Object.hasOwn(schema.entries, name) ? schema.entries[name] : undefined;
    const value = coerced(entry ?? v.string(), name, givenValue);
    if (value === undefined) continue;
    if (!entry) throw refusal(schema, `There is no argument "${name}".`);
    if (input.has(name) && JSON.stringify(input.get(name)) !== JSON.stringify(value))
      throw refusal(schema, `The argument "${name}" is given twice, with different values.`);
    input.set(name, value);
  }
  return Object.fromEntries(input);
}

export function checkArguments(schema: Schema, input: Arguments): void {
  const [issue] = v.safeParse(schema, input).issues ?? [];
  if (!issue) return;
  const name = v.getDotPath(issue) ?? "";
  throw refusal(
    schema,
    issue.input === undefined
      ? `The argument "${name}" is missing.`
      : `The argument "${name}" must be ${issue.expected ?? "a whole number"}, not ${issue.received}.`,
  );
}
