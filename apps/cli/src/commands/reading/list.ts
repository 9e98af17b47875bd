import {
  describeSource,
  list,
  listTable,
  tabSeparated,
  type CacheOptions,
  type Filter,
  type Found,
  type Listing,
  type Mirror,
  type TerminalOptions,
} from "@x/briefing";
import { printableJson } from "@x/mirror/read";
import { cacheReports, isTerminal, print, terminal, warn } from "./output.js";
import { openSources, type SourceFlags } from "./sources.js";

export interface ListFlags extends SourceFlags, Omit<Filter, "labels"> {
  label?: string[];
}

/** Prints what `find` gives, and on stderr what the mirrors could not tell. */
export async function printFound<T extends Listing>(
  dirs: string[],
  flags: ListFlags,
  find: (mirrors: Mirror[], options: Filter & CacheOptions) => Found<T>,
  forTerminal: (items: T[], options: TerminalOptions) => string,
): Promise<void> {
  const { mirrors, unreadable } = await openSources(
    dirs,
    flags,
    [flags.author, flags.assignee].flat().includes("@me"),
  );
  const { items, more, sources } = find(mirrors, { ...flags, labels: flags.label, ...cacheReports() });
  const isForPeople = isTerminal() && !flags.json;
  if (flags.json) await print(`${printableJson(items)}\n`);
  else if (items.length > 0) await print(isForPeople ? forTerminal(items, terminal()) : tabSeparated(items));
  else if (isForPeople) warn("No mirrored item matches.");
  if (more && (isForPeople || flags.limit === undefined))
    warn(`These are the first ${items.length}; --limit shows more.`);
  for (const { problem } of unreadable) warn(problem);
  for (const source of sources) {
    if (source.state !== "complete")
      warn(`${source.source}: ${describeSource(source, new Date().toISOString())}`);
    else if (isForPeople && flags.state !== undefined && flags.state !== "open" && !source.closed_history) {
      warn(
        `${source.source}: items closed before the first sync are unknown; sync with --closed to get them.`,
      );
    }
  }
}

export function listCommand(dirs: string[], flags: ListFlags): Promise<void> {
  return printFound(dirs, flags, list, listTable);
}
