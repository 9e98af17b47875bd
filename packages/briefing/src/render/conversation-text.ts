import { printable } from "@x/format";
import type { Conversation } from "../show/show.js";
import { conversationBlocks, quoteBlocks, type Block } from "./blocks.js";
import { paintedPatch } from "./diff-colours.js";
import { revealed } from "../invisible.js";
import { colorsFor, paintOfPatchLine, widthOf, wrap, type Colors, type TerminalOptions } from "./terminal.js";

/** Keeps a line's indentation, which `printable` would trim. */
function printableLines(text: string): string[] {
  if (text.trim() === "") return [];
  const lines = text.trimEnd().split(/\r\n|[\r\n]/);
  return lines.map((line) => printable(`|${line.replaceAll("\t", "    ")}`).slice(1));
}

export function blockLines(block: Block, width: number, colors: Colors): string[] {
  const { type, text, url, path } = block;
  if (block.suggestions) return quoteBlocks(block).flatMap((piece) => blockLines(piece, width, colors));
  // Behind a bar, a stranger's line cannot pass for another person's comment.
  const barred = (bar: string, line: string, paint: (text: string) => string = String): string[] =>
    wrap(line, width - 2).map((each) => `${colors.dim(bar)} ${paint(each)}`.trimEnd());
  if (type === "quote") return printableLines(text).flatMap((line) => barred("│", line));
  if (type === "code") {
    const code = printableLines(revealed(text));
    const painted = paintedPatch(code, colors);
    // A line is broken before it is painted, so one that is too wide goes without the marks of its changed words.
    return code.flatMap((line, at) =>
      barred(
        "┆",
        line,
        widthOf(line) <= width - 2 ? () => painted[at] ?? line : paintOfPatchLine(line, colors),
      ),
    );
  }
  const { bold, yellow, cyan, dim } = colors;
  const paint = { title: bold, fact: String, warning: yellow, heading: cyan, speaker: bold, event: dim }[
    type
  ];
  const lines = wrap(printable(type === "event" ? `· ${text}` : text), width).map((line) => paint(line));
  const address = url ?? path;
  return address ? [...lines, dim(printable(address))] : lines;
}

function needsSpace({ type, nested }: Block, before: Block | undefined): boolean {
  if (!before || nested) return false;
  // The description is set off from the head. Any other text stands right below the line that introduces it.
  if (type === "quote") return before.type !== "speaker" && !before.text.endsWith(":");
  return type === "heading" || type === "speaker" || (type === "event" && before.type !== "event");
}

export function layOut(all: readonly Block[], width: number, colors: Colors): string[] {
  const blocks = all.filter(({ text }) => text.trim() !== "");
  return blocks.flatMap((block, at) => {
    const indent = block.nested ? "  " : "";
    const own = blockLines(block, width - indent.length, colors).map((line) => `${indent}${line}`);
    return needsSpace(block, blocks[at - 1]) ? ["", ...own] : own;
  });
}

export function conversationText(item: Conversation, options: TerminalOptions = {}): string {
  const width = Math.max(20, options.width ?? Infinity);
  const colors = colorsFor(options);
  return `${layOut(conversationBlocks(item), width, colors).join("\n")}\n`;
}
