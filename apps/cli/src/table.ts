import { printable } from "@x/format";

type Cell = string | number | null;

/** Aligns rows under their headings. The last column may be of any length. */
export function table(headings: readonly string[], rows: readonly Cell[][]): string {
  const texts = [headings, ...rows].map((row) => row.map((cell) => printable(String(cell ?? "-"))));
  const widths = headings.map((_, at) =>
    texts.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  );
  const pad = (text: string, at: number): string =>
    at < headings.length - 1 ? text.padEnd(widths[at] ?? 0) : text;
  return texts.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}
