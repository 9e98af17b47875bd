// What each qualifier means: a field of the table, or a word such as `is:` that leads to one.
import { fieldNames, fields, SORTS } from "./fields/table.js";
import { choose } from "./nearest.js";
import { TEXT_PARTS, type Clause } from "./query.js";

/** Every word that `is:` takes. */
const IS_WORDS = new Map(
  [...fields].flatMap(([name, { is, takes }]) => {
    const own = Object.fromEntries(takes.choices?.map((choice) => [choice, choice]) ?? []);
    const words = is === true ? { ...own, ...takes.aliases } : (is ?? {});
    return Object.entries(words).map(([word, value]): [string, Clause] => [
      word,
      { type: "field", name, value },
    ]);
  }),
);
const HAS_WORDS = ["label", "assignee", "milestone", "reviewer", "commenter"];

function is(word: string): Clause {
  return IS_WORDS.get(choose('value of "is:" called', word, [...IS_WORDS.keys()])) as Clause;
}

function has(qualifier: string, word: string): Clause {
  const name = choose(`value of "${qualifier}:" called`, word, HAS_WORDS, {
    labels: "label",
    assignees: "assignee",
  });
  return { type: "field", name, value: null };
}

const SHORTHANDS = new Map<string, (word: string) => Clause>([
  ["is", is],
  ["type", is],
  ["has", (word) => has("has", word)],
  ["no", (word) => ({ type: "not", clause: has("no", word) })],
]);

/** Gives undefined if there is no such qualifier. */
export function clauseMaker(name: string): ((value: string) => Clause) | undefined {
  const field = fields.get(name);
  if (!field) return SHORTHANDS.get(name);
  return (value) => ({ type: "field", name, value: value === "*" && field.takes.isOpenEnded ? null : value });
}

/** GitHub's search has these, and nobody who types one means it as text. */
export const FOREIGN_QUALIFIERS = new Set(
  `archived linked project reactions interactions reason team team-review-requested user-review-requested
  language parent-issue sub-issue owner user`.split(/\s+/),
);

export interface QualifierHelp {
  name: string;
  /** What it takes, such as "login" or "yes|no". */
  takes: string;
  help: string;
}

export const QUALIFIERS: readonly QualifierHelp[] = [
  { name: "is", takes: [...IS_WORDS.keys()].join("|"), help: "items in this state, or of this kind" },
  ...Array.from(fields, ([name, { takes, help }]) => ({
    name,
    takes: takes.choices?.join("|") ?? takes.name,
    help: `items ${help}`,
  })),
  { name: "has", takes: HAS_WORDS.join("|"), help: "items that have one" },
  { name: "no", takes: HAS_WORDS.join("|"), help: "items that have none" },
  { name: "in", takes: TEXT_PARTS.join("|"), help: "where the words must stand" },
  {
    name: "sort",
    takes: [...SORTS, "relevance"].join("|"),
    help: "the order; add -asc for the oldest or the fewest first",
  },
];

/** The qualifiers that no flag stands for. */
export const QUALIFIERS_WITHOUT_FLAG: readonly string[] = fieldNames(({ flag }) => !flag);
