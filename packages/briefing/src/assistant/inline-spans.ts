// Finds the code and the hidden parts within one paragraph, heading or cell.
import markdownIt, { type Env, type MarkdownIt, type StateInline, type Token } from "markdown-it";
import { hasCodeElement, hiddenInHtml } from "./html-spans.js";
import type { Span, Spans } from "./spans.js";

/** What the parser hands to every rule. It fills in the text's link definitions itself. */
export interface Findings extends Env, Spans {
  /** The labels of the definitions that a link uses. */
  usedLabels: Set<unknown>;
}

/** A link's title and a picture's description show only to somebody who looks for them. */
function hiddenInLink(state: StateInline, link: Token, [start, end]: Span): Span[] {
  const { src, md } = state;
  const isImage = link.type === "image";
  const labelStart = start + (isImage ? 2 : 1);
  const labelEnd = md.helpers.parseLinkLabel(state, labelStart - 1);
  const label = src.slice(labelStart, labelEnd).trim();
  if (!isImage && label === "") return [[start, end]];
  // A forge describes a pasted picture as "image".
  const spans: Span[] = isImage && !/^(image)?$/i.test(label) ? [[labelStart, labelEnd]] : [];
  if (link.attrGet("title") && !link.meta) spans.push([afterAddress(md, src, labelEnd + 2) + 1, end - 1]);
  return spans;
}

/** Where the address ends that is the next thing from `from` on. */
export function afterAddress({ helpers }: MarkdownIt, text: string, from: number): number {
  const start = from + text.slice(from).search(/[^\s>]|$/);
  return Math.max(start, helpers.parseLinkDestination(text, start, text.length).pos);
}

/** `tokens` are those that a rule has just made of the text at `span`. */
function record(state: StateInline, tokens: Token[], span: Span): void {
  const findings = state.env as Findings;
  const token = tokens.find(({ type }) => type !== "text");
  if (token?.type === "code_inline") findings.code.push(span);
  else if (token?.type === "html_inline") {
    for (const [start, end] of hiddenInHtml(token.content))
      findings.hidden.push([span[0] + start, span[0] + end]);
    if (hasCodeElement(token.content)) findings.code.push([span[0], state.src.length]);
  } else if (token && token.markup !== "autolink") {
    findings.usedLabels.add((token.meta as { label?: string } | null)?.label);
    findings.hidden.push(...hiddenInLink(state, token, span));
  }
}

/** The parser does not say where in a paragraph a token stands, so a rule of ours runs its rules and watches them. */
export function watchingParser(): MarkdownIt {
  const parser = markdownIt({ html: true });
  parser.validateLink = () => true;
  parser.normalizeLink = (url) => url;
  const rules = parser.inline.ruler.getRules("");
  parser.inline.ruler.before("text", "watch", (state, isLookahead) => {
    const [start, count] = [state.pos, state.tokens.length];
    if (isLookahead || !"`<[!".includes(state.src.charAt(start))) return false;
    if (!rules.some((rule) => rule(state, false))) return false;
    record(state, state.tokens.slice(count), [start, state.pos]);
    return true;
  });
  return parser;
}
