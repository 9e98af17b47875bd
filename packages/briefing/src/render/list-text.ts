import { printable } from "@x/mirror/read";
import type { Hit } from "../search/search.js";
import type { Listing } from "../source/listing.js";
import { shortNames } from "./sources.js";
import { colorsFor, pad, truncate, widthOf, type Colors, type TerminalOptions } from "./terminal.js";
import { age } from "./words.js";

function stateOf({ state, draft }: Listing): string {
  return draft && state === "open" ? "draft" : state;
}

function paintState(state: string, colors: Colors): string {
  if (state.startsWith("open")) return colors.green(state);
  return state.startsWith("merged")
    ? colors.magenta(state)
    : state.startsWith("draft")
      ? colors.dim(state)
      : colors.red(state);
}

function namer(items: readonly Listing[]): (item: Listing) => string {
  const short = shortNames([...new Set(items.map(({ source }) => source))]);
  return (item) => printable(`${short(item.source)}${item.reference}`);
}

function lines(rows: string[]): string {
  return rows.map((row) => `${row}\n`).join("");
}

/** One line for each item, with no header. The first field is what `show` takes. */
export function tabSeparated(items: readonly (Listing | Hit)[]): string {
  return lines(
    items.map((item) => {
      const { reference, state, title, labels, updated_at, author, source, url } = item;
      const fields = [
        reference.replace("#", ""),
        state,
        title,
        labels.join(", "),
        updated_at,
        author,
        source,
        url,
      ];
      return [
        ...fields,
        ...("snippet" in item ? [`${item.earlier ? "[earlier text] " : ""}${item.snippet}`] : []),
      ]
        .map((field) => printable(field ?? ""))
        .join("\t");
    }),
  );
}

const TITLE_COLUMNS = 40;

export function listTable(
  items: readonly Listing[],
  options: TerminalOptions & { now?: string } = {},
): string {
  const { width = Infinity, now = new Date().toISOString() } = options;
  const colors = colorsFor(options);
  const column = (
    header: string,
    most: number,
    cell: (item: Listing) => string,
    paint: (text: string) => string = String,
  ) => {
    const cells = items.map((item) => printable(cell(item), 300));
    const widest = cells.reduce((max, text) => Math.max(max, widthOf(text)), header.length);
    return { header, cells, paint, width: Math.min(most, widest) };
  };
  const title = column("TITLE", Infinity, (item) => item.title);
  const labels = column("LABELS", 24, (item) => item.labels.join(", "), colors.dim);
  const author = column("AUTHOR", 18, (item) => item.author ?? "");
  const state = column("STATE", Infinity, stateOf, (text) => paintState(text, colors));
  const updated = column("UPDATED", Infinity, (item) => age(item.updated_at, now), colors.dim);
  let columns = [column("ID", width / 2, namer(items), colors.bold), title, state, labels, author, updated];
  const room = (): number =>
    width - columns.reduce((sum, each) => sum + (each === title ? 0 : each.width + 2), 0);
  for (const spare of [labels, author, updated, state]) {
    if (room() < Math.min(TITLE_COLUMNS, title.width)) columns = columns.filter((each) => each !== spare);
  }
  title.width = Math.min(title.width, Math.floor(room()));
  const row = (text: (each: typeof title) => string, paint?: (text: string) => string): string =>
    columns
      .map((each, at) => {
        const cell = truncate(text(each), each.width);
        return (paint ?? each.paint)(at < columns.length - 1 ? pad(cell, each.width) : cell);
      })
      .join("  ");
  return lines([
    row((each) => each.header, colors.dim),
    ...items.map((_, at) => row((each) => each.cells[at] ?? "")),
  ]);
}

/** Cuts a snippet to the width, keeping its first match in sight. */
function snippetLine({ snippet, highlights }: Hit, width: number, colors: Colors): string {
  let from = 0;
  const [start = 0] = highlights[0] ?? [];
  if (widthOf(snippet) > width) while (widthOf(snippet.slice(from, start)) > width / 3) from++;
  if (/^\p{Cs}/u.test(snippet.slice(from))) from++;
  const lead = from > 0 ? "…" : "";
  const text = truncate(snippet.slice(from), width - lead.length);
  let [painted, at] = [lead, 0];
  for (const [first, last] of highlights) {
    if (first - from >= text.length) break;
    painted +=
      text.slice(at, first - from) + colors.bold(colors.yellow(text.slice(first - from, last - from)));
    at = last - from;
  }
  return painted + text.slice(at);
}

export function hitsText(hits: readonly Hit[], options: TerminalOptions = {}): string {
  const width = Math.max(20, options.width ?? Infinity);
  const colors = colorsFor(options);
  const nameOf = namer(hits);
  return lines(
    hits.flatMap((hit) => {
      const notes = [
        stateOf(hit),
        hit.details === "current" ? "" : "incomplete",
        hit.earlier ? "earlier text" : "",
      ];
      const [name, state] = [truncate(nameOf(hit), width / 2), notes.filter(Boolean).join(", ")];
      const title = truncate(printable(hit.title, 300), width - widthOf(name) - state.length - 3);
      const first = `${colors.bold(name)} ${title}  ${paintState(state, colors)}`;
      return hit.snippet === "" ? [first] : [first, `    ${snippetLine(hit, width - 4, colors)}`];
    }),
  );
}
