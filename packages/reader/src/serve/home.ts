// The briefing as a page, for all mirrors or for one.
import {
  brief,
  hasNews,
  identify,
  keepOnly,
  listSnoozed,
  newsLines,
  outlineOf,
  withNews,
  type Brief,
  type Line,
  type ListItem,
  type NewWords,
  type OutlineSection,
  type Snoozed,
} from "@x/briefing";
import {
  briefingSections,
  headlineHtml,
  joined,
  markup,
  sourceList,
  type Content,
  type RowContent,
} from "@x/briefing/html";
import { empty, notices, time } from "../pages/parts.js";
import { itemRow, rowList } from "../pages/rows.js";
import { projectOf, projectUrl, type Project, type Site } from "../site.js";
import { confirmation, DISMISS, itemButton, ownPath, rowId, SNOOZE, UNSNOOZE } from "./buttons.js";
import type { RequestContext } from "./context.js";
import { pageReply, type Reply } from "./reply.js";
import { whoForms } from "./who.js";

/** A longer section ends in a link to all of it. */
const ROWS_SHOWN = 10;
const QUIET_ROWS_SHOWN = 3;

/** The backlog and what is stale get little room, unless they have news. */
function rowsShown(part: OutlineSection | undefined): number {
  if (part?.section !== "backlog" && part?.section !== "stale") return ROWS_SHOWN;
  const withNews = part.lines.findLastIndex(({ item }) => hasNews(item)) + 1;
  return Math.min(ROWS_SHOWN, Math.max(QUIET_ROWS_SHOWN, withNews));
}

function idOf(site: Site, item: Pick<ListItem, "dir" | "kind" | "number">): string {
  return rowId(projectOf(site, item).slug, item);
}

/** A to-do that is of no item has no page here, and keeps the row that links to the forge. */
function briefingRow(
  site: Site,
  pageId: string,
  { item, news }: Line,
  { facts, quote }: RowContent,
): Content {
  if (item.number === null) return undefined;
  const listed = { ...item, number: item.number };
  const button = item.state === "open" || item.reasons.includes("todo") ? SNOOZE : DISMISS;
  // There is nothing to snooze about a change that has been told, or about an item that the mirror does not have.
  const hasButton = item.updated_at !== null && (button === SNOOZE || item.reasons.includes("mentioned"));
  return itemRow(site, listed, {
    id: idOf(site, listed),
    facts,
    // With news, the item's page opens on its overview of that.
    anchor: news.length > 1 ? undefined : (news[0]?.quote?.id ?? (quote ? item.quote?.id : undefined)),
    below: quote,
    news,
    action: hasButton && itemButton(site, pageId, listed, button),
  });
}

function snoozedSection(
  site: Site,
  pageId: string,
  items: (Snoozed & { news: NewWords[] })[],
  now: string,
): Content {
  const rows = items.map((item) =>
    itemRow(site, item, {
      id: idOf(site, item),
      facts: [item.until ? ["until ", time(item.until)] : "until it is next your turn"],
      news: newsLines(item.news, now),
      action: itemButton(site, pageId, item, UNSNOOZE),
    }),
  );
  return (
    rows.length > 0 &&
    markup`<details class="snoozed" id="snoozed"><summary>Snoozed (${rows.length})</summary>${rowList(rows)}</details>`
  );
}

/** Only the rows that are on the page are offered, so "Mark all as read" leaves the news of the others. */
function rememberPage(
  context: RequestContext,
  { briefing, offers }: Brief,
  lines: Line[],
  snoozed: Snoozed[],
): string {
  const { site, shownPages } = context;
  const items = lines.map(({ item }) => item);
  const withRows = items.flatMap(({ number, ...item }) => (number === null ? [] : { ...item, number }));
  const shown = items.filter(hasNews).length;
  return shownPages.remember({
    path: ownPath(context),
    offers: Array.from(offers(keepOnly(briefing, items.map(identify))), ([dir, offer]) => [
      projectOf(site, { dir }).slug,
      offer,
    ]),
    rows: [...withRows, ...snoozed].map((item) => idOf(site, item)),
    snoozedAt: Object.fromEntries(snoozed.map((item) => [idOf(site, item), item.snoozed_at])),
    news: { shown, unshown: Object.values(briefing.sections).flat().filter(hasNews).length - shown },
  });
}

function projectLinks(site: Site): Content {
  const links = site.projects.map(
    (project) => markup`<a href="${projectUrl(site, project)}">${project.name}</a>`,
  );
  return markup`<details class="meta remarks" id="projects"><summary>Projects (${links.length})</summary>${joined(links, " · ")}</details>`;
}

export function homeReply(context: RequestContext, project?: Project): Reply {
  const { site, storage, path, params } = context;
  const [mirrors, unreadable] = project ? [[project.mirror], []] : [context.mirrors, context.unreadable];
  const whole = brief(mirrors, { ...storage, unreadable });
  const { briefing } = whole;
  const outline = outlineOf(briefing);
  const unfolded = params.getAll("all");
  const rowsOf = (name: OutlineSection["section"]): number =>
    unfolded.includes(name) ? Infinity : rowsShown(outline.parts.find(({ section }) => section === name));
  const snoozed = withNews(mirrors, listSnoozed(mirrors, storage), storage);
  const lines = outline.parts.flatMap(({ section, lines: all }) => all.slice(0, rowsOf(section)));
  const pageId = rememberPage(context, whole, lines, snoozed);
  const sections = briefingSections(outline, {
    row: (each, content) => briefingRow(site, pageId, each, content),
    limit(name) {
      const query = new URLSearchParams([...unfolded, name].map((each) => ["all", each]));
      return { rows: rowsOf(name), href: `${site.root}${path}?${query.toString()}#${name}` };
    },
  });
  const hasMany = !project && site.projects.length > 1;
  const urlOf = (dir: string): string | undefined =>
    hasMany ? projectUrl(site, projectOf(site, { dir })) : undefined;
  const main = markup`<div class="heading"><h1>Briefing</h1>
    <form method="post" action="${site.root}read"><button id="mark-read" name="briefing" value="${pageId}">Mark all as read</button></form></div><p class="headline">${headlineHtml(briefing)}</p>${sourceList(outline, urlOf)}
    ${hasMany && outline.sources.filter(({ dir }) => dir).length < mirrors.length && projectLinks(site)}${whoForms(context, mirrors, pageId)}${notices(briefing.warnings)}
    ${outline.parts.length > 0 ? sections : empty("Nothing needs you", "What the next sync brings will appear here.")}
    ${snoozedSection(site, pageId, snoozed, briefing.generated_at)}${outline.bots && markup`<p class="meta remarks">${outline.bots}</p>`}`;
  return pageReply(site, {
    title: "Briefing",
    section: "home",
    project,
    main,
    confirmation: confirmation(context),
  });
}
