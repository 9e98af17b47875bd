// A briefing's sections as HTML, for the page of `brief` and for the reader.
import { joined, line, lineWithCode, markPills, markup, type Content } from "./html.js";
import type { Line, Outline, OutlineSection } from "./outline.js";

/** What a row says below its title. */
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

function contentOf({ author, reason, age, quote }: Line): RowContent {
  return {
    facts: [author && ["by ", line(author)], markup`<span class="reason">${line(reason)}</span>`, age],
    quote:
      quote &&
      markup`<blockquote class="snippet">${markPills(quote.marks)}<span class="soft">${line(quote.author)}:</span> ${lineWithCode(quote.text)}</blockquote>`,
  };
}

function forgeRow({ name, title, marks, url, file }: Line, { facts, quote }: RowContent): Content {
  const heading = url
    ? markup`<a class="title stop" href="${url}">${lineWithCode(title)}</a>`
    : markup`<span class="title">${lineWithCode(title)}</span>`;
  return markup`<li><span class="pill state grey">${name}</span><div>${markPills(marks)}${heading}
    <p class="meta">${joined([...facts, markup`<code>${file}</code>`], " · ")}</p>${quote}</div></li>`;
}

export function sourceList({ sources }: Outline): Content {
  return sources.map(
    ({ name, text, sound }) =>
      markup`<p class="meta source ${sound ? "green" : "amber"}"><b>${name}</b>: ${text}</p>`,
  );
}

export function briefingSections({ parts }: Outline, options: SectionOptions = {}): Content {
  return parts.map(({ section, heading, lines, above, omitted, note }) => {
    const limit = options.limit?.(section);
    const rows = lines.slice(0, limit?.rows).map((each) => {
      const content = contentOf(each);
      return options.row?.(each, content) ?? forgeRow(each, content);
    });
    const more = lines.length - rows.length;
    const remarks = [
      more > 0 && markup`<a href="${limit?.href}">Show ${more} more</a>`,
      omitted > 0 && `${omitted} more left out`,
      above,
      note,
    ];
    return markup`<section id="${section}"><h2>${heading}</h2>
      ${rows.length > 0 && markup`<ul class="rows">${rows}</ul>`}<p class="meta remarks">${joined(remarks, " · ")}</p></section>`;
  });
}
