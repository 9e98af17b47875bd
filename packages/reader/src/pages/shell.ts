import { markup, type Content } from "@x/briefing/html";
import {
  exportedListUrl,
  homeUrl,
  listUrl,
  onlyProject,
  projectUrl,
  searchUrl,
  type Project,
  type Site,
} from "../site.js";
import { choiceLinks, kindHeading, type Choice } from "./parts.js";

/** The second guard, after escaping: the browser loads and runs only the site's own files. */
export const POLICY =
  "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; media-src 'self'; " +
  "form-action 'self'; base-uri 'none'";

export interface Page {
  title: string;
  main: Content;
  /** The project that the page is about, if it is about one. */
  project?: Project;
  /** Which link of the top bar to mark: "home", or the name of a kind. */
  section?: string;
  /** Set by a page that has a search field of its own. */
  hasSearch?: boolean;
  hasOpenThreads?: boolean;
  canMarkRead?: boolean;
  footer?: Content;
  /** Confirms the action that led here. It floats, so that it moves nothing on the page. */
  confirmation?: Content;
}

function sections(site: Site, only: Project | undefined, section: string | undefined): Choice[] {
  const text = site.form === "served" ? "Briefing" : "Overview";
  const projects = only ? [only] : site.form === "served" ? site.projects : [];
  const kinds = new Map(projects.flatMap(({ kinds }) => kinds).map((kind) => [kind.name, kind]));
  const isOneOfMany = only && site.form === "served" && site.projects.length > 1;
  return [
    ...(isOneOfMany ? [{ text: "All projects", href: homeUrl(site) }] : []),
    { text, href: isOneOfMany ? projectUrl(site, only) : homeUrl(site), isCurrent: section === "home" },
    ...Array.from(kinds.values(), (kind) => ({
      text: kindHeading(kind),
      href:
        only && site.form === "exported"
          ? exportedListUrl(site, only, kind)
          : listUrl(site, only, { kind: kind.name }),
      isCurrent: section === kind.name,
    })),
  ];
}

export function renderPage(site: Site, page: Page): string {
  const { root } = site;
  const project = page.project ?? onlyProject(site);
  const search = markup`<form role="search" action="${searchUrl(site)}"><input type="search" name="q" aria-label="Search" placeholder="Search titles and comments"></form>`;
  return markup`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${POLICY}">
    <meta name="referrer" content="no-referrer"><meta http-equiv="x-dns-prefetch-control" content="off">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${page.title}${project && ` · ${project.name}`}</title>
    <link rel="icon" href="${root}assets/icon.svg"><link rel="stylesheet" href="${root}assets/style.css">
    <script defer src="${root}assets/page.js"></script></head>
    <body><header class="top"><div><a class="skip" href="#main">Skip to the content</a>
    <a class="brand" href="${project && site.projects.length > 1 ? projectUrl(site, project) : homeUrl(site)}">${project?.name ?? "forge-sync"}</a>
    <nav aria-label="Site">${choiceLinks(sections(site, project, page.section))}</nav>${!page.hasSearch && search}</div></header>
    ${page.confirmation}<main id="main">${page.main}</main>
    <footer>${page.footer}<p class="keys"><kbd>/</kbd> search · <kbd>j</kbd> next · <kbd>k</kbd> previous${page.hasOpenThreads && markup` · <kbd>o</kbd> next open thread`}${site.form === "served" && markup` · <kbd>n</kbd> next new${page.canMarkRead && markup` · <kbd>m</kbd> mark as read`}${page.confirmation && markup` · <kbd>u</kbd> undo`}`}</p></footer>
    </body></html>
    `.source;
}

export function errorPage(site: Site, title: string, ...sentences: string[]): Page {
  const main = markup`<div class="empty"><h1>${title}</h1>${sentences.map((each) => markup`<p>${each}</p>`)}
    <p><a href="${homeUrl(site)}">Back to the briefing</a></p></div>`;
  return { title, main };
}
