// Every assistant pays for these definitions in every conversation, so they are terse.
import {
  brief,
  briefingMarkdown,
  conversationMarkdown,
  diff,
  diffMarkdown,
  foundMarkdown,
  inlineMarkdown,
  itemMarks,
  list,
  locate,
  marked,
  readItem,
  revealed,
  search,
  show,
  type CacheOptions,
  type Filter,
  type Found,
  type Hit,
  type ListItem,
  type Mirror,
  type Sources,
} from "@x/briefing";
import { printable } from "@x/format";
import { filterFrom, FLAGS, QUALIFIERS_WITHOUT_FLAG, type Flag } from "@x/query";
import * as v from "valibot";
import type { Answer } from "./answer.js";
import type { Arguments } from "./arguments.js";
import { onlyComments } from "./comments.js";
import { needsOutline, outlineMarkdown } from "./outline.js";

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
/** This many are worked out at once, so their pages are counted exactly. A hit costs more, since its item is read for a snippet. */
const AT_ONCE = { list: 2000, search: 75 };
const SHORT_CHARS = 60;

function tool<Entries extends v.ObjectEntries>(
  description: string,
  entries: Entries,
  answer: (input: v.InferOutput<v.ObjectSchema<Entries, undefined>>, context: Context) => Answer,
): Tool {
  const schema = v.strictObject({ ...entries, cursor: v.optional(v.string()), page: v.optional(v.number()) });
  return { description, schema, answer };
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
  input: Arguments & { limit?: number },
  { unreadable, storage }: Context,
  atOnce: number,
  find: (filter: Filter & CacheOptions) => Found<ListItem | Hit>,
): Answer["pieces"] {
  const valueOf = (flag: Flag): unknown => {
    const value = input[argumentName(flag)];
    return flag.choices && typeof value === "string" ? value.toLowerCase() : value;
  };
  const filter = { ...filterFrom(valueOf), ...storage };
  const { limit = Infinity } = input;
  const given = new Set<string>();
  const keyOf = ({ dir, kind, number }: ListItem): string => `${dir} ${kind} ${number}`;
  for (let size = atOnce; ; size *= 2) {
    const found = find({ ...filter, limit: Math.min(size, limit) });
    const items = found.items.filter((each) => !given.has(keyOf(each)));
    for (const each of items) given.add(keyOf(each));
    const gaps = [...found.gaps, ...unreadable.map(({ problem }) => problem)];
    const itemsLeft = Math.min(found.total, limit) - found.items.length;
    const text = foundMarkdown({ ...found, items, gaps }, { ...QUOTED, itemsOnly: size > atOnce });
    yield { text, items, itemsLeft };
    if (itemsLeft === 0) return;
  }
}

const short = (text: string): string => inlineMarkdown(printable(revealed(text), SHORT_CHARS), QUOTED);

/** The marks go before the title, so that every page of a confidential item says so. */
function about(shown: ListItem, text: string): Answer {
  const title = shown.withheld ? "" : `“${short(shown.title)}”`;
  const subject = `${short(shown.source)}${shown.reference} ${marked(itemMarks(shown, QUOTED), title)}`;
  return { subject, pieces: [{ text, items: [shown] }].values() };
}

/** Two calls give the same text if they ask the same, however they name the item or order the arguments. */
export function questionOf({ schema }: Tool, input: Arguments, mirrors: readonly Mirror[]): string {
  const place = typeof input.item === "string" ? locate(mirrors, input.item) : undefined;
  const same = {
    item: place && place.mirror.dir + place.reference,
    new: input.new || undefined,
    unresolved: input.unresolved || undefined,
    outline: input.outline || undefined,
  };
  return JSON.stringify({ ...input, ...same }, Object.keys(schema.entries));
}

/** The order is fixed, since clients cache the definitions as a part of their prompt. */
export const TOOLS: Record<string, Tool> = {
  brief: tool(
    "What needs the user in their mirrored projects, and how fresh each mirror is.",
    {},
    (_input, { mirrors, unreadable, storage }) => {
      const { briefing } = brief(mirrors, { ...storage, unreadable, limit: 10 });
      const items = [briefing.up_next, ...Object.values(briefing.sections)].flat();
      const piece = {
        text: briefingMarkdown(briefing, QUOTED),
        items: items.map((each) => ({ ...each, number: each.number ?? 0 })),
      };
      return { subject: "Briefing", pieces: [piece].values() };
    },
  ),
  search: tool(
    "Search the titles, bodies and comments of open and closed issues and reviews. Best first, with snippets.",
    { query: v.pipe(v.string(), v.description(QUERY)), ...filters },
    ({ query, ...input }, context) => ({
      subject: `Search for “${short(query)}”`,
      pieces: allFound(input, context, AT_ONCE.search, (filter) => search(context.mirrors, query, filter)),
    }),
  ),
  list: tool(
    "List issues and reviews, by default the open ones, newest first.",
    { ...filters, search: text("a query, as for search") },
    ({ search, ...input }, context) => ({
      subject: "List of items",
      pieces: allFound(input, context, AT_ONCE.list, (filter) =>
        list(context.mirrors, { ...filter, search }),
      ),
    }),
  ),
  show: tool(
    "One issue, review or discussion with its whole conversation.",
    {
      item,
      since: text("only later steps: mine (after my last word), 3d or a date"),
      new: v.optional(v.pipe(v.boolean(), v.description("only what I have not read"))),
      unresolved: v.optional(v.pipe(v.boolean(), v.description("only open threads"))),
      outline: v.optional(v.pipe(v.boolean(), v.description("only a line and an id for each thread"))),
      comment: text("only this one: its id or URL"),
      thread: text("only this comment's thread"),
    },
    ({ item: name, since, new: onlyNew, unresolved, outline, ...part }, { mirrors, storage }) => {
      const { mirror, reference } = locate(mirrors, String(name));
      const selected = readItem(mirror, reference, { ...storage, since, unresolved, onlyNew }).item;
      const isPart = (part.comment ?? part.thread) !== undefined && !selected.withheld;
      const shown = isPart ? onlyComments(show(mirror, reference), selected, part) : selected;
      if (outline) {
        const head = conversationMarkdown({ ...shown, body: "", conversation: [] }, QUOTED);
        return about(shown, shown.withheld ? head : `${head}\n${outlineMarkdown(shown).trimEnd()}\n`);
      }
      return {
        ...about(shown, conversationMarkdown(shown, QUOTED)),
        outline: needsOutline(shown) ? (room, pageOf) => outlineMarkdown(shown, room, pageOf) : undefined,
      };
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
