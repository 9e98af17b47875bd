import { plural } from "../words.js";
import type { BriefSource, Section } from "./types.js";

const HEADLINE_WORDS: [Section, string][] = [
  ["your_turn", "for you"],
  ["blocked", "blocked"],
  ["ready", "ready"],
  ["needs_review", "to review"],
  ["unanswered", "unanswered"],
  ["changed", "changed"],
  ["backlog", "in your backlog"],
];

export function headlineOf(
  counts: Record<Section, number>,
  sources: BriefSource[],
  unreadable: number,
): string {
  const found = HEADLINE_WORDS.filter(([section]) => counts[section] > 0)
    .map(([section, words]) => `${counts[section]} ${words}`)
    .join(", ");
  const incomplete = unreadable + sources.filter(({ state }) => state !== "complete").length;
  if (incomplete > 0)
    return `${found || "Nothing found so far"}; ${plural(incomplete, "mirror")} incomplete.`;
  if (sources.some(({ unknown }) => unknown.length > 0)) return `${found || "Nothing found so far"}.`;
  return `${found || (sources.every(({ me }) => me.length > 0) ? "Nothing needs you" : "Nothing new")}.`;
}

/** Cuts a headline into its counts, each with its section, and the words between them. */
export function headlineParts(headline: string): { text: string; section: Section | undefined }[] {
  return headline.split(/(\d+ [a-z ]+)/).map((text) => ({
    text,
    section: HEADLINE_WORDS.find(([, words]) => text.replace(/^\d+ /, "") === words)?.[0],
  }));
}
