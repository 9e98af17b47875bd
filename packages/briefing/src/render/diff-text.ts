// A review's diff for the terminal: a unified diff, with our own remarks between its files.
import { printable } from "@x/format";
import { revealed } from "../invisible.js";
import type { Diff, DiffFile } from "../show/diff.js";
import { diffHeadBlocks, fileLine } from "./blocks.js";
import { blockLines } from "./conversation-text.js";
import { describeNoPatch } from "./diff-words.js";
import { colorsFor, paintOfPatchLine, type Colors, type TerminalOptions } from "./terminal.js";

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
  const hunks = revealed(patch).split("\n");
  return ["", heading, ...names, ...hunks.map((line) => paintOfPatchLine(line, colors)(line))];
}

/** The lines of a patch are never wrapped, so that other programs can read them. */
export function diffText(diff: Diff, options: TerminalOptions = {}): string {
  const colors = colorsFor(options);
  const head = diffHeadBlocks(diff).flatMap((block) =>
    blockLines(block, Math.max(20, options.width ?? Infinity), colors),
  );
  return `${[...head, ...(diff.files ?? []).flatMap((file) => fileLines(file, colors))].join("\n")}\n`;
}
