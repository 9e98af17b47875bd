// What every format says, before it is laid out. Its strings still hold strangers' text.
import { printable } from "@x/mirror/read";
import { SECTIONS, type Briefing, type BriefItem, type BriefSource, type Section } from "../brief/types.js";
import { msOf } from "../entries.js";
import type { SourceStatus } from "../source/status.js";
import { describeSource, shortNames } from "./sources.js";
import { age, DAY_MS, names, plural } from "./words.js";

const TITLES: Record<Section, string> = {
  your_turn: "Your turn",
  blocked: "Blocked",
  ready: "Ready to merge",
  unanswered: "Unanswered",
  changed: "Changed",
  stale: "Stale",
};

export interface Line {
  /** Such as "acme/widgets#12". */
  name: string;
  title: string;
  reason: string;
  age: string;
  url: string | null;
  file: string;
}

export interface Part {
  section: Section;
  heading: string;
  lines: Line[];
  omitted: number;
  note?: string;
}

export interface Outline {
  /** `sound` is false for a mirror that is incomplete, or more than a day old. */
  sources: { name: string; text: string; sound: boolean }[];
  parts: Part[];
  /** Names the sections that had to be left out whole. */
  hidden?: string;
  bots?: string;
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
  if (isEmpty && hasGaps && section !== "stale") return "Unknown: none in what is mirrored so far.";
  const recent = sources.filter((each) => !each.closed_history && !each.changed_since.acknowledged);
  if (section !== "changed" || recent.length === 0) return undefined;
  const where = recent.length < sources.length ? ` of ${names(recent.map(({ source }) => source))}` : "";
  return `Unknown: what was closed before the first sync${where}.`;
}

/** So many mirrors that need no attention get a line each. More share one. */
const SOUND_LISTED = 5;

function sourceLines(sources: SourceStatus[], now: string): Outline["sources"] {
  const syncedMs = (source: SourceStatus): number => msOf(source.last_complete_at);
  const sound = sources.filter((each) => each.state === "complete" && msOf(now) - syncedMs(each) < DAY_MS);
  const lineOf = (source: SourceStatus): Outline["sources"][number] => ({
    name: printable(source.source),
    text: describeSource(source, now),
    sound: sound.includes(source),
  });
  const [oldest] = sound.toSorted((a, b) => syncedMs(a) - syncedMs(b));
  if (!oldest || sound.length <= SOUND_LISTED) return sources.map(lineOf);
  const open = sound.reduce((sum, source) => sum + (source.open ?? 0), 0);
  const text = `complete, synced at most ${age(oldest.last_complete_at, now)} ago, ${open} open`;
  const others = sources.filter((source) => !sound.includes(source));
  return [{ name: plural(sound.length, "mirror"), text, sound: true }, ...others.map(lineOf)];
}

export function outlineOf(briefing: Briefing): Outline {
  const { generated_at: now, sources, sections, omitted, bots } = briefing;
  const short = shortNames(sources.map(({ source }) => source));
  const lineOf = (item: BriefItem): Line => ({
    name: printable(`${short(item.source)}${item.reference}`) || "to-do",
    title: printable(item.title, 300),
    reason: printable(item.reason, 500),
    age: age(item.since, now),
    url: item.url,
    file: item.file,
  });
  const parts = SECTIONS.map((section): Part => {
    const count = sections[section].length + omitted[section];
    const title = section === "changed" ? `${TITLES.changed} ${sinceOf(sources, now)}` : TITLES[section];
    const note = noteOf(section, count === 0, briefing);
    return {
      section,
      heading: count > 0 ? `${title} (${count})` : title,
      lines: sections[section].map(lineOf),
      omitted: omitted[section],
      note: note && printable(note),
    };
  });
  const isShown = ({ lines, note }: Part): boolean => lines.length > 0 || note !== undefined;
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
    parts: parts.filter(isShown),
    hidden: hidden.length > 0 ? `Left out: ${hidden.join(", ")}.` : undefined,
    bots:
      bots.items > 0 ? printable(`Bots: ${plural(bots.items, "item")} (${names(bots.logins)})`) : undefined,
    bare: `${briefing.headline}\n${plural(leftOut, "item")} left out.\n`,
  };
}
