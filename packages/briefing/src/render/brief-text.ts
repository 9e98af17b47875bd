import type { Briefing } from "../brief/types.js";
import { marked } from "./marks.js";
import { isQuoted, outlineOf, whyOf, type Line, type OutlineSection } from "./outline.js";
import { colorsFor, truncate, widthOf, wrap, type Colors, type TerminalOptions } from "./terminal.js";

const TINTS = {
  up_next: "magenta",
  your_turn: "magenta",
  blocked: "red",
  ready: "green",
  needs_review: "blue",
  unanswered: "yellow",
  changed: "cyan",
  in_progress: "reset",
  stale: "reset",
  backlog: "reset",
} as const satisfies Record<OutlineSection["section"], keyof Colors>;

/** A title is cut to make room for its reason, but not below this. */
const TITLE_COLUMNS = 48;

type Piece = [text: string, paint: (text: string) => string];

/** Sets pieces side by side on as few indented lines as hold them. */
function pack(pieces: Piece[], width: number): string[] {
  const lines: string[] = [];
  let room = -1;
  for (const [text, paint] of pieces) {
    for (const part of wrap(text, width - 4)) {
      const isBeside = widthOf(part) + 2 <= room;
      lines.push(isBeside ? `${lines.pop() ?? ""}  ${paint(part)}` : `    ${paint(part)}`);
      room = (isBeside ? room - 2 : width - 4) - widthOf(part);
    }
  }
  return lines;
}

function itemLines(line: Line, width: number, colors: Colors, part: OutlineSection): string[] {
  const { url, file, quote } = line;
  const title = marked(line.marks, line.title);
  const tint = colors[TINTS[part.section]];
  const name = truncate(line.name, width - 6);
  const why = whyOf(line);
  const room = width - widthOf(name) - 3;
  const beside = room - widthOf(why) - 2;
  const start = `  ${colors.bold(name)} `;
  const where = [file, url ?? ""].filter(Boolean).map((text): Piece => [text, colors.dim]);
  const quoted = (marks: string[], who: string, text: string): string =>
    `    ${truncate(marked(marks, `${who}: “${text}`), width - 5)}”`;
  const said = [
    ...(quote && isQuoted(part) ? [quoted(quote.marks, quote.author, quote.text)] : []),
    ...line.news.flatMap(({ from, quote: words }) =>
      words
        ? quoted(words.marks, `New from ${from}`, words.text)
        : pack([[`New from ${from}`, String]], width),
    ),
  ];
  if (beside >= Math.min(TITLE_COLUMNS, widthOf(title))) {
    return [`${start}${truncate(title, beside)}  ${tint(why)}`, ...said, ...pack(where, width)];
  }
  return [`${start}${truncate(title, room)}`, ...said, ...pack([[why, tint], ...where], width)];
}

export function briefingText(briefing: Briefing, options: TerminalOptions & { bare?: boolean } = {}): string {
  const width = Math.max(20, options.width ?? Infinity);
  const colors = colorsFor(options);
  const { sources, parts, hidden, bots, snoozed, bare } = outlineOf(briefing);
  if (options.bare) return bare;
  const flow = (text: string, paint: (text: string) => string, indent = ""): string[] =>
    wrap(text, width - indent.length).map((line) => `${indent}${paint(line)}`);
  const blocks = [
    [
      ...sources.flatMap(({ name, text, sound }) =>
        flow(`${name}: ${text}`, sound ? colors.dim : colors.yellow),
      ),
      ...flow(briefing.headline, colors.bold),
    ],
    ...parts.map((part) => {
      const { section, heading, lines, above, omitted, note } = part;
      const tint = colors[TINTS[section]];
      const more = omitted > 0 ? `, ${omitted} left out` : "";
      return [
        ...flow(`${heading}${more}`, (text) => colors.bold(tint(text))),
        ...(above === undefined ? [] : flow(above, colors.dim, "  ")),
        ...lines.flatMap((line) => itemLines(line, width, colors, part)),
        ...(note === undefined ? [] : flow(note, colors.dim, "  ")),
      ];
    }),
    [hidden, snoozed, bots].flatMap((text) => (text === undefined ? [] : flow(text, colors.dim))),
  ].filter((lines) => lines.length > 0);
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}
