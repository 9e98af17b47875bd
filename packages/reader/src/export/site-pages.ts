// The pages that only an exported site has.
import type { ListItem } from "@x/briefing";
import { markup, type Html } from "@x/briefing/html";
import type { Kind } from "@x/format";
import { syncedWhen } from "../pages/freshness.js";
import { empty, kindHeading, notices, tabs } from "../pages/parts.js";
import { QUERY_ADVICE, queryHelp } from "../pages/query-help.js";
import { itemRow, PAGE_SIZE, pageCount, pager, rowList } from "../pages/rows.js";
import type { Page } from "../pages/shell.js";
import { exportedListUrl, onlyProject, searchUrl, type Project, type Site } from "../site.js";

export interface ExportedProject {
  project: Project;
  items: ListItem[];
  gaps: string[];
}

export interface ExportedList {
  kind: Kind;
  state: "open" | "closed";
  /** Newest first. */
  items: ListItem[];
}

export function listsOf({ project, items }: ExportedProject): ExportedList[] {
  const newest = items.toSorted((a, b) => b.number - a.number);
  return project.kinds.flatMap((kind) =>
    (["open", "closed"] as const).map((state) => ({
      kind,
      state,
      items: newest.filter(
        (item) => item.kind === kind.name && (item.state === "open") === (state === "open"),
      ),
    })),
  );
}

/** Gives each page with its number. `lists` are all of the project's. */
export function* listPages(
  site: Site,
  project: Project,
  list: ExportedList,
  lists: ExportedList[],
): Generator<[number, Page]> {
  const { kind, state, items } = list;
  const choices = lists
    .filter((each) => each.kind === kind)
    .map((each) => ({
      text: `${each.items.length} ${each.state}`,
      href: exportedListUrl(site, project, kind, each.state),
      isCurrent: each === list,
    }));
  const title = kindHeading(kind);
  for (let page = 1; page <= pageCount(items.length); page++) {
    const rows = items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map((item) => itemRow(site, item));
    const main = markup`<h1>${title}</h1>${tabs("State", choices)}
      ${rows.length > 0 ? rowList(rows) : empty(`No ${state} ${kind.noun}s`, "The mirror held none when it was exported.")}
      ${pager(page, items.length, (each) => exportedListUrl(site, project, kind, state, each))}`;
    yield [page, { title, main, project, section: kind.name }];
  }
}

function projectSummary(site: Site, exported: ExportedProject): Html {
  const { project, items, gaps } = exported;
  const counts = listsOf(exported).map(
    ({ kind, state, items: { length } }) =>
      markup`<a href="${exportedListUrl(site, project, kind, state)}"><b>${length}</b> ${state} ${kind.noun}${length !== 1 && "s"}</a>`,
  );
  const latest = items
    .toSorted(
      (a, b) => Date.parse(b.updated_at ?? "") - Date.parse(a.updated_at ?? "") || b.number - a.number,
    )
    .slice(0, site.projects.length > 1 ? 3 : 10);
  return markup`<p class="meta">${syncedWhen(project)}</p>${notices(gaps)}<p class="counts">${counts}</p>
    ${latest.length > 0 && markup`<p class="meta count">Last updated</p>${rowList(latest.map((item) => itemRow(site, item)))}`}`;
}

export function indexPage(site: Site, projects: ExportedProject[]): Page {
  const only = onlyProject(site);
  const summaries = projects.map((each) => [
    !only && markup`<h2>${each.project.name}</h2>`,
    projectSummary(site, each),
  ]);
  return {
    title: "Overview",
    section: "home",
    main: markup`<h1>${only?.name ?? "Projects"}</h1>${summaries}`,
  };
}

export function searchPage(site: Site): Page {
  const slugs = site.projects.map(({ slug }) => slug).join(" ");
  const main = markup`<h1>Search</h1>
    <form class="filters" role="search" action="${searchUrl(site)}"><label>Words to find<input type="search" name="q"></label><button>Search</button></form>${queryHelp()}
    <noscript><p class="notice">Search is the only part of this site that needs JavaScript.</p></noscript>
    <p id="summary" class="soft" role="status">${QUERY_ADVICE}</p><div id="notes"></div>
    <ul id="results" class="rows" data-projects="${slugs}"></ul><p class="pager"><button id="more" hidden>Show more</button></p>
    <script defer src="${site.root}assets/search.js"></script>`;
  return { title: "Search", main, hasSearch: true };
}
