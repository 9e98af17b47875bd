import type { Quote } from "../activity/quotes.js";
import type { ListItem } from "../facts/facts.js";
import type { Change } from "../read/changes.js";
import type { NewWords } from "../read/news.js";
import type { SourceStatus } from "../source/status.js";

/** Most urgent first. */
export const SECTIONS = [
  "your_turn",
  "blocked",
  "ready",
  "needs_review",
  "unanswered",
  "changed",
  "in_progress",
  "stale",
  "backlog",
] as const;
export type Section = (typeof SECTIONS)[number];

export function bySection<T>(make: (section: Section) => T): Record<Section, T> {
  return Object.fromEntries(SECTIONS.map((section) => [section, make(section)])) as Record<Section, T>;
}

export interface BriefItem extends Omit<ListItem, "number"> {
  /** Null for a to-do about something that is neither an issue nor a merge request. */
  number: number | null;
  /** What the user is to do, such as "Review". Null where the row only informs. */
  wanted: string | null;
  /** For people. */
  reason: string;
  /** For programs: every code that applies, those of this section first. */
  reasons: string[];
  /** When the first reason arose. */
  since: string | null;
  /** What happened since the user last looked, whatever the section. */
  changes: Change[];
  /** Who has written since it was read, the latest first. */
  news: NewWords[];
  /** Null where no words caused it, as for a failing check. */
  quote: Quote | null;
}

/** Tells an item from all others in a briefing. */
export function identify({ dir, kind, number, url, title }: BriefItem): string {
  return `${dir} ${kind} ${number ?? url ?? title}`;
}

export function hasNews({ changes, news }: BriefItem): boolean {
  return changes.length + news.length > 0;
}

export interface BriefSource extends SourceStatus {
  me: string[];
  /** What `changed` is measured from: the last acknowledged briefing, or a plain time. */
  changed_since: { at: string; acknowledged: boolean };
}

export interface Charts {
  open_by_age: { label: string; count: number }[];
  /** For each of the last 14 days, oldest first. */
  activity: { day: string; opened: number; closed: number }[];
}

export interface Briefing {
  generated_at: string;
  headline: string;
  sources: BriefSource[];
  /** Mirrors that should be there, but could not be read. */
  unreadable: { dir: string; problem: string }[];
  /** About logins and labels that were given but occur nowhere, and about a mirror that would need its code. */
  warnings: string[];
  /** The five items to look at first, best first. They are also in their sections. */
  up_next: BriefItem[];
  sections: Record<Section, BriefItem[]>;
  /** How many items of each section were left out for space. */
  omitted: Record<Section, number>;
  /** How many items are not shown because they are snoozed. */
  snoozed: number;
  /** The items that are not shown because only bots were at work on them. */
  bots: { items: number; logins: string[] };
  charts: Charts;
}
