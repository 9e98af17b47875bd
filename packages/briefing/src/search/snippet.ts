import { earlierPath, isSpeech, printable, type EarlierText } from "@x/mirror/read";
import { fileOf, type MirroredItem } from "../source/item.js";
import type { Spelling, Term } from "./query.js";
import { hashesOf, type Field } from "./word-index.js";
import { fold, piecesOf, spansOf, wordsOf } from "./words.js";

const BEFORE = 50;
const LENGTH = 180;

// These bound the work for one snippet, however long the item is. A text is looked at piece by piece.
const PIECE_LENGTH = 2000;
const PIECE_OVERLAP = 200;
/** Later pieces are looked at only if they have a term without accents, which is far quicker to tell. */
const MOST_FOLDED = 1000;
const MOST_SPLIT_INTO_WORDS = 500;

type Range = [start: number, end: number];

export interface Snippet {
  /** One line of the best matching text. */
  snippet: string;
  /** Where in `snippet` the terms stand, in UTF-16 units. */
  highlights: Range[];
  /** The file that holds that text. */
  file: string;
  /** The `id` of the comment or review that the text is of. Null for the item's own texts. */
  entry_id: string | null;
  /** That comment's address on the forge. */
  entry_url: string | null;
  snippet_author: string | null;
  /** Whether the text has since been edited or deleted. */
  earlier: boolean;
}

interface Passage extends Omit<Snippet, "snippet" | "highlights"> {
  text: string;
}

export interface SnippetRequest {
  terms: readonly Term[];
  fields: readonly Field[];
  /** Whether the item is known to have every term as it was typed. */
  exact: boolean;
  earlier: readonly EarlierText[];
}

export function fieldOf({ type }: EarlierText): Field {
  return type === "title" || type === "body" ? type : "comments";
}

/** The title is shown anyway, so it comes after the other current texts. */
function passagesOf(item: MirroredItem, { fields, earlier }: SnippetRequest): [Passage, ...Passage[]] {
  const own = {
    file: item.file,
    entry_id: null,
    entry_url: null,
    snippet_author: item.author?.login ?? null,
    earlier: false,
  };
  const commitText = (hash: string): string =>
    `commit ${hash} ${item.entries.find(({ type, sha }) => type === "commit" && sha === hash)?.body ?? ""}`;
  const current: Record<Field, Passage[]> = {
    commits: hashesOf(item).map((hash) => ({ ...own, text: commitText(hash).split("\n", 1).join() })),
    body: [{ ...own, text: item.body }],
    comments: item.entries.filter(isSpeech).map(({ body, file, id = null, url = null, author }) => ({
      ...{ text: body, file: fileOf(item, file), earlier: false },
      ...{ entry_id: id, entry_url: url, snippet_author: author?.login ?? null },
    })),
    title: [{ ...own, text: item.title }],
  };
  const searched = (["body", "comments", "commits", "title"] as const).filter((field) =>
    fields.includes(field),
  );
  const withdrawn = earlier
    .filter((text) => fields.includes(fieldOf(text)))
    .map((text) => ({
      ...{ text: text.text, file: earlierPath(item.key), earlier: true },
      ...{
        entry_id: fieldOf(text) === "comments" ? text.id : null,
        entry_url: null,
        snippet_author: text.author,
      },
    }));
  return [{ ...own, text: item.body }, ...searched.flatMap((field) => current[field]), ...withdrawn];
}

function standsAt(words: readonly string[], at: number, spelling: Spelling): boolean {
  return spelling.words.every(({ accepts }, offset) => accepts(words[at + offset] ?? ""));
}

/** More terms are better than fewer, and among equals, those that are as they were typed. */
function worthOf(text: string, terms: readonly Term[]): number {
  const words = wordsOf(text);
  return terms.reduce((sum, term) => {
    const found = term.find((spelling) => words.some((_, at) => standsAt(words, at, spelling)));
    return sum + (found ? 1 + Number(found.exact) / (terms.length + 1) : 0);
  }, 0);
}

