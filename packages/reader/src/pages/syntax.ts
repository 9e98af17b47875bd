// Which piece of each line of a patch is a keyword, a string or a comment.
import type { NumberedLine } from "@x/format";
import hljs from "highlight.js/lib/common";

/** A run of characters that have one colour. */
export interface Piece {
  length: number;
  /** A class of highlight.js, or "" for plain text. */
  name: string;
}

/** The languages of the names and endings that highlight.js does not know as aliases. */
const LANGUAGES = new Map([
  ["gnumakefile", "makefile"],
  ["am", "makefile"],
  ["gemfile", "ruby"],
  ["rakefile", "ruby"],
  ["vue", "xml"],
  ["svelte", "xml"],
  ["pyi", "python"],
  ["m", "objectivec"],
]);

/** These classes have no colour of their own, so what is inside them keeps that of its surroundings. */
const UNCOLOURED = /^hljs-(function|params|punctuation|operator|property|class|tag)$/;

/** It goes by the name alone: to guess a language is slow, and often wrong. */
export function languageOf(path: string): string | undefined {
  const ending = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf(".")) + 1).toLowerCase();
  const language = LANGUAGES.get(ending) ?? ending;
  return language !== "txt" && hljs.getLanguage(language) ? language : undefined;
}

/** A hunk often starts within a block comment, whose words would then be taken for code. */
function startsInComment(code: string, language: string): boolean {
  const seemsSo =
    /^\s*\*([ /]|$)/m.exec(code)?.index === 0 || /\/\*|\s\*\/$/m.exec(code)?.[0].endsWith("*/") === true;
  return seemsSo && hljs.highlight("/* a */", { language }).value.startsWith('<span class="hljs-comment">');
}

/** The pieces of each of these lines, which are read as one text. */
function piecesOf(texts: readonly string[], language: string): Piece[][] {
  const code = texts.join("\n");
  const opening = startsInComment(code, language) ? "/*\n" : "";
  const html = hljs.highlight(opening + code, { language, ignoreIllegals: true }).value;
  const lines: Piece[][] = [[]];
  const open: string[] = [];
  for (const [token, name] of html.matchAll(/<span class="([\w-]+)[^"]*">|<\/span>|\n|[^<\n]+/g)) {
    if (name !== undefined) open.push(UNCOLOURED.test(name) ? (open.at(-1) ?? "") : name);
    else if (token === "</span>") open.pop();
    else if (token === "\n") lines.push([]);
    else lines.at(-1)?.push({ length: token.replace(/&[#\w]+;/g, "&").length, name: open.at(-1) ?? "" });
  }
  return opening ? lines.slice(1) : lines;
}

/** The pieces of each line of one hunk. Its old and its new text are read apart, since only they are programs. */
export function syntaxOf(hunk: readonly NumberedLine[], language: string): Map<NumberedLine, Piece[]> {
  const syntax = new Map<NumberedLine, Piece[]>();
  const lastRemoved = hunk.findLastIndex(({ type }) => type === "removed");
  const sides = [
    hunk.slice(0, lastRemoved + 1).filter(({ type }) => type === "removed" || type === "context"),
    hunk.filter(({ type }) => type === "added" || type === "context"),
  ];
  for (const side of sides.filter(({ length }) => length > 0)) {
    const pieces = piecesOf(
      side.map(({ text }) => text),
      language,
    );
    for (const [at, line] of side.entries()) syntax.set(line, pieces[at] ?? []);
  }
  return syntax;
}
