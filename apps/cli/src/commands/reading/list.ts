import {
  list,
  listTable,
  tabSeparated,
  type Found,
  type ListItem,
  type ListOptions,
  type Mirror,
  type TerminalOptions,
} from "@x/briefing";
import { printableJson } from "@x/format";
import { filterFrom } from "@x/query";
import { cacheReports, isTerminal, print, terminal, warn } from "./output.js";
import { openSources, type SourceFlags } from "./sources.js";

export type ListFlags = SourceFlags & Pick<ListOptions, "limit" | "search"> & Record<string, unknown>;

export interface View<T> {
  find: (mirrors: Mirror[], options: ListOptions) => Found<T>;
  forTerminal: (items: T[], options: TerminalOptions) => string;
}

/** Prints what `find` gives, and on stderr what the mirrors could not tell. */
export async function printFound<T extends ListItem>(
  dirs: string[],
  flags: ListFlags,
  { find, forTerminal }: View<T>,
): Promise<void> {
  const { mirrors, unreadable } = await openSources(dirs, flags);
  const filter = filterFrom(
    ({ name }) => flags[name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase())],
  );
  const found = find(mirrors, { ...filter, limit: flags.limit, search: flags.search, ...cacheReports() });
  const { items, more, total, notes, gaps } = found;
  const isForPeople = isTerminal() && !flags.json;
  if (flags.json) await print(`${printableJson(items)}\n`);
  else if (items.length > 0) await print(isForPeople ? forTerminal(items, terminal()) : tabSeparated(items));
  else if (isForPeople) warn("No mirrored item matches.");
  if (more && (isForPeople || flags.limit === undefined))
    warn(`These are the first ${items.length} of ${total}; --limit shows more.`);
  for (const line of [...notes, ...unreadable.map(({ problem }) => problem), ...gaps]) warn(line);
}

export function listCommand(dirs: string[], flags: ListFlags): Promise<void> {
  return printFound(dirs, flags, { find: list, forTerminal: listTable });
}
