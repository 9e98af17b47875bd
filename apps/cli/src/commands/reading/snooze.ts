import {
  BriefingError,
  describeNews,
  itemMarksWithState,
  listSnoozed,
  locate,
  marked,
  parseUntil,
  show,
  snooze,
  unsnooze,
  withNews,
  type ListItem,
  type Mirror,
  type NewWords,
  type Snoozed,
} from "@x/briefing";
import { printable, printableJson } from "@x/format";
import { cacheReports, print } from "./output.js";
import { openSources, type SourceFlags } from "./sources.js";

export interface SnoozeFlags extends SourceFlags {
  until?: string;
  undo?: boolean;
  list?: boolean;
}

function lineOf(item: ListItem, state: string): string {
  const title = marked(itemMarksWithState(item), `“${printable(item.title, 80)}”`);
  return `${printable(`${item.source}${item.reference} ${title}: ${state}.`)}\n`;
}

function snoozedLine(item: Snoozed & { news: NewWords[] }): string {
  const end =
    item.until === null ? "it is next your turn" : `${item.until.slice(0, 16).replace("T", " ")} UTC`;
  return lineOf(item, [`snoozed until ${end}`, describeNews(item.news)].filter(Boolean).join("; "));
}

/** Every reference is looked up before any is changed, so that a slip in one changes nothing. */
function findAll(mirrors: Mirror[], references: string[]): { mirror: Mirror; item: ListItem }[] {
  return references.map((text) => {
    const { mirror, reference } = locate(mirrors, text);
    return { mirror, item: show(mirror, reference) };
  });
}

export async function snoozeCommand(references: string[], flags: SnoozeFlags): Promise<void> {
  const { list = false, undo, json } = flags;
  if (list === references.length > 0) {
    throw new BriefingError(
      "ERR_BAD_ARGUMENT",
      list ? "--list takes no items." : "No item is given.",
      list
        ? "Name a mirror with --dir."
        : "Give it as 12, or in quotes as '!12' for a merge request. A shell drops #12 as a comment.",
    );
  }
  const untilMs = flags.until === undefined ? undefined : parseUntil(flags.until);
  const { mirrors } = await openSources([], flags);
  const found = findAll(mirrors, references);
  if (undo) {
    const lines = found.map(({ mirror, item }) =>
      lineOf(item, unsnooze(mirror, item.reference) ? "no longer snoozed" : "was not snoozed"),
    );
    await print(json ? `${printableJson(listSnoozed(mirrors))}\n` : lines.join(""));
    return;
  }
  const snoozed = list
    ? listSnoozed(mirrors)
    : found.map(({ mirror, item }) => snooze(mirror, item.reference, { untilMs }));
  const items = withNews(mirrors, snoozed, cacheReports());
  await print(
    json ? `${printableJson(items)}\n` : items.map(snoozedLine).join("") || "Nothing is snoozed.\n",
  );
}
