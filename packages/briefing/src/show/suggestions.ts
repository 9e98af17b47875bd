// A suggested change as the lines that go and the lines that come. Every view takes them from here.
import {
  fileAt,
  groupBy,
  numberedLines,
  type ChangedFile,
  type LineRange,
  type NumberedLine,
  type RecordedSuggestion,
  type Thread,
} from "@x/format";
import { revealed } from "../invisible.js";
import { linesIn, suggestionFences, type Fence } from "./suggestion-fences.js";
import { rangeOf } from "./thread-lines.js";

export interface Suggestion extends LineRange {
  /** The lines that go. Null if the mirror does not have them all. */
  removed: string[] | null;
  /** The lines that come. */
  added: string[];
  /** The forge says that it was committed. Absent otherwise. */
  applied?: true;
}

/** Where the lines that go may be found, besides a thread's own hunk. */
export interface CodeSources {
  /** The normaliser's `suggestionsCountLines`. */
  countsLines: boolean;
  /** The diff of the current head. */
  files: readonly ChangedFile[];
  /** Gives the lines of the whole file, in the commit that a thread was written on. */
  fileOf?: ((thread: Thread) => string[] | undefined) | undefined;
}

/** A fence reaches no further than this above its line, and below it. */
const MOST_COUNTED = 100;

function countedRange(line: number, { counts }: Fence): LineRange {
  const [, above, below] = /^(?:-(\d+))?(?:\+(\d+))?$/.exec(counts) ?? [];
  const count = (digits = "0"): number => Math.min(Number(digits), MOST_COUNTED);
  return { start_line: Math.max(1, line - count(above)), line: line + count(below) };
}

function whole(lines: string[] | undefined, { start_line, line }: LineRange): string[] | undefined {
  return lines?.length && lines.length === line - start_line + 1
    ? lines.map((each) => each.replace(/\r$/, ""))
    : undefined;
}

function linesOfPatch(patch: string | null | undefined, range: LineRange): string[] | undefined {
  const isInRange = ({ new: number }: NumberedLine): boolean =>
    number !== null && number >= range.start_line && number <= range.line;
  return whole(
    numberedLines(patch ?? null)
      .filter(isInRange)
      .map(({ text }) => text),
    range,
  );
}

function removedLines(
  thread: Thread,
  range: LineRange,
  { files, fileOf }: CodeSources,
): string[] | undefined {
  // Lines that the review has already removed cannot be replaced.
  if (thread.side === "old" || thread.start_side === "old") return undefined;
  const written = thread.written_on ?? range;
  return (
    linesOfPatch(thread.hunk, written) ??
    // In today's diff, the same numbers mean the same lines only if the forge says that they have not changed.
    (thread.outdated === false ? linesOfPatch(fileAt(thread.path, files)?.patch, range) : undefined) ??
    whole(fileOf?.(thread)?.slice(written.start_line - 1, written.line), written)
  );
}

/**
 * The numbers to give the lines that go, so that they are as many as those lines. A push may have made the thread's
 * range longer or shorter since it was written, and a fence may count past the end of its file.
 */
function rangeOfLines(range: LineRange, removed: string[] | null, written: LineRange | undefined): LineRange {
  if (!removed || whole(removed, range)) return range;
  const { start_line } = written ?? range;
  return { start_line, line: start_line + removed.length - 1 };
}

/** Lets lines be recognised after a parser has changed their indentation, or written out their invisible characters. */
function keyOf(lines: readonly string[]): string {
  return revealed(lines.join("")).replace(/\s+/g, "");
}

/** Gives a function that finds the suggestion for the lines of each fence in turn. None is given twice. */
export function suggestionFinder<Each extends { added: string[] }>(
  suggestions: readonly Each[] = [],
): (lines: readonly string[]) => Each | undefined {
  const waiting = groupBy(suggestions.toReversed(), ({ added }) => keyOf(added));
  return (lines) => waiting.get(keyOf(lines))?.pop();
}

/** A comment's further suggestions stay as they were typed. Each repeats its lines, so without a limit a short comment could fill the memory. */
const MOST_SUGGESTIONS = 20;

/** The suggestions in a comment of a thread. `recorded` are those that the forge lists with it. */
export function suggestionsIn(
  body: string,
  thread: Thread,
  recorded: readonly RecordedSuggestion[] | undefined,
  sources: CodeSources,
): Suggestion[] {
  const own = rangeOf(thread);
  if (!own) return [];
  const recordOf = suggestionFinder(recorded);
  return suggestionFences(body)
    .slice(0, MOST_SUGGESTIONS)
    .map((fence) => {
      const range = sources.countsLines ? countedRange(own.line, fence) : own;
      const record = recordOf(fence.lines);
      const removed = record?.removed.length
        ? record.removed
        : (removedLines(thread, range, sources) ?? null);
      return {
        ...rangeOfLines(range, removed, record ? undefined : thread.written_on),
        removed,
        added: fence.lines,
        ...(record?.applied && { applied: true }),
      };
    });
}

/** Cuts a text at its suggestions. */
export function piecesOf(text: string, suggestions: readonly Suggestion[] = []): (string | Suggestion)[] {
  if (suggestions.length === 0) return [text];
  const [lines, find] = [linesIn(text), suggestionFinder(suggestions)];
  const pieces: (string | Suggestion)[] = [];
  let at = 0;
  for (const fence of suggestionFences(text)) {
    const suggestion = find(fence.lines);
    if (!suggestion) continue;
    pieces.push(lines.slice(at, fence.from).join("\n"), suggestion);
    at = fence.to;
  }
  return [...pieces, lines.slice(at).join("\n")].map((piece) =>
    typeof piece === "string" ? piece.replace(/^\n+/, "") : piece,
  );
}

/** The lines that go and come, as those of a patch. */
export function suggestionLines({ removed, added }: Suggestion): NumberedLine[] {
  const typed = (type: NumberedLine["type"], texts: string[]): NumberedLine[] =>
    texts.map((text) => ({ type, text, old: null, new: null }));
  return [...typed("removed", removed ?? []), ...typed("added", added)];
}
