import markdownIt, { type Token } from "markdown-it";

const parser = markdownIt({ html: true, linkify: true });
// The renderer judges each address, in the form in which it was written.
parser.validateLink = () => true;
parser.normalizeLink = (url) => url;
parser.normalizeLinkText = (url) => url;
// An inline rule finds the addresses that have "://". This slow second pass would add only e-mail addresses.
parser.core.ruler.disable("linkify");

export function parseMarkdown(text: string): Token[] {
  return parser.parse(text, {});
}
