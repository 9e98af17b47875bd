// A review's diff for the terminal: a unified diff, with our own remarks and the threads between its files.
import { printable } from "@x/format";
import { revealed } from "../invisible.js";
import type { Diff, DiffFile } from "../show/diff.js";
import { diffHeadBlocks, fileLine, groupBlocks, otherThreadBlocks, type Block } from "./blocks.js";
import { blockLines, layOut } from "./conversation-text.js";
import { paintedPatch } from "./diff-colours.js";
import { describeNoPatch } from "./diff-words.js";
import { colorsFor, type Colors, type TerminalOptions } from "./terminal.js";

/** A name as git writes it: in quotes and with escapes, if it has a character that is not plain. */
function quoted(name: string): string {
  const escaped = name.replace(/[\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}"\\]/gu, (character) =>
    Array.from(Buffer.from(character), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""),
  );
  return escaped === name ? name : `"${escaped}"`;
}

function fileLines(file: DiffFile, colors: Colors): string[] {
  const { path, previous_path, status, patch } = file;
  // A name could begin like a line of a patch, so the heading begins with a word of ours.
  const heading = colors.bold(printable(`File: ${revealed(fileLine(file))}`));
  if (patch === null) return ["", heading, colors.yellow(describeNoPatch(file))];
  const [from, to] = [quoted(`a/${previous_path ?? path}`), quoted(`b/${path}`)];
  const renaming =
    previous_path === null
      ? []
      : [`diff --git ${from} ${to}`, `rename from ${quoted(previous_path)}`, `rename to ${quoted(path)}`];
  const names = [
    ...renaming,
    `--- ${status === "added" ? "/dev/null" : from}`,
    `+++ ${status === "removed" ? "/dev/null" : to}`,
  ].map((line) => colors.bold(line));
  return ["", heading, ...names, ...paintedPatch(revealed(patch).split("\n"), colors)];
}

/** Each line starts with "#", so that no program takes a stranger's words, or a suggestion, for a part of the patch. */
function remarkLines(blocks: readonly Block[], width: number, colors: Colors): string[] {
  const lines = layOut(blocks, width - 2, colors).map((line) => `${colors.dim("#")} ${line}`.trimEnd());
  return lines.length > 0 ? ["", ...lines] : [];
}

/** The lines of a patch are never wrapped, so that other programs can read them. */
export function diffText(diff: Diff, options: TerminalOptions = {}): string {
  const colors = colorsFor(options);
  const width = Math.max(20, options.width ?? Infinity);
  const head = diffHeadBlocks(diff).flatMap((block) => blockLines(block, width, colors));
  const files = (diff.files ?? []).flatMap((file) => [
    ...fileLines(file, colors),
    ...remarkLines(
      file.threads.flatMap((thread) => groupBlocks(thread, {})),
      width,
      colors,
    ),
  ]);
  return `${[...head, ...files, ...remarkLines(otherThreadBlocks(diff, {}), width, colors)].join("\n")}\n`;
}
