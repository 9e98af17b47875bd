import type { Found } from "../search/results.js";
import type { Hit } from "../search/search.js";
import type { ListItem } from "../facts/facts.js";
import { inline, page, type MarkdownOptions } from "./markdown.js";
import { itemMarks, marked, reviewMarks, snippetMarks } from "./marks.js";
import { shortNames } from "./sources.js";
import { plural } from "../words.js";

function itemLines(item: ListItem | Hit, name: string, options: MarkdownOptions): string {
  const text = (raw: string): string => inline(raw, options);
  if (item.withheld) return `- **${text(name)}** · deleted · ${item.kind}`;
  const facts = [
    item.draft && item.state === "open" ? "draft" : item.state,
    item.kind,
    ...reviewMarks(item).map((mark) => mark.text),
    item.author && `by ${item.author}`,
    item.updated_at && `updated ${item.updated_at.slice(0, 10)}`,
    item.comments && plural(item.comments, "comment"),
    item.labels.length > 0 && `labels: ${item.labels.join(", ")}`,
    item.details !== "current" && "incomplete",
    "missing" in item && `lacks: ${item.missing?.join(" ")}`,
  ];
  const line = `- **${text(name)}** ${marked(itemMarks(item, options), `“${text(item.title)}”`)} · ${text(facts.filter(Boolean).join(" · "))}`;
  if (!("snippet" in item) || item.snippet === "") return line;
  const marks = snippetMarks(item, options).map((mark) => ` (${mark})`);
  return `${line}\n  > **${text(item.snippet_author ?? "unknown")}**${marks.join("")}: “${text(item.snippet)}”`;
}

/** The result of `list` or `search`. With `itemsOnly`, it goes on from an earlier part and has no heading. */
export function foundMarkdown(
  found: Pick<Found<ListItem | Hit>, "items" | "total" | "sources" | "notes" | "gaps">,
  options: MarkdownOptions & { itemsOnly?: boolean } = {},
): string {
  const short = shortNames(found.sources.map(({ source }) => source));
  const items = found.items
    .map((item) => itemLines(item, short(item.source) + item.reference, options))
    .join("\n");
  if (options.itemsOnly) return items && `${items}\n`;
  const notes = [...found.notes, ...found.gaps].map((note) => `Note: ${inline(note, options)}`);
  return page([`# ${plural(found.total, "item")}`, ...notes, items], options);
}
