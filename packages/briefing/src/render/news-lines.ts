// What a row says of an item's new comments, in every format. The strings still hold strangers' text.
import { printable } from "@x/format";
import { isNit } from "../activity/gist.js";
import type { Quote } from "../activity/quotes.js";
import { msOf } from "../entries.js";
import { revealed } from "../invisible.js";
import type { NewWords } from "../read/news.js";
import { age, names, plural } from "../words.js";
import { commentMarks, type MarkOptions } from "./marks.js";

export interface NewsLine {
  /** Such as "alice (approved), 2h ago", or "alice, bob, 2h ago: 4 more comments". */
  from: string;
  /** Null for those who are only named. */
  quote: { id: string | null; text: string; marks: string[] } | null;
}

const MOST_QUOTED = 3;
const MOST_NAMED = 12;
const VERDICT_WORDS = { approved: "approved", changes_requested: "requested changes" };

function nameWithVerdict({ author, verdict }: NewWords): string {
  return verdict ? `${author} (${VERDICT_WORDS[verdict]})` : author;
}

/**
 * Oldest first, and last those who are not quoted. `cause` is the quote that explains the row. Where that is of a
 * new comment, it stands for that comment.
 */
export function newsLines(
  news: readonly NewWords[],
  now: string,
  options: MarkOptions & { cause?: Quote | null } = {},
): NewsLine[] {
  const { cause, untrusted } = options;
  const from = (who: string, at: string | null): string => {
    const elapsed = age(at, now);
    return printable(`${who}, ${elapsed === "0m" ? "just now" : `${elapsed} ago`}`);
  };
  // Nits come last, and everybody's last words come before anybody's earlier ones.
  const quoted = news
    .flatMap((words) => words.quotes.map((quote, rank) => ({ words, rank, quote })))
    .sort((a, b) => Number(isNit(a.quote.text)) - Number(isNit(b.quote.text)) || a.rank - b.rank)
    .slice(0, MOST_QUOTED)
    .sort((a, b) => msOf(a.quote.at) - msOf(b.quote.at));
  const lines = quoted.map(({ words, quote }): NewsLine => {
    const { text } = cause?.id === quote.id ? cause : quote;
    return {
      from: from(quote.at === words.at ? nameWithVerdict(words) : words.author, quote.at),
      quote: {
        id: quote.id,
        text: printable(untrusted ? revealed(text) : text),
        marks: commentMarks(quote, options),
      },
    };
  });
  const unquoted = (each: NewWords): number =>
    Math.max(0, each.count - quoted.filter(({ words }) => words === each).length);
  const isTold = (each: NewWords): boolean =>
    unquoted(each) === 0 &&
    quoted.some(({ words, quote }) => words === each && (!each.verdict || quote.at === each.at));
  const others = news.filter((each) => !isTold(each));
  const [latest] = others;
  if (!latest) return lines;
  const more = others.reduce((sum, each) => sum + unquoted(each), 0);
  const who = from(names(others.map(nameWithVerdict), MOST_NAMED), latest.at);
  const count = more > 0 ? `: ${plural(more, lines.length > 0 ? "more comment" : "comment")}` : "";
  return [...lines, { from: who + count, quote: null }];
}

/** For a view that has room for one line: "new from alice, bob". */
export function describeNews(news: readonly NewWords[]): string {
  return news.length > 0 ? `new from ${names(news.map(nameWithVerdict), MOST_NAMED)}` : "";
}
