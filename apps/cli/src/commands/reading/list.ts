import {
  list,
  listTable,
  tabSeparated,
  type Found,
  type Listing,
  type ListOptions,
  type Mirror,
  type TerminalOptions,
} from "@x/briefing";
import { printableJson } from "@x/mirror/read";
import { cacheReports, isTerminal, print, terminal, warn } from "./output.js";
import { openSources, type SourceFlags } from "./sources.js";

export interface ListFlags extends SourceFlags, Omit<ListOptions, "labels" | "withoutLabels"> {
  label?: string[];
  noLabel?: string[];
}

/** Who the user is, and which words approve, are in the configuration. It is read only for filters that ask. */
function needsConfiguration(
  { author, assignee, reviewer, involves, review, me }: ListFlags,
  query: string,
): boolean {
  if ((review ?? reviewer) !== undefined || /\breview[a-z-]*:/i.test(query)) return true;
  return me === undefined && [author, assignee, involves, query].some((text) => text?.includes("@me"));
}

export interface View<T> {
  query?: string;
  find: (mirrors: Mirror[], options: ListOptions) => Found<T>;
  forTerminal: (items: T[], options: TerminalOptions) => string;
}

/** Prints what `find` gives, and on stderr what the mirrors could not tell. */
export async function printFound<T extends Listing>(
  dirs: string[],
  flags: ListFlags,
  { query = "", find, forTerminal }: View<T>,
): Promise<void> {
  const { mirrors, unreadable } = await openSources(dirs, flags, needsConfiguration(flags, query));
  const found = find(mirrors, {
    ...flags,
    labels: flags.label,
    withoutLabels: flags.noLabel,
    ...cacheReports(),
  });
  const { items, more, notes, gaps } = found;
  const isForPeople = isTerminal() && !flags.json;
  if (flags.json) await print(`${printableJson(items)}\n`);
  else if (items.length > 0) await print(isForPeople ? forTerminal(items, terminal()) : tabSeparated(items));
  else if (isForPeople) warn("No mirrored item matches.");
  if (more && (isForPeople || flags.limit === undefined))
    warn(`These are the first ${items.length}; --limit shows more.`);
  for (const line of [...notes, ...unreadable.map(({ problem }) => problem), ...gaps]) warn(line);
}

export function listCommand(dirs: string[], flags: ListFlags): Promise<void> {
  return printFound(dirs, flags, { find: list, forTerminal: listTable });
}
