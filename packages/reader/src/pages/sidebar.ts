import { aboutItem, type AboutRow, type AboutSection, type Conversation } from "@x/briefing";
import { line, markup, type Content, type Html } from "@x/briefing/html";
import type { Project, Site } from "../site.js";
import { labelLinks, pill, SENSE_TONES } from "./parts.js";

function row({ name, state, sense, note, url }: AboutRow): Html {
  const subject = url ? markup`<a href="${url}">${line(name)}</a>` : line(name);
  if (!state) return markup`<p>${subject}</p>`;
  return markup`<p class="pair"><span>${subject}${note && markup`<small>${note}</small>`}</span>${pill(sense ? SENSE_TONES[sense] : "grey", state)}</p>`;
}

/** `content` stands in place of the plain rows. */
function section(about: AboutSection | undefined, content?: Content): Content {
  if (!about) return false;
  const { heading, rows, remark, folded } = about;
  if (rows.length === 0 && !remark && !folded) return false;
  return markup`<section><h2>${heading}</h2>${content ?? rows.map(row)}${[
    folded && markup`<details><summary>${folded.summary}</summary>${folded.rows.map(row)}</details>`,
    remark && markup`<p class="sentence">${remark}</p>`,
  ]}</section>`;
}

export function sidebar(site: Site, project: Project, item: Conversation): Html {
  const about = aboutItem(item);
  return markup`<aside aria-label="About this item">${[
    [about.reviews, about.awaited, about.checks, about.mergeable].map((each) => section(each)),
    section(about.labels, labelLinks(site, project, item.labels)),
    [about.assignees, about.milestone, about.locked, about.deletedAccounts].map((each) => section(each)),
    item.url && section({ heading: "Source", rows: [{ name: "Open on the forge", url: item.url }] }),
  ]}</aside>`;
}
