import { visibleProse } from "../assistant/visible-prose.js";
import type { Diff } from "../show/diff.js";
import type { Conversation } from "../show/show.js";
import { conversationBlocks, diffBlocks, quoteBlocks, type Block } from "./blocks.js";
import { diffFence, inline, link, page, quotation, type MarkdownOptions } from "./markdown.js";

function pieceMarkdown({ type, text }: Block, options: MarkdownOptions): string {
  if (type === "quote") return quotation(text);
  return type === "code" ? diffFence(text, options) : inline(text, options);
}

function blockMarkdown(block: Block, options: MarkdownOptions): string {
  const { type, text, url, path, nested, foldedAs } = block;
  if (type === "quote") {
    // What a page hides is removed from the whole text first, since a cut could open it up.
    const pieces = quoteBlocks({ ...block, text: options.untrusted ? visibleProse(text) : text });
    const quoted = pieces
      .map((piece) => pieceMarkdown(piece, options))
      .filter(Boolean)
      .join("\n\n");
    return options.folds && foldedAs
      ? `<details><summary>${foldedAs}</summary>\n\n${quoted}\n\n</details>`
      : quoted;
  }
  if (type === "code") return diffFence(text, options);
  const file = path === undefined ? "" : ` ${link(inline(path, options), path.replaceAll(" ", "%20"))}`;
  const line = link(inline(text, options), url) + file;
  if (type === "title") return `# ${line}`;
  if (type === "warning") return `**${line}**`;
  if (type === "fact" || type === "event") return `- ${line}`;
  return `${nested ? "###" : "##"} ${line}`;
}

function blocksMarkdown(blocks: readonly Block[], options: MarkdownOptions): string {
  const paragraphs: string[][] = [];
  for (const [at, block] of blocks.entries()) {
    const continuesList =
      (block.type === "fact" || block.type === "event") && blocks[at - 1]?.type === block.type;
    if (!continuesList) paragraphs.push([]);
    paragraphs.at(-1)?.push(blockMarkdown(block, options));
  }
  return page(
    paragraphs.map((lines) => lines.join("\n")),
    options,
  );
}

/** Each text is a block quotation under its author's name. */
export function conversationMarkdown(item: Conversation, options: MarkdownOptions = {}): string {
  return blocksMarkdown(conversationBlocks(item, options), options);
}

/** The list of changed files, or with `patches` each one's patch with its threads in place. */
export function diffMarkdown(diff: Diff, options: MarkdownOptions & { patches?: boolean } = {}): string {
  return blocksMarkdown(diffBlocks(diff, options.patches ?? false, options), options);
}
