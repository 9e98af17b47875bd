// Tells which parts of a text are code, as a forge's own parser would.
import markdownIt, { type Token } from "markdown-it";

const parser = markdownIt({ html: true });

/** Every token, those within a paragraph too. */
export function tokensOf(text: string): Token[] {
  return parser.parse(text, {}).flatMap((token) => [token, ...(token.children ?? [])]);
}

/** Whether a fence has a closing line. Its content is all the lines between that and its first. */
export function isClosed({ map, content }: Token): boolean {
  const [first = 0, end = 0] = map ?? [];
  return end - first - 2 === content.split("\n").length - 1 && (content === "" || content.endsWith("\n"));
}
