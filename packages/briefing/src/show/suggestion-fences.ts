// Finds the suggested changes in a comment. It needs no Markdown parser, which `show` would be slower to start with.

export interface Fence {
  /** What follows the word "suggestion" and a colon, such as "-2+1". */
  counts: string;
  lines: string[];
  /** Its first line in the text, and the one after its last. */
  from: number;
  to: number;
}

const OPENING = /^( *)((?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/;
const LIST_ITEM = /^ *(?:[-*+]|\d{1,9}[.)]) +/;
/** Markdown takes a line that is indented further than this for code, and not for a fence. */
const MOST_INDENT = 3;

export function linesIn(text: string): string[] {
  return text.split(/\r\n?|\n/);
}

function closes(line: string, marks: string, mostIndent: number): boolean {
  const [, indent = "", found = ""] = /^( *)(`{3,}|~{3,})[ \t]*$/.exec(line) ?? [];
  return found.startsWith(marks) && indent.length <= mostIndent;
}

/** A suggestion in a quotation is somebody else's and may be about other lines, so it is not among these. */
export function suggestionFences(text: string): Fence[] {
  if (!text.includes("suggestion")) return [];
  const lines = linesIn(text.trimEnd());
  const fences: Fence[] = [];
  let [listIndent, isInComment] = [0, false];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    if (isInComment || /^ {0,3}<!--/.test(line)) {
      isInComment = !line.includes("-->");
      continue;
    }
    listIndent = LIST_ITEM.exec(line)?.[0].length ?? (/^\S/.test(line) ? 0 : listIndent);
    const [, spaces = "", bullet = "", marks, language = ""] = OPENING.exec(line) ?? [];
    const indent = spaces.length + bullet.length;
    if (marks === undefined || indent > listIndent + MOST_INDENT) continue;
    const from = at++;
    while (at < lines.length && !closes(lines[at] ?? "", marks, listIndent + MOST_INDENT)) at++;
    if (!/^suggestion(:|$)/.test(language)) continue;
    const inside = lines
      .slice(from + 1, at)
      .map((each) => each.slice(Math.min(indent, each.search(/[^ ]|$/))));
    fences.push({ counts: language.slice("suggestion:".length), lines: inside, from, to: at + 1 });
  }
  return fences;
}
