import { aboutItem, type AboutRow, type AboutSection, type Conversation } from "@x/briefing";
import { line, markup, type Content, type Html } from "@x/briefing/html";
import type { Links } from "../markdown/links.js";
import type { Project, Site } from "../site.js";
import { labelLinks, pill, SENSE_TONES } from "./parts.js";

function row({ name, state, sense, note, url }: AboutRow): Html {
  const subject = url ? markup`<a href="${url}">${line(name)}</a>` : line(name);
  if (!state) return markup`<p>${subject}${note && markup`<small>${note}</small>`}</p>`;
  return markup`<p class="pair"><span>${subject}${note && markup`<small>${note}</small>`}</span>${pill(sense ? SENSE_TONES[sense] : "grey", state)}</p>`;
}

/** `content` stands in place of the plain rows. */
function section(about: AboutSection | undefined, content?: Content): Content {
  if (!about) return false;
  const { heading, rows, remark, folded } = about;
  if (rows.length === 0 && !remark && !folded) return false;
  return markup`<section><h2>${heading}</h2>${content ?? rows.map(row)}${[
    folded && markup`<details><summary>${folded.summary}</summary>${folded.rows.map(row)}</details>`,
    remark && markup`<p class="sentence">${line(remark)}</p>`,
  ]}</section>`;
}

export function sidebar(site: Site, project: Project, item: Conversation, links: Links): Html {
  const about = aboutItem(item);
  const withinMirror = (each: AboutRow): AboutRow => ({
    ...each,
    url: each.anchor ? `#${each.anchor}` : each.url && links.address(each.url)?.href,
  });
  return markup`<aside aria-label="About this item">${[
    [about.reviews, about.awaited, about.checks, about.mergeable].map((each) => section(each)),
    section(about.labels, labelLinks(site, project, item.labels)),
    [about.assignees, about.milestone, about.locked, about.deletedAccounts].map((each) => section(each)),
    about.particulars.map((each) => section({ ...each, rows: each.rows.map(withinMirror) })),
    item.url && section({ heading: "Source", rows: [{ name: "Open on the forge", url: item.url }] }),
  ]}</aside>`;
}
