// markdown-it only parses. Every tag is written here or in the files imported below, so these show all that a text
// can put on a page.
import { escape, Html } from "@x/briefing/html";
import type { Token } from "markdown-it";
import { Anchors, PageIds } from "./anchors.js";
import { codeBlock, escapeCode, HIGHLIGHT_CHARS } from "./code.js";
import { footnoteMark, footnoteStart, wayBack } from "./footnotes.js";
import { expandShorthand, linkStart, media, type Links, type Target } from "./links.js";
import { Formulas, withoutMarkdownEscapes } from "./math.js";
import { Nesting } from "./nesting.js";
import { parseMarkdown } from "./parser.js";
import { attributeOf, IGNORED_TAGS, PAIRED_TAGS, SINGLE_TAGS, splitTags, type Tag } from "./raw-html.js";

/** A longer text is shown as it was typed. */
const MARKDOWN_CHARS = 1_000_000;

const TASK = /^\[([ xX])\]\s/;
const ALERT = /^\[!(note|tip|important|warning|caution)\]$/i;
/** An editor may write a pasted image's size after it, as in "![](a.png){width=900 height=50%}". */
const IMAGE_SIZE = /^\{(?: ?(?:width|height)="?[\d.]+(?:px|%)?"?){1,2}\}/;

/** The page's own headings take the first two levels. */
function elementFor(tag: string): string {
  return /^h\d$/.test(tag) ? `h${Math.min(6, Number(tag[1]) + 2)}` : tag;
}

function attribute(token: Token, name: string): string {
  return String(token.attrGet(name) ?? "");
}

class Renderer {
  readonly #links: Links;
  readonly #anchors: Anchors;
  readonly #formulas = new Formulas();
  readonly #nesting = new Nesting();
  #highlightChars = HIGHLIGHT_CHARS;

  constructor(links: Links, anchors: Anchors) {
    this.#links = links;
    this.#anchors = anchors;
  }

  document(tokens: Token[]): string {
    return this.#tokens(tokens) + this.#nesting.closeAll();
  }

