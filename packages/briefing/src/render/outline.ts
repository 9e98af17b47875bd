// What every format says, before it is laid out. Its strings still hold strangers' text.
import { printable } from "@x/format";
import {
  identify,
  SECTIONS,
  type Briefing,
  type BriefItem,
  type BriefSource,
  type Section,
} from "../brief/types.js";
import { msOf } from "../entries.js";
import type { SourceStatus } from "../source/status.js";
import { revealed } from "../invisible.js";
import { commentMarks, itemMarksWithState, type MarkOptions } from "./marks.js";
import { newsLines, type NewsLine } from "./news-lines.js";
import { describeSource } from "../source/status.js";
import { shortNames } from "./sources.js";
import { age, DAY_MS, names, plural } from "../words.js";

const TITLES: Record<Section, string> = {
  your_turn: "Your turn",
  blocked: "Blocked",
  ready: "Ready to merge",
  needs_review: "Needs review",
  unanswered: "Unanswered",
  changed: "Changed",
  in_progress: "In progress",
  stale: "Stale",
  backlog: "Backlog",
};

export interface Line {
  item: BriefItem;
  /** Such as "acme/widgets#12". */
  name: string;
  title: string;
  /** Such as "confidential". They belong before the title. */
  marks: string[];
  author: string | null;
  reason: string;
  age: string;
  /** Null also where it is of a new comment, which `news` quotes. */
  quote: { author: string; text: string; marks: string[] } | null;
  /** "new" for an item that was opened since the user looked, or what else became of it. */
  change: string | undefined;
  news: NewsLine[];
  url: string | null;
  file: string;
}

export interface OutlineSection {
  section: Section | "up_next";
  heading: string;
  lines: Line[];
  /** Names its items that are under Up next, which `lines` does not repeat. */
  above?: string;
  omitted: number;
  note?: string;
}

export interface Outline {
  /** `sound` is false for a mirror that is incomplete, has gaps, or is more than a day old. */
  sources: { name: string; text: string; sound: boolean; dir?: string }[];
  parts: OutlineSection[];
  /** Names the sections that had to be left out whole. */
  hidden?: string;
  bots?: string;
  snoozed?: string;
  /** For when there is room for nothing else. */
  bare: string;
}

function sinceOf(sources: BriefSource[], now: string): string {
  const spans = sources.map(({ changed_since: { at, acknowledged } }) =>
    acknowledged ? "since you last looked" : `in the last ${age(at, now)}`,
  );
  return [...new Set(spans)].join(" or ");
}

function noteOf(section: Section, isEmpty: boolean, { sources, unreadable }: Briefing): string | undefined {
  if (section === "your_turn" || section === "blocked") {
    const strangers = sources.filter(({ me }) => me.length === 0).map(({ source }) => source);
    const where = strangers.length < sources.length ? ` for ${names(strangers)}` : "";
    if (strangers.length > 0)
      return `Unknown${where}: say who you are with --me, or "me" in the configuration.`;
  }
  const hasGaps = unreadable.length > 0 || sources.some(({ state }) => state !== "complete");
  const isMinor = section === "in_progress" || section === "stale" || section === "backlog";
  if (isEmpty && hasGaps && !isMinor) return "Unknown: none in what is mirrored so far.";
  const recent = sources.filter((each) => !each.closed_history && !each.changed_since.acknowledged);
  if (section !== "changed" || recent.length === 0) return undefined;
  const where = recent.length < sources.length ? ` of ${names(recent.map(({ source }) => source))}` : "";
  return `Unknown: what was closed before the first sync${where}.`;
}

/** So many mirrors that need no attention get a line each. More share one. */
const SOUND_LISTED = 5;

function sourceLines(sources: SourceStatus[], now: string): Outline["sources"] {
  const syncedMs = (source: SourceStatus): number => msOf(source.last_complete_at);
  const sound = sources.filter(
    (each) => each.state === "complete" && each.unknown.length === 0 && msOf(now) - syncedMs(each) < DAY_MS,
  );
  const lineOf = (source: SourceStatus): Outline["sources"][number] => ({
    name: printable(source.source),
    text: describeSource(source, now),
    sound: sound.includes(source),
    dir: source.dir,
  });
  const [oldest] = sound.toSorted((a, b) => syncedMs(a) - syncedMs(b));
  if (!oldest || sound.length <= SOUND_LISTED) return sources.map(lineOf);
  const open = sound.reduce((sum, source) => sum + (source.open ?? 0), 0);
  const text = `complete, synced at most ${age(oldest.last_complete_at, now)} ago, ${open} open`;
  const others = sources.filter((source) => !sound.includes(source));
  return [{ name: plural(sound.length, "mirror"), text, sound: true }, ...others.map(lineOf)];
}

