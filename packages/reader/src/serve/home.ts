// The briefing as a page.
import { randomUUID } from "node:crypto";
import {
  brief,
  listSnoozed,
  outlineOf,
  type Brief,
  type Line,
  type ListItem,
  type OutlineSection,
} from "@x/briefing";
import {
  briefingSections,
  markup,
  sourceList,
  type Content,
  type Html,
  type RowContent,
} from "@x/briefing/html";
import { empty, notices, time } from "../pages/parts.js";
import { itemRow, rowList } from "../pages/rows.js";
import { projectOf, type Site } from "../site.js";
import type { RequestContext } from "./context.js";
import { pageReply, type Reply } from "./reply.js";

/** A longer section ends in a link to all of it. */
const ROWS_SHOWN = 10;
const FEWER_ROWS_SHOWN: Partial<Record<OutlineSection["section"], number>> = { backlog: 3, stale: 3 };
const BRIEFINGS_KEPT = 8;

/** "Mark all as read" must mean the briefing on the page, and not what a later sync has brought. */
function remember(shownBriefings: Map<string, Brief>, shown: Brief): string {
  const id = randomUUID();
  shownBriefings.set(id, shown);
  for (const old of [...shownBriefings.keys()].slice(0, -BRIEFINGS_KEPT)) shownBriefings.delete(old);
  return id;
}

function itemButton(site: Site, item: ListItem, action: string, text: string, help: string): Html {
  return markup`<form method="post" action="${site.root}${action}"><input type="hidden" name="mirror" value="${projectOf(site, item).slug}"><button name="item" value="${item.reference}" title="${help}" aria-label="${text} ${item.reference}">${text}</button></form>`;
}

/** A to-do that is of no item has no page here, and keeps the row that links to the forge. */
function briefingRow(site: Site, { item }: Line, { facts, quote }: RowContent): Content {
  if (item.number === null) return undefined;
  const listed = { ...item, number: item.number };
  return itemRow(site, listed, {
    facts,
    anchor: quote ? item.quote?.id : undefined,
    below: quote,
    action: itemButton(site, listed, "snooze", "Snooze", "Hide it until somebody next addresses you on it"),
  });
}

function snoozedSection({ site, mirrors, storage }: RequestContext): Content {
  const rows = listSnoozed(mirrors, storage).map((item) =>
    itemRow(site, item, {
      facts: [item.until ? ["until ", time(item.until)] : "until somebody next addresses you on it"],
      action: itemButton(site, item, "unsnooze", "Undo", "Show it in the briefing again"),
    }),
  );
  return (
    rows.length > 0 &&
    markup`<details class="snoozed"><summary>Snoozed (${rows.length})</summary>${rowList(rows)}</details>`
  );
}

export function homeReply(context: RequestContext): Reply {
  const { site, mirrors, unreadable, storage, params, shownBriefings } = context;
  const shown = brief(mirrors, { ...storage, unreadable });
  const { headline, warnings } = shown.briefing;
  const outline = outlineOf(shown.briefing);
  const sections = briefingSections(outline, {
    row: (each, content) => briefingRow(site, each, content),
    limit: (name) =>
      params.get("all") === name
        ? undefined
        : { rows: FEWER_ROWS_SHOWN[name] ?? ROWS_SHOWN, href: `${site.root}?all=${name}#${name}` },
  });
  const main = markup`<div class="heading"><h1>Briefing</h1>
    <form method="post" action="${site.root}read"><button name="briefing" value="${remember(shownBriefings, shown)}">Mark all as read</button></form></div><p class="headline">${headline}</p>${sourceList(outline)}
    ${params.has("marked") && markup`<p class="notice blue" role="status">Marked as read. What still waits for you stays here.</p>`}${notices(warnings)}
    ${outline.parts.length > 0 ? sections : empty("Nothing needs you", "What the next sync brings will appear here.")}
    ${snoozedSection(context)}${outline.bots && markup`<p class="meta remarks">${outline.bots}</p>`}`;
  return pageReply(site, { title: "Briefing", section: "home", main });
}
