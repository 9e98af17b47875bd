// Finds where a Markdown text has code, and what a forge's page would not show of it.
import type { MarkdownIt, Token } from "markdown-it";
import { hasCodeElement, hiddenInHtml } from "./html-spans.js";
import { afterAddress, watchingParser, type Findings } from "./inline-spans.js";

export type Span = [start: number, end: number];

export interface Spans {
  code: Span[];
  hidden: Span[];
}

const FOOTNOTE = /^ *\[\^([^\s[\]]+)\]:/gm;
const FOOTNOTE_USE = /\[\^([^\s[\]]+)\](?!:)/g;

let sharedParser: MarkdownIt | undefined;

class Finder {
  readonly spans: Spans = { code: [], hidden: [] };
  readonly #text: string;
  readonly #parser = (sharedParser ??= watchingParser());
  readonly #findings: Findings = { code: [], hidden: [], usedLabels: new Set() };
  readonly #lineStarts = [0];
  readonly #usedFootnotes: Set<string | undefined>;
  /** The end of what has been found again in the text. */
  #cursor = 0;

  constructor(text: string) {
    this.#text = text;
    for (const { index } of text.matchAll(/\n/g)) this.#lineStarts.push(index + 1);
    this.#usedFootnotes = new Set(Array.from(text.matchAll(FOOTNOTE_USE), ([, name]) => name?.toLowerCase()));
    const tokens: Token[] = [];
    this.#parser.block.parse(text, this.#parser, this.#findings, tokens);
    let lines: Span = [0, 0];
    for (const token of tokens) {
      // A table's cell has no lines of its own, so those of its row apply.
      if (token.map) lines = this.#spanOf(token.map);
      this.#visit(token, lines);
    }
    // Only now is it known which definitions are used.
    for (const { type, map, meta } of tokens) {
      if (type === "reference_definition" && map)
        this.#definition((meta as { label: string }).label, this.#spanOf(map));
    }
  }

  #spanOf([first, after]: [number, number]): Span {
    return [this.#lineStarts[first] ?? 0, (this.#lineStarts[after] ?? this.#text.length + 1) - 1];
  }

  #visit(token: Token, lines: Span): void {
    const { type, content, info } = token;
    const { code, hidden } = this.spans;
    if (type === "fence" || type === "code_block") code.push(lines);
    if (type === "fence") {
      // After the language, the first line of a fence is not shown.
      const rest = info.replace(/^\s*\S*\s*/, "");
      const end = lines[0] + this.#text.slice(...lines).search(/\n|$/);
      if (rest !== "") hidden.push([end - rest.length, end]);
    } else if (type === "html_block") {
      this.#place(content, lines, { code: [], hidden: hiddenInHtml(content.trimEnd()) });
      if (hasCodeElement(content)) code.push(lines);
    } else if (type === "inline") this.#place(content, lines, this.#inline(content));
    else if (type === "tr_close") {
      // A row's cells beyond those of the header are not shown.
      const from = Math.max(this.#cursor, lines[0]);
      const extra = this.#text.slice(from, lines[1]).search(/[^\s|>]/);
      if (extra >= 0) hidden.push([from + extra, lines[1]]);
    }
  }

  #inline(content: string): Spans {
    const findings = { ...this.#findings, code: [], hidden: [] as Span[] };
    this.#parser.inline.parse(content, this.#parser, findings, []);
    // The parser knows no footnotes. The forges show only those that the text refers to.
    const notes = [...content.matchAll(FOOTNOTE)];
    for (const [at, { index, 1: name }] of notes.entries()) {
      const end = (notes[at + 1]?.index ?? content.length + 1) - 1;
      if (notes[0]?.index === 0 && !this.#usedFootnotes.has(name?.toLowerCase()))
        findings.hidden.push([index, end]);
    }
    return findings;
  }

  /**
   * Adds spans that count in a block's `content`. That is the block's lines without the marks of the lists and quotations
   * around it, and without the backslash of a "\|" in a table, so each of its other pieces can be found again in the text.
   */
  #place(content: string, [from, to]: Span, found: Spans): void {
    const places = new Uint32Array(content.length + 1);
    this.#cursor = Math.max(this.#cursor, from);
    const source = this.#text.slice(0, to);
    for (const { 0: piece, index } of content.matchAll(/[^ \t\n|]+|\||[ \t\n]/g)) {
      const isSpace = " \t\n".includes(piece);
      const start = isSpace ? this.#cursor : Math.max(this.#cursor, source.indexOf(piece, this.#cursor));
      for (let at = 0; at < piece.length; at++) places[index + at] = start + at;
      if (!isSpace) this.#cursor = start + piece.length;
    }
    for (const kind of ["code", "hidden"] as const) {
      for (const [start, end] of found[kind]) {
        const last = (places[end - 1] ?? 0) + Number(!" \t\n".includes(content.charAt(end - 1)));
        this.spans[kind].push([places[start] ?? 0, last]);
      }
    }
  }

  /** People write comments as definitions that nothing uses, such as "[//]: # (a comment)". */
  #definition(label: string, [from, end]: Span): void {
    const source = this.#text.slice(from, end);
    // Only the first definition of a label counts.
    if (!this.#findings.usedLabels.delete(label)) this.spans.hidden.push([from + source.indexOf("["), end]);
    else if (this.#findings.references?.[label]?.title)
      this.spans.hidden.push([from + afterAddress(this.#parser, source, source.indexOf("]:") + 2) + 1, end]);
  }
}

/** Lines must end in "\n". */
export function spansOf(text: string): Spans {
  return new Finder(text).spans;
}
