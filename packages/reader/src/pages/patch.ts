import { patchLines, type PatchLine } from "@x/briefing";
import { Html } from "@x/briefing/html";
import type { ChangedFile, Thread } from "@x/format";
import { escapeCode } from "../markdown/code.js";

/** A thread's hunk can run from the top of a file down to its line. */
const THREAD_LINES = 4;
const ELEMENTS = { added: "ins", removed: "del", context: "div", hunk: "div", note: "div" };

function lineHtml({ type, text, old, new: current }: PatchLine): string {
  const name = ELEMENTS[type];
  const numbers = `${old === null ? "" : ` data-old="${old}"`}${current === null ? "" : ` data-new="${current}"`}`;
  return `<${name}${numbers || ' class="hunk"'}>${escapeCode(text)}</${name}>`;
}

export function patchHtml(lines: readonly PatchLine[]): Html {
  return new Html(lines.length > 0 ? `<div class="patch">${lines.map(lineHtml).join("")}</div>` : "");
}

/** Gives the lines that lead up to a thread's own: from its hunk, or else from the review's diff. */
export function threadCode(files: readonly ChangedFile[]): (thread: Thread) => PatchLine[] {
  const numbered = new Map<string, PatchLine[]>();
  return ({ hunk, path, line, side = "new", outdated }) => {
    if (hunk) return patchLines({ patch: hunk }).slice(-THREAD_LINES);
    if (path === null || line === null || outdated) return [];
    const lines =
      numbered.get(path) ?? patchLines({ patch: files.find((file) => file.path === path)?.patch ?? null });
    numbered.set(path, lines);
    const end = lines.findIndex((each) => each[side] === line) + 1;
    return lines.slice(Math.max(0, end - THREAD_LINES), end);
  };
}
