// The briefing as a page.
import { randomUUID } from "node:crypto";
import { brief, listSnoozed, outlineOf, type Brief, type Line, type Listing, type Part } from "@x/briefing";
import { joined, markup, type Content, type Html } from "../html.js";
import { empty, line, lineWithCode, notices, time } from "../pages/parts.js";
import { itemRow, rowList } from "../pages/rows.js";
import { projectOf, type Site } from "../site.js";
import type { RequestContext } from "./context.js";
import { pageReply, type Reply } from "./reply.js";

/** A longer section ends in a link to all of it. */
const ROWS_SHOWN = 10;
const FEWER_ROWS_SHOWN: Partial<Record<Part["section"], number>> = { backlog: 3, stale: 3 };
const BRIEFINGS_KEPT = 8;

/** "Mark all as read" must mean the briefing on the page, and not what a later sync has brought. */
function remember(shownBriefings: Map<string, Brief>, shown: Brief): string {
  const id = randomUUID();
  shownBriefings.set(id, shown);
  for (const old of [...shownBriefings.keys()].slice(0, -BRIEFINGS_KEPT)) shownBriefings.delete(old);
  return id;
}

function itemButton(site: Site, item: Listing, action: string, text: string, help: string): Html {
  return markup`<form method="post" action="${site.root}${action}"><input type="hidden" name="mirror" value="${projectOf(site, item).slug}"><button name="item" value="${item.reference}" title="${help}" aria-label="${text} ${item.reference}">${text}</button></form>`;
}

function briefingRow(site: Site, { item, title, author, reason, age, quote, url }: Line): Html {
  const facts = [author && ["by ", line(author)], markup`<span class="reason">${line(reason)}</span>`, age];
  if (item.number === null) {
    const heading = url ? markup`<a class="title stop" href="${url}">${line(title)}</a>` : line(title);
    return markup`<li><span class="pill state grey">to-do</span><div>${heading}<p class="meta">${joined(facts, " · ")}</p></div></li>`;
  }
  const listing = { ...item, number: item.number };
  return itemRow(site, listing, {
    facts,
    anchor: quote && item.quote?.id,
    below:
      quote &&
      markup`<blockquote class="snippet"><span class="soft">${line(quote.author)}:</span> ${lineWithCode(quote.text)}</blockquote>`,
    action: itemButton(site, listing, "snooze", "Snooze", "Hide it until somebody next addresses you on it"),
  });
}

function section({ site, params }: RequestContext, part: Part): Html {
  const { section: name, heading, lines, above, note } = part;
  const shown = params.get("all") === name ? lines : lines.slice(0, FEWER_ROWS_SHOWN[name] ?? ROWS_SHOWN);
  const more = lines.length - shown.length;
  const remarks = [
    more > 0 && markup`<a href="${site.root}?all=${name}#${name}">Show ${more} more</a>`,
    above,
    note,
  ];
  return markup`<section id="${name}"${name === "up_next" && markup` class="up-next"`}><h2>${heading}</h2>
    ${shown.length > 0 && rowList(shown.map((each) => briefingRow(site, each)))}<p class="meta remarks">${joined(remarks, " · ")}</p></section>`;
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
  const { sources, parts, bots } = outlineOf(shown.briefing);
  const freshness = sources.map(
    ({ name, text, sound }) =>
      markup`<p class="meta source ${sound ? "green" : "amber"}"><b>${name}</b>: ${text}</p>`,
  );
  const main = markup`<div class="heading"><h1>Briefing</h1>
    <form method="post" action="${site.root}read"><button name="briefing" value="${remember(shownBriefings, shown)}">Mark all as read</button></form></div><p class="headline">${headline}</p>${freshness}
    ${params.has("marked") && markup`<p class="notice blue" role="status">Marked as read. What still waits for you stays here.</p>`}${notices(warnings)}
    ${parts.length > 0 ? parts.map((part) => section(context, part)) : empty("Nothing needs you", "What the next sync brings will appear here.")}
    ${snoozedSection(context)}${bots && markup`<p class="meta remarks">${bots}</p>`}`;
  return pageReply(site, { title: "Briefing", section: "home", main });
}