function rangesIn(text: string, terms: readonly Term[]): { range: Range; exact: boolean }[] {
  const spans = Array.from(spansOf(text)).flatMap(({ 0: raw, index }) =>
    (raw === "_" ? [raw] : wordsOf(raw)).map((word) => ({ word, start: index, end: index + raw.length })),
  );
  const words = spans.map(({ word }) => word);
  const spellings = terms.flat();
  const found: ReturnType<typeof rangesIn> = [];
  for (const [at, { start }] of spans.entries()) {
    const spelling = spellings.find((each) => standsAt(words, at, each));
    const end = spelling && spans[at + spelling.words.length - 1]?.end;
    if (spelling && end !== undefined && start >= (found.at(-1)?.range[1] ?? 0)) {
      found.push({ range: [start, end], exact: spelling.exact });
    }
  }
  return found;
}

/** Moves a cut to a space nearby, or at least out of the middle of a character. */
function boundary(text: string, at: number): number {
  if (at <= 0 || at >= text.length) return Math.max(0, Math.min(at, text.length));
  const space = text.slice(at, at + 15).indexOf(" ");
  return space >= 0 ? at + space + 1 : at + Number(/[\udc00-\udfff]/.test(text.charAt(at)));
}

function excerpt(text: string, terms: readonly Term[]): Pick<Snippet, "snippet" | "highlights"> {
  const line = printable(text).replace(/\s+/g, " ");
  const found = rangesIn(line, terms);
  const [start, end] = (found.find(({ exact }) => exact) ?? found[0])?.range ?? [0, 0];
  const from = boundary(line, start - BEFORE);
  const to = boundary(line, Math.max(from + LENGTH, end));
  const lead = from > 0 ? "…" : "";
  const shift = lead.length - from;
  const shown = found.map(({ range }) => range).filter(([first, last]) => first >= from && last <= to);
  return {
    snippet: `${lead}${line.slice(from, to).trimEnd()}${to < line.length ? "…" : ""}`,
    highlights: shown.map(([first, last]) => [first + shift, last + shift]),
  };
}

/** The pieces of the passages that may have a term, each with a little of what is around it. */
function* likelyPieces(passages: readonly Passage[], terms: readonly Term[]): Generator<Passage> {
  const source = terms.flat().map(({ words }) => words.map(({ start }) => `(?=.*?${start})`).join(""));
  const mayHaveTerm = new RegExp(`^(?:${[...new Set(source)].join("|")})`, "s");
  let folded = 0;
  for (const passage of passages) {
    let from = 0;
    for (const { length } of piecesOf(passage.text, PIECE_LENGTH)) {
      const [start, end] = [from - PIECE_OVERLAP, (from += length) + PIECE_OVERLAP].map((at) =>
        boundary(passage.text, at),
      );
      const text = passage.text.slice(start, end);
      if (!mayHaveTerm.test(folded++ < MOST_FOLDED ? fold(text) : text.toLowerCase())) continue;
      yield { ...passage, text: `${start === 0 ? "" : "…"}${text}${end === passage.text.length ? "" : "…"}` };
    }
  }
}

/** From the first text that has the most terms; or the start of the description, if none is found. */
export function snippetOf(item: MirroredItem, request: SnippetRequest): Snippet {
  const { terms, exact } = request;
  const [description, ...passages] = passagesOf(item, request);
  const enough = exact ? terms.length + (terms.length - 0.5) / (terms.length + 1) : terms.length;
  let [best, worth, tried] = [{ ...description, text: description.text.slice(0, PIECE_LENGTH) }, 0, 0];
  for (const piece of terms.length > 0 ? likelyPieces(passages, terms) : []) {
    const own = worthOf(piece.text, terms);
    if (own > worth) [best, worth] = [piece, own];
    if (worth >= enough || ++tried >= MOST_SPLIT_INTO_WORDS) break;
  }
  const { text, ...origin } = best;
  return { ...excerpt(text, terms), ...origin };
}
