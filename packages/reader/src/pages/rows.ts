// The rows of lists, search results and the briefing.
import { itemMarks, plural, reviewMarks, type ListItem, type NewsLine } from "@x/briefing";
import {
  joined,
  line,
  lineWithCode,
  markPills,
  markup,
  newsHtml,
  type Content,
  type Html,
} from "@x/briefing/html";
import { facetUrl, itemUrl, keyOf, projectOf, type Site } from "../site.js";
import { labelLinks, NOBODY, pill, SENSE_TONES, statePill, time, titleOf } from "./parts.js";

export const PAGE_SIZE = 50;

export interface RowExtras {
  /** Lets an action come back to the row. */
  id?: string;
  /** The comment that the title leads to. */
  anchor?: string | null;
  /** Stands in place of who opened the item, and when. */
  facts?: Content[];
  below?: Content;
  news?: readonly NewsLine[];
  action?: Content;
}

export function itemRow(site: Site, item: ListItem, extras: RowExtras = {}): Html {
  const project = projectOf(site, item);
  const key = keyOf(project, item);
  const url = itemUrl(site, project, key);
  const href = url + (extras.anchor ? `#${extras.anchor}` : "");
  const author = item.author
    ? markup`<a href="${facetUrl(site, project, "author", item.author)}">${line(item.author)}</a>`
    : NOBODY;
  const facts = extras.facts ?? [
    markup`opened ${time(item.created_at, "day")} by ${author}`,
    item.updated_at?.slice(0, 10) !== item.created_at?.slice(0, 10) &&
      markup`updated ${time(item.updated_at, "day")}`,
    item.comments ? plural(item.comments, "comment") : "",
    item.details === "missing" && "details not mirrored yet",
  ];
  const standing = reviewMarks(item).map(({ text, sense }) => [" ", pill(SENSE_TONES[sense], text)]);
  const name = `${key.kind.noun} ${site.projects.length > 1 ? project.name : ""}${item.reference}`;
  return markup`<li${extras.id && markup` id="${extras.id}"`}>${statePill(item)}<div>${markPills(itemMarks(item))}<a class="title stop" href="${href}">${lineWithCode(titleOf(item))}</a>${labelLinks(site, project, item.labels)}
    <p class="meta">${joined([name, ...facts], " · ")}${standing}</p>${extras.below}${newsHtml(extras.news ?? [], (id) => `${url}#${id}`)}</div>${extras.action}</li>`;
}

export function rowList(rows: Content): Html {
  return markup`<ul class="rows">${rows}</ul>`;
}

export function pageCount(total: number): number {
  return Math.max(1, Math.ceil(total / PAGE_SIZE));
}

export function pager(page: number, total: number, urlOf: (page: number) => string): Content {
  const pages = pageCount(total);
  if (pages === 1) return "";
  return markup`<nav class="pager" aria-label="Pages">
    ${page > 1 && markup`<a class="button" rel="prev" href="${urlOf(page - 1)}">Previous</a>`}
    <span class="soft">Page ${page} of ${pages}</span>
    ${page < pages && markup`<a class="button" rel="next" href="${urlOf(page + 1)}">Next</a>`}</nav>`;
}
