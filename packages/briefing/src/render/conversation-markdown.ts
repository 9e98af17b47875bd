import { visibleProse } from "../assistant/visible-prose.js";
import type { Diff } from "../show/diff.js";
import type { Conversation } from "../show/show.js";
import { conversationBlocks, diffBlocks, type Block } from "./blocks.js";
import { diffFence, inline, link, page, quotation, type MarkdownOptions } from "./markdown.js";

function blockMarkdown({ type, text, url, nested, foldedAs }: Block, options: MarkdownOptions): string {
  if (type === "quote") {
    const quoted = quotation(options.untrusted ? visibleProse(text) : text);
    return options.folds && foldedAs
      ? `<details><summary>${foldedAs}</summary>\n\n${quoted}\n\n</details>`
      : quoted;
  }
  if (type === "code") return diffFence(text, options);
  const line = link(inline(text, options), url);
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
