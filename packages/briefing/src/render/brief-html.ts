import type { Briefing } from "../brief/types.js";
import { activityChart, ageChart } from "./charts-svg.js";
import { outlineOf, type Line, type Part } from "./outline.js";
import { PAGE_STYLE } from "./page-style.js";

/** Should anything slip past the escaping, the browser still runs and fetches nothing. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

function escape(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function paragraph(text: string | undefined): string {
  return text === undefined ? "" : `<p>${escape(text)}</p>`;
}

function item({ name, title, author, reason, age, quote, url, file }: Line): string {
  const label = `<b>${escape(name)}</b> <bdi>${escape(title)}</bdi>`;
  const link = url === null ? `<span>${label}</span>` : `<a href="${escape(url)}">${label}</a>`;
  const by = author === null ? "" : ` <span class="by">by ${escape(author)}</span>`;
  const why = `<span class="why">${escape(reason)} <code>${escape(file)}</code></span>`;
  const said = quote
    ? `<blockquote><cite>${escape(quote.author)}</cite> <q dir="auto">${escape(quote.text)}</q></blockquote>`
    : "";
  return `<li><span>${link}${by}</span><span class="age">${age}</span>${why}${said}</li>`;
}

function part({ section, heading, lines, above, omitted, note }: Part): string {
  return `<section id="${section}" style="--tint: var(--${section})">
<h2>${escape(heading)}</h2>
${paragraph(above)}
<ul>${lines.map(item).join("\n")}</ul>
${paragraph(omitted > 0 ? `${omitted} more left out` : undefined)}${paragraph(note)}
</section>`;
}

/** One page that needs no other file, and follows the reader's choice of light or dark. */
export function briefingHtml(briefing: Briefing): string {
  const { sources, parts, hidden, bots, snoozed } = outlineOf(briefing);
  const { headline, charts, generated_at: at } = briefing;
  const header = sources.map(
    ({ name, text, sound }) =>
      `<li${sound ? "" : ' class="doubtful"'}><b>${escape(name)}</b>: ${escape(text)}</li>`,
  );
  const gaps = briefing.sources.some(({ closed_history, state }) => !closed_history || state !== "complete");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>Briefing: ${escape(headline)}</title>
<style>${PAGE_STYLE}</style>
</head>
<body>
<header><ul>${header.join("\n")}</ul><h1>${escape(headline)}</h1></header>
<main>
${parts.map(part).join("\n")}
<div class="charts">${ageChart(charts.open_by_age)}${activityChart(charts.activity)}</div>
</main>
<footer>
${paragraph(hidden)}${paragraph(snoozed)}${paragraph(bots)}${paragraph(gaps ? "The charts count only the items that are mirrored." : undefined)}
<p>Ages are as of ${escape(at.slice(0, 16).replace("T", " "))} UTC.</p>
</footer>
</body>
</html>
`;
}
