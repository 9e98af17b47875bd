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
  SORTS,
  type CacheOptions,
  type Filter,
  type Found,
  type Hit,
  type Listing,
  type Sources,
} from "@x/briefing";
import * as v from "valibot";
import type { Answer } from "./pages.js";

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
  answer: (input: v.InferOutput<v.ObjectSchema<Entries, undefined>>, context: Context) => string | Answer,
): Tool {
  return {
    description,
    schema: v.strictObject({ ...entries, cursor: v.optional(v.string()) }),
    answer(input, context) {
      const result = answer(input as never, context);
      return typeof result === "string" ? [result].values() : result;
    },
  };
}

const text = (description: string) => v.optional(v.pipe(v.string(), v.description(description)));
const login = text("login or @me");
const labels = v.optional(v.union([v.string(), v.array(v.string())]));
const item = v.pipe(v.union([v.string(), v.number()]), v.description("12, !12, project#12 or a URL"));

const filters = {
  state: text("open|closed|merged|all"),
  kind: text("issue|review|discussion"),
  label: labels,
  no_label: labels,
  author: login,
  assignee: login,
  reviewer: login,
  involves: login,
  review: text("approved|changes-requested|none"),
  draft: v.optional(v.boolean()),
  milestone: v.optional(v.string()),
  since: text("3d, a date, a tag, or release"),
  limit: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1))),
};

type Filters = v.InferOutput<v.ObjectSchema<typeof filters, undefined>>;

/** Asks for ever more items, always from the top, and gives the new ones. A sync meanwhile thus hides none. */
function* allFound(
  { label = [], no_label: withoutLabels = [], limit = Infinity, ...others }: Filters,
  { unreadable, storage }: Context,
  find: (filter: Filter & CacheOptions) => Found<Listing | Hit>,
): Answer {
  const filter = { ...others, ...storage, labels: [label].flat(), withoutLabels: [withoutLabels].flat() };
  const given = new Set<string>();
  const keyOf = ({ dir, kind, number }: Listing): string => `${dir} ${kind} ${number}`;
  for (let size = FIRST_ITEMS; ; size *= 2) {
    const found = find({ ...filter, limit: Math.min(size, limit) });
    const items = found.items.filter((each) => !given.has(keyOf(each)));
    for (const each of items) given.add(keyOf(each));
    const gaps = [...found.gaps, ...unreadable.map(({ problem }) => problem)];
    yield foundMarkdown({ ...found, items, gaps }, { ...QUOTED, itemsOnly: size > FIRST_ITEMS });
    if (!found.more || size >= limit) return;
  }
}

/** The order is fixed, since clients cache the definitions as a part of their prompt. */
export const TOOLS: Record<string, Tool> = {
  brief: tool(
    "What needs the user in their mirrored projects, and how fresh each mirror is.",
    {},
    (_input, { mirrors, unreadable, storage }) => {
      const { briefing } = brief(mirrors, { ...storage, unreadable, limit: 10 });
      return briefingMarkdown(briefing, QUOTED);
    },
  ),
  search: tool(
    "Search the titles, bodies and comments of open and closed issues and reviews. Best first, with snippets.",
    { query: v.pipe(v.string(), v.description('words, "a phrase" or a commit hash')), ...filters },
    ({ query, ...input }, context) =>
      allFound(input, context, (filter) => search(context.mirrors, query, filter)),
  ),
  list: tool(
    "List issues and reviews, by default the open ones, newest first.",
    { ...filters, sort: v.optional(v.picklist(SORTS)) },
    ({ sort, ...input }, context) =>
      allFound(input, context, (filter) => list(context.mirrors, { ...filter, sort })),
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
      return conversationMarkdown(show(mirror, reference, { since, unresolved }), QUOTED);
    },
  ),
  diff: tool(
    "A review's changed files, or one file's patch with its threads.",
    { item, path: text("one of the changed files") },
    ({ item: name, path }, { mirrors }) => {
      const { mirror, reference } = locate(mirrors, String(name));
      return diffMarkdown(diff(mirror, reference, { path }), { ...QUOTED, patches: path !== undefined });
    },
  ),
};
