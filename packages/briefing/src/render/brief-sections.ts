// A briefing's sections as HTML, for the page of `brief` and for the reader.
import { joined, line, lineWithCode, markPills, markup, type Content } from "./html.js";
import { headlineParts } from "../brief/headline.js";
import { hasNews, type Briefing } from "../brief/types.js";
import type { NewsLine } from "./news-lines.js";
import type { Line, Outline, OutlineSection } from "./outline.js";

/** What a row says below its title. Its news is left to `newsHtml`. */
export interface RowContent {
  facts: Content[];
  quote: Content;
}

export interface SectionOptions {
  /** Lays out one row as an `<li>`. Where it gives nothing, the row links to the forge. */
  row?: (line: Line, content: RowContent) => Content;
  /** Cuts a section to `rows` rows, and links to the page that has all of them. */
  limit?: (section: OutlineSection["section"]) => { rows: number; href: string } | undefined;
}

/** `urlOf` gives the address of a comment, by its id. */
export function newsHtml(news: readonly NewsLine[], urlOf?: (id: string) => string): Content {
  return news.map(({ from, quote }) => {
    const who = quote?.id && urlOf ? markup`<a href="${urlOf(quote.id)}">${line(from)}</a>` : line(from);
    return markup`<blockquote class="snippet news">${markPills(quote?.marks ?? [])}<span class="soft"><b>New</b> from ${who}${quote && ":"}</span> ${quote && lineWithCode(quote.text)}</blockquote>`;
  });
}

function contentOf({ item, author, reason, change, age, quote }: Line): RowContent {
  return {
    facts: [
      item.wanted && markup`<b class="wanted">${item.wanted}</b>`,
      markup`<span class="reason">${line(reason)}</span>`,
      author && ["by ", line(author)],
      change && markup`<b class="change">${change}</b>`,
      age,
    ],
    quote:
      quote &&
      markup`<blockquote class="snippet">${markPills(quote.marks)}<span class="soft">${line(quote.author)}:</span> ${lineWithCode(quote.text)}</blockquote>`,
  };
}

/** Each of its counts leads to its section. */
export function headlineHtml(
  { headline }: Briefing,
  urlOf = (section: string): string => `#${section}`,
): Content {
  return headlineParts(headline).map(({ text, section }) =>
    section ? markup`<a href="${urlOf(section)}">${text}</a>` : text,
  );
}

function forgeRow({ name, title, marks, news, url, file }: Line, { facts, quote }: RowContent): Content {
  const heading = url
    ? markup`<a class="title stop" href="${url}">${lineWithCode(title)}</a>`
    : markup`<span class="title">${lineWithCode(title)}</span>`;
  return markup`<li><span class="pill state grey">${name}</span><div>${markPills(marks)}${heading}
    <p class="meta">${joined([...facts, markup`<code>${file}</code>`], " · ")}</p>${quote}${newsHtml(news)}</div></li>`;
}

/** `urlOf` gives the page of the mirror in a directory, if there is one. */
export function sourceList({ sources }: Outline, urlOf?: (dir: string) => string | undefined): Content {
  return sources.map(({ name, text, sound, dir }) => {
    const url = dir && urlOf?.(dir);
    return markup`<p class="meta source ${sound ? "green" : "amber"}"><b>${url ? markup`<a href="${url}">${name}</a>` : name}</b>: ${text}</p>`;
  });
}

export function briefingSections({ parts }: Outline, options: SectionOptions = {}): Content {
  return parts.map(({ section, heading, lines, above, omitted, note }) => {
    const limit = options.limit?.(section);
    const rows = lines.slice(0, limit?.rows).map((each) => {
      const content = contentOf(each);
      return options.row?.(each, content) ?? forgeRow(each, content);
    });
    const more = lines.length - rows.length;
    const withNews = lines.slice(rows.length).filter(({ item }) => hasNews(item)).length;
    const remarks = [
      more > 0 &&
        markup`<a href="${limit?.href}">Show ${more} more</a>${withNews > 0 && ` (${withNews} with news)`}`,
      omitted > 0 && `${omitted} more left out`,
      above,
      note,
    ];
    return markup`<section id="${section}"><h2>${heading}</h2>
      ${rows.length > 0 && markup`<ul class="rows">${rows}</ul>`}<p class="meta remarks">${joined(remarks, " · ")}</p></section>`;
  });
}
