import type { Briefing, Section } from "../brief/types.js";
import { outlineOf, type Line } from "./outline.js";
import { colorsFor, truncate, widthOf, wrap, type Colors, type TerminalOptions } from "./terminal.js";

const TINTS = {
  your_turn: "magenta",
  blocked: "red",
  ready: "green",
  unanswered: "yellow",
  changed: "cyan",
  stale: "reset",
} as const satisfies Record<Section, keyof Colors>;

/** A title is cut to make room for its reason, but not below this. */
const TITLE_COLUMNS = 48;

function itemLines(line: Line, width: number, colors: Colors, tint: (text: string) => string): string[] {
  const { title, url, file } = line;
  const name = truncate(line.name, width - 6);
  const why = `${line.reason} · ${line.age}`;
  const room = width - widthOf(name) - 3;
  const beside = room - widthOf(why) - 2;
  const below = (text: string, paint: (text: string) => string): string[] =>
    wrap(text, width - 4).map((each) => `    ${paint(each)}`);
  const where = below(url === null ? file : `${url}  ${file}`, colors.dim);
  const start = `  ${colors.bold(name)} `;
  if (beside >= Math.min(TITLE_COLUMNS, widthOf(title))) {
    return [`${start}${truncate(title, beside)}  ${tint(why)}`, ...where];
  }
  return [`${start}${truncate(title, room)}`, ...below(why, tint), ...where];
}

export function briefingText(briefing: Briefing, options: TerminalOptions & { bare?: boolean } = {}): string {
  const width = Math.max(20, options.width ?? Infinity);
  const colors = colorsFor(options);
  const { sources, parts, bots, bare } = outlineOf(briefing);
  if (options.bare) return bare;
  const flow = (text: string, paint: (text: string) => string, indent = ""): string[] =>
    wrap(text, width - indent.length).map((line) => `${indent}${paint(line)}`);
  const blocks = [
    [
      ...sources.flatMap(({ name, text, complete }) =>
        flow(`${name}: ${text}`, complete ? colors.dim : colors.yellow),
      ),
      ...flow(briefing.headline, colors.bold),
    ],
    ...parts.map(({ section, heading, lines, omitted, note }) => {
      const tint = colors[TINTS[section]];
      const more = omitted > 0 ? `, ${omitted} left out` : "";
      return [
        ...flow(`${heading}${more}`, (text) => colors.bold(tint(text))),
        ...lines.flatMap((line) => itemLines(line, width, colors, tint)),
        ...(note === undefined ? [] : flow(note, colors.dim, "  ")),
      ];
    }),
    ...(bots === undefined ? [] : [flow(bots, colors.dim)]),
  ];
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}
