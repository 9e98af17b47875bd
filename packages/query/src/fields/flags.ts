// Filters that are given apart from a query: as flags, as the fields of a form, or as a tool's arguments.
import type { Clause } from "../query.js";
import { fields, SORTS, type FieldName } from "./table.js";
import { LOGIN, YES_OR_NO } from "./values.js";

/** Each field of the table by its name, with a value as its qualifier takes it. */
export interface Filter extends Partial<Record<FieldName, string | boolean>> {
  /** An item must have all of them. Commas part several, unless a label has that very name. */
  labels?: readonly string[];
  /** An item must have none of them. */
  withoutLabels?: readonly string[];
  /** One of `SORTS`, with the newest or the most first, or the same with "-asc" after it. */
  sort?: string;
}

export interface Flag {
  /** As in `--no-label`. */
  name: string;
  /** Its name in a `Filter`. */
  key: string;
  short?: string;
  help: string;
  form: "text" | "texts" | "yes-or-no";
  valueName: string;
  choices?: readonly string[];
}

const FIELD_FLAGS = [...fields].flatMap(([name, { help, takes, flag }]): Flag[] => {
  if (!flag) return [];
  const own: Flag = {
    name,
    key: name,
    short: flag === true ? undefined : flag,
    help: `only items ${help}`,
    form: takes === YES_OR_NO ? "yes-or-no" : "text",
    valueName: takes === LOGIN ? "login or @me" : takes.name,
    choices: takes.choices,
  };
  if (name !== "label") return [own];
  const without = { name: "no-label", key: "withoutLabels", help: "only items without this label" };
  return [
    { ...own, key: "labels", form: "texts" },
    { ...without, form: "texts", valueName: own.valueName },
  ];
});

export const FLAGS: readonly Flag[] = [
  ...FIELD_FLAGS,
  {
    name: "since",
    key: "since",
    help: "only items updated since then, or closed since then if only closed or merged ones are asked for",
    form: "text",
    valueName: "3d, a date, a tag or release",
  },
  { name: "sort", key: "sort", help: "the order", form: "text", valueName: "value", choices: SORTS },
];

/** Collects a filter from whatever a view was given for each flag. */
export function filterFrom(given: (flag: Flag) => unknown): Filter & { since?: string } {
  return Object.fromEntries(
    FLAGS.flatMap((flag) => {
      const value = given(flag);
      return value === undefined ? [] : [[flag.key, flag.form === "texts" ? [value].flat() : value]];
    }),
  );
}

/** `isLabel` tells whether any item has a label of this name. */
export function clausesOf(filter: Filter, isLabel: (name: string) => boolean): Clause[] {
  const labelled = (names: readonly string[] = []): Clause[] =>
    names
      .flatMap((name) => (name.includes(",") && isLabel(name) ? name : name.split(",")))
      .flatMap((name) => (name.trim() ? { type: "field", name: "label", value: name.trim() } : []));
  return [
    ...[...fields.keys()].flatMap((name): Clause | [] => {
      const value = filter[name as FieldName];
      return value === undefined ? [] : { type: "field", name, value: String(value) };
    }),
    ...labelled(filter.labels),
    ...labelled(filter.withoutLabels).map((clause): Clause => ({ type: "not", clause })),
  ];
}