  #tokens(tokens: Token[]): string {
    let html = "";
    let previous: Token | undefined;
    for (const [at, token] of tokens.entries()) {
      if (previous?.type === "image") token.content = token.content.replace(IMAGE_SIZE, "");
      previous = token;
      if (token.nesting === 1) html += this.#open(token, tokens, at);
      else html += token.nesting === -1 ? this.#nesting.close() : this.#leaf(token);
    }
    return html;
  }

  #open(token: Token, tokens: Token[], at: number): string {
    if (token.hidden) return this.#nesting.open(token.tag, "", "");
    if (token.tag === "a") return this.#link(token, tokens[at + 1]);
    if (token.type === "footnote_block_open")
      return this.#nesting.closeAll() + this.#nesting.open("ol", '<ol class="footnotes">', "</ol>");
    if (token.type === "footnote_open")
      return this.#nesting.open("li", footnoteStart(token, this.#anchors), "</li>");
    const name = elementFor(token.tag);
    const id = this.#anchors.idOf(token);
    if (id) return this.#nesting.open(name, `<${name} id="${id}">`, `</${name}>`);
    // The marks of a task and of an alert are the first words of the first paragraph.
    const words = tokens[at + 1]?.type === "paragraph_open" ? (tokens[at + 2]?.children ?? []) : [];
    return this.#nesting.open(name, startTag(name, token, words), `</${name}>`);
  }

  /** Several texts of a page can have the same heading, and a link means the one in its own text. */
  #target(url: string): Target | undefined {
    const id = url.startsWith("#") && this.#anchors.target(url.slice(1));
    return id ? { href: `#${id}` } : this.#links.address(url);
  }

  #link(token: Token, label: Token | undefined): string {
    const target = this.#target(attribute(token, "href"));
    if (!target) return this.#nesting.open("a", "", "");
    if (token.info === "auto" && label) {
      // A video is attached by putting its bare address in the text.
      const isMedia = target.saved !== undefined && target.saved.as !== "download";
      label.content = isMedia ? "" : (target.label ?? label.content);
      if (isMedia) return this.#nesting.open("a", media(target, "", false), "");
    }
    return this.#nesting.open("a", linkStart(target), "</a>");
  }

  #leaf(token: Token): string {
    switch (token.type) {
      case "inline":
        return this.#tokens(token.children ?? []);
      case "softbreak":
      case "hardbreak":
        return "<br>\n";
      case "hr":
        return "<hr>";
      case "code_inline":
        return `<code>${escapeCode(token.content)}</code>`;
      case "math":
        return this.#math(token);
      case "footnote_ref":
        return footnoteMark(token, this.#anchors, this.#nesting.isInside("a"));
      case "footnote_anchor":
        return wayBack(token, this.#anchors);
      case "code_block":
      case "fence":
        if (token.info.trim() === "math") return this.#math(token);
        return this.#code(token.content, token.info.trim().split(/\s/, 1).join());
      case "image":
        return this.#media(attribute(token, "src"), token.content);
      case "html_block":
      case "html_inline":
        return Array.from(splitTags(token.content), (part, at) =>
          // In HTML, "&lt;" is already how the author writes "<".
          typeof part === "string"
            ? this.#text(escape(part).replaceAll("&amp;", "&"))
            : this.#place(this.#anchors.idOf(token, at)) + this.#tag(part),
        ).join("");
      default:
        return this.#text(escape(token.content));
    }
  }

  #text(html: string): string {
    const nesting = this.#nesting;
    const isLiteral = nesting.isInside("a") || nesting.isInside("code") || nesting.isInside("pre");
    return isLiteral ? html : expandShorthand(html, this.#links);
  }

  #code(code: string, language: string): string {
    const isOwnSuggestion = /^suggestion(:|$)/.test(language) && !this.#nesting.isInside("blockquote");
    const suggestion = isOwnSuggestion && this.#links.suggestion?.(code);
    if (suggestion) return suggestion;
    const highlight = language !== "" && code.length <= this.#highlightChars;
    if (highlight) this.#highlightChars -= code.length;
    return codeBlock(code, language, highlight);
  }

  /** A formula that cannot be rendered is shown as it was typed. */
  #math({ type, content, markup, block }: Token): string {
    const isFence = type === "fence";
    const isInCode = this.#nesting.isInside("code") || this.#nesting.isInside("pre");
    if (isInCode && !block) return escapeCode(markup);
    const mayHaveEscapes = this.#links.dialect?.unescapesMath && !isFence && !markup.startsWith("$`");
    const unescaped = mayHaveEscapes ? withoutMarkdownEscapes(content, block) : content;
    const mathml =
      this.#formulas.render(unescaped, block) ??
      (unescaped === content ? undefined : this.#formulas.render(content, block));
    if (mathml) return block ? `<p class="formula" tabindex="0">${mathml}</p>` : mathml;
    return block ? codeBlock(isFence ? content : markup, "", false) : `<code>${escapeCode(markup)}</code>`;
  }

  #place(id: string | undefined): string {
    return id
      ? this.#nesting.openRaw("span", `<span id="${id}">`, "</span>") + this.#nesting.closeRaw("span")
      : "";
  }

  #media(url: string | undefined, alt: string): string {
    return media(url ? this.#links.address(url) : undefined, alt, this.#nesting.isInside("a"));
  }

  #tag(tag: Tag): string {
    const { name, isEnd } = tag;
    if (IGNORED_TAGS.has(name)) return "";
    if (SINGLE_TAGS.has(name)) return `<${name}>`;
    if (name === "img" || name === "video")
      return isEnd ? "" : this.#media(attributeOf(tag, "src"), attributeOf(tag, "alt") ?? "");
    if (name !== "a" && !PAIRED_TAGS.has(name)) return escape(tag.source);
    const element = elementFor(name);
    if (isEnd) return this.#nesting.closeRaw(element);
    if (name === "a") {
      const href = attributeOf(tag, "href");
      const target = href ? this.#target(href) : undefined;
      return target ? this.#nesting.openRaw("a", linkStart(target), "</a>") : "";
    }
    const isUnfolded = name === "details" && /\sopen\b/i.test(tag.source);
    return this.#nesting.openRaw(
      element,
      isUnfolded ? "<details open>" : plainStart(element),
      `</${element}>`,
    );
  }
}

/** What scrolls sideways must be reachable by keyboard. */
function plainStart(name: string): string {
  return name === "table" || name === "pre" ? `<${name} tabindex="0">` : `<${name}>`;
}

/** Takes the mark of a task or an alert out of `words`, since the tag stands for it. */
function startTag(name: string, token: Token, words: Token[]): string {
  const first = words[0]?.type === "text" ? words[0] : undefined;
  const task = name === "li" && first && TASK.exec(first.content);
  if (task) {
    first.content = first.content.slice(task[0].length);
    const state = task[1] === " " ? 'aria-label="To do"' : 'checked aria-label="Done"';
    return `<li class="task"><input type="checkbox" disabled ${state}> `;
  }
  const alert = name === "blockquote" && first && ALERT.exec(first.content)?.[1]?.toLowerCase();
  if (alert) {
    words.splice(0, 2);
    return `<blockquote class="alert ${alert}"><strong>${alert}</strong>`;
  }
  if (!token.attrs) return plainStart(name);
  if (name === "ol") return `<ol start="${Number(attribute(token, "start"))}">`;
  // The page's policy forbids style attributes, which is how the parser aligns a table's cells.
  return `<${name} class="${/center|right/.exec(attribute(token, "style"))?.[0] ?? "left"}">`;
}

/** Renders a stranger's Markdown. The result loads nothing from another host, and runs nothing. */
export function renderMarkdown(text: string, links: Links): Html {
  if (text.length > MARKDOWN_CHARS) return new Html(codeBlock(text, "", false));
  const tokens = parseMarkdown(text, links.dialect);
  return new Html(new Renderer(links, new Anchors(tokens, links.ids ?? new PageIds())).document(tokens));
}
