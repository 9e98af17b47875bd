import type { Briefing } from "../brief/types.js";
import { inline, link, page, type MarkdownOptions } from "./markdown.js";
import { marked } from "./marks.js";
import { isQuoted, outlineOf, whyOf, type Line, type OutlineSection } from "./outline.js";

function itemLines(line: Line, part: OutlineSection, options: MarkdownOptions): string {
  const { item, name, title, marks, age, quote, url, file } = line;
  const text = (raw: string): string => inline(raw, options);
  const label = url === null ? `**${text(name)}**` : link(text(name), url);
  // Each line begins with words of ours, so that a stranger's cannot start a heading or a list.
  const quoted = [
    ...(quote && isQuoted(part)
      ? [marked(quote.marks, `**${text(quote.author)}**: “${text(quote.text)}”`)]
      : []),
    ...line.news.map(({ from, quote: words }) =>
      marked(words?.marks ?? [], `**New from ${text(from)}**${words ? `: “${text(words.text)}”` : ""}`),
    ),
  ];
  const said = quoted.map((each) => `\n  > ${each}`).join("");
  if (item.withheld) return `- ${label}: deleted · ${age}`;
  return `- ${label} ${marked(marks, `“${text(title)}”`)}: ${text(whyOf(line))} · \`${file}\`${said}`;
}

export function briefingMarkdown(
  briefing: Briefing,
  options: MarkdownOptions & { bare?: boolean } = {},
): string {
  const { sources, parts, hidden, snoozed, bots, bare } = outlineOf(briefing, options);
  if (options.bare) return bare;
  const text = (raw = ""): string => inline(raw, options);
  const blocks = [
    "# Briefing",
    sources.map((source) => `- **${text(source.name)}**: ${text(source.text)}`).join("\n"),
    briefing.headline,
    ...parts.flatMap((part) => [
      `## ${part.heading}`,
      text(part.above),
      [
        ...part.lines.map((line) => itemLines(line, part, options)),
        ...(part.omitted > 0 ? [`- ${part.omitted} more left out`] : []),
      ].join("\n"),
      text(part.note),
    ]),
    ...[hidden, snoozed, bots].map(text),
  ];
  return page(blocks, options);
}
