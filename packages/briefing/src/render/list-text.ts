import { printable } from "@x/format";
import type { Hit } from "../search/search.js";
import type { ListItem } from "../facts/facts.js";
import { itemMarks, marked, reviewMarks, snippetMarks } from "./marks.js";
import { shortNames } from "./sources.js";
import { colorsFor, pad, truncate, widthOf, type Colors, type TerminalOptions } from "./terminal.js";
import { age } from "../words.js";

function stateOf({ state, draft }: ListItem): string {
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

function standingOf(item: ListItem): string {
  return reviewMarks(item)
    .map(({ text }) => text)
    .join(", ");
}

function namer(items: readonly ListItem[]): (item: ListItem) => string {
  const short = shortNames([...new Set(items.map(({ source }) => source))]);
  return (item) => printable(`${short(item.source)}${item.reference}`);
}

function lines(rows: string[]): string {
  return rows.map((row) => `${row}\n`).join("");
}

/** One line for each item, with no header. The first field is what `show` takes. */
export function tabSeparated(items: readonly (ListItem | Hit)[]): string {
  return lines(
    items.map((item) => {
      const { reference, state, title, labels, updated_at, author, source, url } = item;
      const fields = [
        reference.replace("#", ""),
        state,
        marked(itemMarks(item), title),
        labels.join(", "),
        updated_at,
        author,
        source,
        url,
      ];
      return [...fields, ...("snippet" in item ? [marked(snippetMarks(item), item.snippet)] : [])]
        .map((field) => printable(field ?? ""))
        .join("\t");
    }),
  );
}

const TITLE_COLUMNS = 40;

export function listTable(
  items: readonly ListItem[],
  options: TerminalOptions & { now?: string } = {},
): string {
  const { width = Infinity, now = new Date().toISOString() } = options;
  const colors = colorsFor(options);
  const column = (
    header: string,
    most: number,
    cell: (item: ListItem) => string,
    paint: (text: string) => string = String,
  ) => {
    const cells = items.map((item) => printable(cell(item), 300));
    const widest = cells.reduce((max, text) => Math.max(max, widthOf(text)), header.length);
    return { header, cells, paint, width: Math.min(most, widest) };
  };
  const title = column("TITLE", Infinity, (item) => marked(itemMarks(item), item.title));
  const labels = column("LABELS", 24, (item) => item.labels.join(", "), colors.dim);
  const author = column("AUTHOR", 18, (item) => item.author ?? "");
  const state = column("STATE", Infinity, stateOf, (text) => paintState(text, colors));
  const updated = column("UPDATED", Infinity, (item) => age(item.updated_at, now), colors.dim);
  const review = column("REVIEW", Infinity, (item) => standingOf(item).replace(/ requested/, ""));
  const id = column("ID", width / 2, namer(items), colors.bold);
  let columns = [id, title, state, ...(review.cells.some(Boolean) ? [review] : []), labels, author, updated];
  const room = (): number =>
    width - columns.reduce((sum, each) => sum + (each === title ? 0 : each.width + 2), 0);
  const hasDeleted = items.some((item) => item.state === "deleted");
  for (const spare of [labels, author, updated, review, ...(hasDeleted ? [] : [state])]) {
    // Where a review stands is worth a shorter title.
    const least =
      columns.includes(review) && [review, state].includes(spare) ? TITLE_COLUMNS * 0.75 : TITLE_COLUMNS;
    if (room() < Math.min(least, title.width)) columns = columns.filter((each) => each !== spare);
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
        ...itemMarks(hit),
        hit.state === "open" ? standingOf(hit) : "",
        hit.missing ? `lacks ${printable(hit.missing.join(" "), 30)}` : "",
        hit.details === "current" ? "" : "incomplete",
        ...snippetMarks(hit),
      ];
      const name = truncate(nameOf(hit), width / 2);
      const state = truncate(notes.filter(Boolean).join(", "), width - widthOf(name) - 4);
      const title = truncate(printable(hit.title, 300), width - widthOf(name) - widthOf(state) - 3);
      const first = `${colors.bold(name)} ${title}  ${paintState(state, colors)}`;
      return hit.snippet === "" ? [first] : [first, `    ${snippetLine(hit, width - 4, colors)}`];
    }),
  );
}
