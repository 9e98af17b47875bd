import type { Briefing } from "../brief/types.js";
import { briefingSections, headlineHtml, sourceList } from "./brief-sections.js";
import { activityChart, ageChart } from "./charts-svg.js";
import { Html, markup } from "./html.js";
import { outlineOf } from "./outline.js";
import { PAGE_STYLE } from "./page-style.js";

/** Should anything slip past the escaping, the browser still runs and fetches nothing. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/** One page that needs no other file, and follows the reader's choice of light or dark. */
export function briefingHtml(briefing: Briefing): string {
  const outline = outlineOf(briefing);
  const { headline, charts, generated_at: at } = briefing;
  const gaps = briefing.sources.some(({ closed_history, state }) => !closed_history || state !== "complete");
  const footnotes = [
    outline.hidden,
    outline.snoozed,
    outline.bots,
    gaps && "The charts count only the items that are mirrored.",
    `Ages are as of ${at.slice(0, 16).replace("T", " ")} UTC.`,
  ];
  return markup`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="referrer" content="no-referrer">
    <title>Briefing: ${headline}</title>
    <style>${new Html(PAGE_STYLE)}</style>
    </head>
    <body>
    <header>${sourceList(outline)}<h1>${headlineHtml(briefing)}</h1></header>
    <main>
    ${briefingSections(outline)}
    <div class="charts">${new Html(ageChart(charts.open_by_age) + activityChart(charts.activity))}</div>
    </main>
    <footer>${footnotes.map((text) => text && markup`<p>${text}</p>`)}</footer>
    </body>
    </html>
  `.source;
}
