// The CLI checks this file's types too, and finds the plugin's only through this line.
// eslint-disable-next-line @typescript-eslint/triple-slash-reference
/// <reference path="./markdown-it-footnote.d.ts" />
import type { Dialect } from "@x/format";
import markdownIt, { type MarkdownIt, type Token } from "markdown-it";
import footnotes from "markdown-it-footnote";
import { mathSyntax } from "./math-syntax.js";

/** The plugin takes time by the square of their number, so a text with more marks than this has no footnotes. */
const MAX_FOOTNOTE_MARKS = 500;
/** The forges take these for a part of the sentence if they stand at the end of a bare address. */
const TRAILING = "?!.,:;*_~'\"";

function newParser(): MarkdownIt {
  const parser = markdownIt({ html: true, linkify: true });
  // The renderer judges each address, in the form in which it was written.
  parser.validateLink = () => true;
  parser.normalizeLink = (url) => url;
  parser.normalizeLinkText = (url) => url;
  // An inline rule finds the addresses that have "://". This slow second pass would add only e-mail addresses.
  parser.core.ruler.disable("linkify");
  const matchAtStart = parser.linkify.matchAtStart.bind(parser.linkify);
  parser.linkify.matchAtStart = (text) => {
    const match = matchAtStart(text);
    if (!match) return match;
    let end = match.url.length;
    while (TRAILING.includes(match.url[end - 1] ?? "/")) end--;
    match.url = match.url.slice(0, end);
    return match;
  };
  return parser;
}

const plain = newParser();
const withMath = newParser().use(mathSyntax);
// No forge knows the form "^[a note]", and regular expressions such as "^[a-z]" look just like it.
const withFootnotes = newParser().use(mathSyntax).use(footnotes).disable("footnote_inline");

/** Reads a text as a program does that knows neither mathematics nor footnotes. */
export function parsePlainMarkdown(text: string): Token[] {
  return plain.parse(text, {});
}

export function parseMarkdown(text: string, { hasMathBrackets }: Dialect = {}): Token[] {
  const marks = text.split("[^", MAX_FOOTNOTE_MARKS + 2).length - 1;
  return (marks > 0 && marks <= MAX_FOOTNOTE_MARKS ? withFootnotes : withMath).parse(text, {
    hasMathBrackets,
  });
}
