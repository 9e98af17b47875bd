// Which words of a patch's lines have changed.
import type { NumberedLine } from "@x/format";
import { diffArrays } from "diff/lib/diff/array.js";

/** Where a run of changed words starts and ends in its line's text. */
export type Span = [start: number, end: number];

/** Lines that replace others are compared only up to this length, and this many changed words, spaces and signs. */
const MOST_CHARS = 4000;
const MOST_EDITS = 100;
/** Where less than this share of the shorter text stays, it was rewritten, and marks would only be noise. */
const LEAST_KEPT = 0.5;

const TOKEN = /[\p{L}\p{M}\p{N}_]+|[ \t]+|[^]/gu;

type Line = Pick<NumberedLine, "type" | "text">;

/** Turns spans of several joined lines into spans of each. */
function byLine(texts: readonly string[], spans: readonly Span[]): Span[][] {
  let next = 0;
  return texts.map((text) => {
    const offset = next;
    next += text.length + 1;
    return spans
      .map(([start, end]): Span => [Math.max(start - offset, 0), Math.min(end - offset, text.length)])
      .filter(([start, end]) => start < end);
  });
}

function extend(spans: Span[], text: string, start: number, end: number): void {
  const last = spans.at(-1);
  // Two changed words with only a space between them read better as one change.
  if (last && text.slice(last[1], start).trim() === "" && start - last[1] <= 1) last[1] = end;
  else spans.push([start, end]);
}

/** The spans of each removed line, and then those of each added one. */
function compare(removed: readonly string[], added: readonly string[]): Span[][] {
  const [before, after] = [removed.join("\n"), added.join("\n")];
  if (before.length + after.length > MOST_CHARS) return [];
  const changes = diffArrays(before.match(TOKEN) ?? [], after.match(TOKEN) ?? [], {
    maxEditLength: MOST_EDITS,
  });
  const [gone, come]: [Span[], Span[]] = [[], []];
  let [old, now, kept] = [0, 0, 0];
  for (const change of changes ?? []) {
    const text = change.value.join("");
    if (change.removed) extend(gone, before, old, old + text.length);
    else if (change.added) extend(come, after, now, now + text.length);
    else kept += visibleLength(text);
    if (!change.added) old += text.length;
    if (!change.removed) now += text.length;
  }
  const isAlike = kept > 0 && kept >= LEAST_KEPT * Math.min(visibleLength(before), visibleLength(after));
  return isAlike ? [...byLine(removed, gone), ...byLine(added, come)] : [];
}

function visibleLength(text: string): number {
  return text.replace(/\s+/g, "").length;
}

/** The changed words of each line that has some. */
export function changedWords<Each extends Line>(lines: readonly Each[]): Map<Each, Span[]> {
  const words = new Map<Each, Span[]>();
  function mark(removed: Each[], added: Each[]): void {
    const texts = (side: Each[]): string[] => side.map(({ text }) => text);
    const spans = compare(texts(removed), texts(added));
    for (const [at, line] of [...removed, ...added].entries())
      if (spans[at]?.length) words.set(line, spans[at]);
  }
  let [removed, added]: [Each[], Each[]] = [[], []];
  function endRun(): void {
    // As many lines for as many are most often each a new form of its counterpart.
    if (removed.length === added.length)
      for (const [at, line] of removed.entries()) mark([line], added.slice(at, at + 1));
    else if (removed.length > 0 && added.length > 0) mark(removed, added);
    [removed, added] = [[], []];
  }
  for (const line of lines) {
    if (line.type === "note") continue;
    if (line.type !== "added" && (line.type !== "removed" || added.length > 0)) endRun();
    if (line.type === "removed") removed.push(line);
    if (line.type === "added") added.push(line);
  }
  endRun();
  return words;
}
