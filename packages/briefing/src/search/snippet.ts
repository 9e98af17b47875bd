import { isSpeech, printable } from "@x/mirror/read";
import { fileOf, type MirroredItem } from "../source/item.js";
import type { Term } from "./query.js";
import { fold, spansOf, wordsOf } from "./words.js";

const BEFORE = 50;
const LENGTH = 180;

type Range = [start: number, end: number];

export interface Snippet {
  /** One line of the best matching text. */
  snippet: string;
  /** Where in `snippet` the terms stand, in UTF-16 units. */
  highlights: Range[];
  /** The file that holds that text. */
  file: string;
}

function termsIn(text: string, terms: readonly Term[]): number {
  const folded = fold(text);
  if (!terms.some(({ words }) => words.every((word) => folded.includes(word)))) return 0;
  const spaced = ` ${wordsOf(text).join(" ")} `;
  return terms.filter(({ words, prefix }) => spaced.includes(` ${words.join(" ")}${prefix ? "" : " "}`))
    .length;
}

function rangesIn(text: string, terms: readonly Term[]): Range[] {
  const spans = Array.from(spansOf(text)).flatMap(({ 0: raw, index }) =>
    (raw === "_" ? [raw] : wordsOf(raw)).map((word) => ({ word, start: index, end: index + raw.length })),
  );
  const ranges: Range[] = [];
  for (const [at, { start }] of spans.entries()) {
    const term = terms.find(({ words, prefix }) =>
      words.every((word, offset) => {
        const found = spans[at + offset]?.word;
        return prefix && offset === words.length - 1 ? found?.startsWith(word) : found === word;
      }),
    );
    const end = term && spans[at + term.words.length - 1]?.end;
    if (end !== undefined && start >= (ranges.at(-1)?.[1] ?? 0)) ranges.push([start, end]);
  }
  return ranges;
}

/** Moves a cut to a space nearby, or at least out of the middle of a character. */
function boundary(text: string, at: number): number {
  if (at <= 0 || at >= text.length) return Math.max(0, Math.min(at, text.length));
  const space = text.slice(at, at + 15).indexOf(" ");
  return space >= 0 ? at + space + 1 : at + Number(/[\udc00-\udfff]/.test(text.charAt(at)));
}

function excerpt(text: string, terms: readonly Term[]): Omit<Snippet, "file"> {
  const line = printable(text).replace(/\s+/g, " ");
  const ranges = rangesIn(line, terms);
  const from = boundary(line, (ranges[0]?.[0] ?? 0) - BEFORE);
  const to = boundary(line, Math.max(from + LENGTH, ranges[0]?.[1] ?? 0));
  const lead = from > 0 ? "…" : "";
  const shift = lead.length - from;
  return {
    snippet: `${lead}${line.slice(from, to).trimEnd()}${to < line.length ? "…" : ""}`,
    highlights: ranges.filter(([, end]) => end <= to).map(([start, end]) => [start + shift, end + shift]),
  };
}

/** From the first text that holds the most terms. The title is shown anyway, so it comes last. */
export function snippetOf(item: MirroredItem, terms: readonly Term[]): Snippet {
  const passages = [
    { text: item.body, file: item.file },
    ...item.entries.filter(isSpeech).map(({ body, file }) => ({ text: body, file: fileOf(item, file) })),
    { text: item.title, file: item.file },
  ];
  let best = { text: item.body, file: item.file, count: 0 };
  for (const passage of passages) {
    const count = termsIn(passage.text, terms);
    if (count > best.count) best = { ...passage, count };
    if (count === terms.length) break;
  }
  return { ...excerpt(best.text, terms), file: best.file };
}
