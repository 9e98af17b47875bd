import measure from "fast-string-truncated-width";
import picocolors from "picocolors";

export interface TerminalOptions {
  /** In columns. Default: no limit. */
  width?: number;
  /** Default: false. */
  color?: boolean;
}

export type Colors = ReturnType<typeof picocolors.createColors>;

export function colorsFor({ color = false }: TerminalOptions): Colors {
  return picocolors.createColors(color);
}

/** Text of one column to a character, with our own punctuation. Measuring any other is slow to start. */
const PLAIN = /^[ -~·“”…]*$/;

/** The columns that a line takes. Colours take none. */
export function widthOf(text: string): number {
  return PLAIN.test(text) ? text.length : measure(text).width;
}

/** The longest start of a text that fits, but at least one character. */
function head(text: string, width: number): string {
  let end = PLAIN.test(text) ? width : measure(text, { limit: width }).index;
  // The library can give a little too much where letters follow a character outside ASCII.
  while (end > 0 && widthOf(text.slice(0, end)) > width) end--;
  const cut = text.slice(0, Math.max(end, 0)).replace(/\p{Cs}$/u, "");
  return cut || String.fromCodePoint(text.codePointAt(0) ?? 32);
}

export function truncate(text: string, width: number): string {
  return width === Infinity || widthOf(text) <= width ? text : `${head(text, width - 1).trimEnd()}…`;
}

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** Breaks a line at spaces, and within a word only if that is too long and not an address. */
export function wrap(text: string, width: number): string[] {
  if (width === Infinity || widthOf(text) <= width) return [text];
  const lines: string[] = [];
  let [line, used] = ["", 0];
  for (let word of text.split(/(?<= )/)) {
    if (used > 0 && used + widthOf(word.trimEnd()) > width) {
      lines.push(line.trimEnd());
      [line, used] = ["", 0];
    }
    while (!/^https?:\/\//.test(word) && word.length > width / 2) {
      const start = head(word.slice(0, 8 * width), width);
      if (start.length >= word.trimEnd().length) break;
      lines.push(start);
      word = word.slice(start.length);
    }
    line += word;
    used += widthOf(word);
  }
  return [...lines, line];
}

export function paintOfPatchLine(line: string, { green, red, cyan }: Colors): (text: string) => string {
  return { "+": green, "-": red, "@": cyan }[line.charAt(0)] ?? String;
}