/** Where space is short, only these show the quotes that are not new. */
export function isQuoted({ section }: OutlineSection): boolean {
  return section === "up_next" || section === "your_turn";
}

/** A row of `changed` has the change as its reason. */
function changeOf({ changes: [change], reasons }: BriefItem): string | undefined {
  if (change === "discussed" || change === reasons[0]) return undefined;
  return change === "opened" ? "new" : change;
}

/** What a row wants, why, and since when, for the formats that give them as one text. */
export function whyOf({ item, reason, change, age }: Line): string {
  return [item.wanted, reason, change, age].filter(Boolean).join(" · ");
}

export function outlineOf(briefing: Briefing, options: MarkOptions = {}): Outline {
  const { generated_at: now, sources, sections, omitted, bots, snoozed } = briefing;
  const short = shortNames(sources.map(({ source }) => source));
  const literal = (text: string, most?: number): string =>
    printable(options.untrusted ? revealed(text) : text, most);
  const lineOf = (item: BriefItem): Line => {
    const news = newsLines(item.news, now, { ...options, cause: item.quote });
    const isInNews = news.some(({ quote }) => quote !== null && quote.id === item.quote?.id);
    return {
      item,
      name: printable(`${short(item.source)}${item.reference}`) || "to-do",
      title: literal(item.title, 300),
      marks: itemMarksWithState(item, options),
      author: item.author && printable(item.author),
      reason: literal(item.reason, 500),
      age: age(item.since, now),
      // The title stands in for an empty description, and need not be read twice.
      quote:
        item.quote && item.quote.text !== item.title && !isInNews
          ? {
              author: printable(item.quote.author),
              text: literal(item.quote.text),
              marks: commentMarks(item.quote, options),
            }
          : null,
      change: changeOf(item),
      news,
      url: item.url,
      file: item.file,
    };
  };
  const upNext: OutlineSection = {
    section: "up_next",
    heading: "Up next",
    lines: briefing.up_next.map(lineOf),
    omitted: 0,
  };
  const next = new Set(briefing.up_next.map(identify));
  const isNext = ({ item }: Line): boolean => next.has(identify(item));
  const parts = SECTIONS.map((section): OutlineSection => {
    const count = sections[section].length + omitted[section];
    const title = section === "changed" ? `${TITLES.changed} ${sinceOf(sources, now)}` : TITLES[section];
    const note = noteOf(section, count === 0, briefing);
    const lines = sections[section].map(lineOf);
    const above = lines.filter(isNext).map(({ name }) => name);
    return {
      section,
      heading: count > 0 ? `${title} (${count})` : title,
      lines: lines.filter((line) => !isNext(line)),
      above: above.length > 0 ? `Under Up next: ${above.join(", ")}` : undefined,
      omitted: omitted[section],
      note: note && printable(note),
    };
  });
  const isShown = ({ lines, above, note }: OutlineSection): boolean =>
    lines.length > 0 || (above ?? note) !== undefined;
  const hidden = parts.filter((part) => !isShown(part) && part.omitted > 0).map(({ heading }) => heading);
  const leftOut = SECTIONS.reduce((sum, section) => sum + omitted[section], 0);
  return {
    sources: [
      ...sourceLines(sources, now),
      ...briefing.unreadable.map(({ dir, problem }) => ({
        name: printable(dir),
        text: `unknown. ${printable(problem)}`,
        sound: false,
      })),
    ],
    parts: [upNext, ...parts].filter(isShown),
    hidden: hidden.length > 0 ? `Left out: ${hidden.join(", ")}.` : undefined,
    bots:
      bots.items > 0 ? printable(`Bots: ${plural(bots.items, "item")} (${names(bots.logins)})`) : undefined,
    snoozed: snoozed > 0 ? `Snoozed: ${plural(snoozed, "item")}` : undefined,
    bare: `${briefing.headline}\n${plural(leftOut, "item")} left out.\n`,
  };
}
