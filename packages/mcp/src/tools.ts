// Every assistant pays for these definitions in every conversation, so they are terse.
import {
  brief,
  briefingMarkdown,
  conversationMarkdown,
  diff,
  diffMarkdown,
  foundMarkdown,
  list,
  locate,
  search,
  show,
  type CacheOptions,
  type Filter,
  type Found,
  type Hit,
  type ListItem,
  type Sources,
} from "@x/briefing";
import { filterFrom, FLAGS, QUALIFIERS_WITHOUT_FLAG, type Flag } from "@x/query";
import * as v from "valibot";
import type { Answer, Piece } from "./pages.js";

interface Context extends Sources {
  storage: CacheOptions & { stateDir?: string };
}

export interface Tool {
  description: string;
  schema: v.StrictObjectSchema<v.ObjectEntries, undefined>;
  /** `input` has passed the schema. */
  answer(input: unknown, context: Context): Answer;
}

const QUOTED = { untrusted: true };
/** About one page's worth, so that a first page costs no more than it shows. */
const FIRST_ITEMS = 50;

function tool<Entries extends v.ObjectEntries>(
  description: string,
  entries: Entries,
  answer: (input: v.InferOutput<v.ObjectSchema<Entries, undefined>>, context: Context) => Piece | Answer,
): Tool {
  return {
    description,
    schema: v.strictObject({ ...entries, cursor: v.optional(v.string()) }),
    answer(input, context) {
      const result = answer(input as never, context);
      return "text" in result ? [result].values() : result;
    },
  };
}

const text = (description: string) => v.optional(v.pipe(v.string(), v.description(description)));
const item = v.pipe(v.union([v.string(), v.number()]), v.description("12, !12, project#12 or a URL"));

const argumentName = ({ name }: Flag): string => name.replaceAll("-", "_");

function argumentOf({ name, form, valueName, choices }: Flag): v.GenericSchema {
  if (form === "yes-or-no") return v.optional(v.boolean());
  if (form === "texts") return v.optional(v.union([v.string(), v.array(v.string())]));
  return valueName === name ? v.optional(v.string()) : text(choices?.join("|") ?? valueName);
}

const filters = {
  ...Object.fromEntries(FLAGS.map((flag) => [argumentName(flag), argumentOf(flag)])),
  limit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
};
const QUERY = `As on GitHub: words, "a phrase", a hash, prefix*, -word, (a OR b), is: has: no: in: ${QUALIFIERS_WITHOUT_FLAG.join(": ")}:`;

/** Asks for ever more items, always from the top, and gives the new ones. A sync meanwhile thus hides none. */
function* allFound(
  input: Record<string, unknown> & { limit?: number },
  { unreadable, storage }: Context,
  find: (filter: Filter & CacheOptions) => Found<ListItem | Hit>,
): Answer {
  const filter = { ...filterFrom((flag) => input[argumentName(flag)]), ...storage };
  const { limit = Infinity } = input;
  const given = new Set<string>();
  const keyOf = ({ dir, kind, number }: ListItem): string => `${dir} ${kind} ${number}`;
  for (let size = FIRST_ITEMS; ; size *= 2) {
    const found = find({ ...filter, limit: Math.min(size, limit) });
    const items = found.items.filter((each) => !given.has(keyOf(each)));
    for (const each of items) given.add(keyOf(each));
    const gaps = [...found.gaps, ...unreadable.map(({ problem }) => problem)];
    yield {
      text: foundMarkdown({ ...found, items, gaps }, { ...QUOTED, itemsOnly: size > FIRST_ITEMS }),
      items,
    };
    if (!found.more || size >= limit) return;
  }
}

function about(shown: ListItem, text: string): Piece {
  return { text, items: [shown], isConfidential: shown.restricted };
}

/** The order is fixed, since clients cache the definitions as a part of their prompt. */
export const TOOLS: Record<string, Tool> = {
  brief: tool(
    "What needs the user in their mirrored projects, and how fresh each mirror is.",
    {},
    (_input, { mirrors, unreadable, storage }) => {
      const { briefing } = brief(mirrors, { ...storage, unreadable, limit: 10 });
      const items = [briefing.up_next, ...Object.values(briefing.sections)].flat();
      return {
        text: briefingMarkdown(briefing, QUOTED),
        items: items.map((each) => ({ ...each, number: each.number ?? 0 })),
      };
    },
  ),
  search: tool(
    "Search the titles, bodies and comments of open and closed issues and reviews. Best first, with snippets.",
    { query: v.pipe(v.string(), v.description(QUERY)), ...filters },
    ({ query, ...input }, context) =>
      allFound(input, context, (filter) => search(context.mirrors, query, filter)),
  ),
  list: tool(
    "List issues and reviews, by default the open ones, newest first.",
    { ...filters, search: text("a query, as for search") },
    ({ search, ...input }, context) =>
      allFound(input, context, (filter) => list(context.mirrors, { ...filter, search })),
  ),
  show: tool(
    "One issue, review or discussion with its whole conversation.",
    {
      item,
      since: text("only later steps: mine (after my last word), 3d or a date"),
      unresolved: v.optional(v.pipe(v.boolean(), v.description("only open threads"))),
    },
    ({ item: name, since, unresolved }, { mirrors }) => {
      const { mirror, reference } = locate(mirrors, String(name));
      const shown = show(mirror, reference, { since, unresolved });
      return about(shown, conversationMarkdown(shown, QUOTED));
    },
  ),
  diff: tool(
    "A review's changed files, or one file's patch with its threads.",
    {
      item,
      path: text("one of the changed files"),
      since: text("only what is new since: mine (my last review), a hash, 3d or a date"),
    },
    ({ item: name, path, since }, { mirrors }) => {
      const { mirror, reference } = locate(mirrors, String(name));
      const shown = diff(mirror, reference, { path, since });
      return about(shown, diffMarkdown(shown, { ...QUOTED, patches: path !== undefined }));
    },
  ),
};
