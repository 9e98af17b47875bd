// The served pages of `list` and `search`.
import {
  BriefingError,
  keysFor,
  list,
  locate,
  newsLines,
  plural,
  search,
  snippetMarks,
  withNews,
  type NewsLine,
  type Hit,
  type Mirror,
} from "@x/briefing";
import { line, markPills, markup, type Content, type Html } from "@x/briefing/html";
import { parseReference } from "@x/query";
import { sourceLines } from "../pages/freshness.js";
import { empty, kindHeading, notices, pill } from "../pages/parts.js";
import { QUERY_ADVICE } from "../pages/query-help.js";
import { itemRow, PAGE_SIZE, pager, rowList } from "../pages/rows.js";
import { itemUrl, projectOf, type Project, type Site } from "../site.js";
import { filterForm, filterOf, type View } from "./filters.js";
import { pageReply, redirect, type Reply } from "./reply.js";
import type { RequestContext } from "./context.js";

function hitRow(site: Site, hit: Hit, news: NewsLine[]): Html {
  const { snippet, highlights, snippet_author: author } = hit;
  const marked = highlights.map(
    ([start, end], at) =>
      markup`${snippet.slice(highlights[at - 1]?.[1], start)}<mark>${snippet.slice(start, end)}</mark>`,
  );
  const below = markup`<p class="snippet">${hit.earlier && [pill("amber", "Earlier text"), " "]}${markPills(snippetMarks({ ...hit, earlier: false }))}${author && markup`<span class="soft">${line(author)}:</span> `}${marked}${snippet.slice(highlights.at(-1)?.[1])}</p>`;
  const lacks = hit.missing && markup`<p class="meta">Lacks ${line(hit.missing.join(" "))}</p>`;
  return itemRow(site, hit, { anchor: hit.entry_id, below: [below, lacks], news });
}

function results(
  context: RequestContext,
  view: View,
  mirrors: readonly Mirror[],
): { main: Content; footer?: Content } {
  const { site, params, storage } = context;
  const query = params.get("q") ?? "";
  if (view === "search" && query.trim() === "") {
    return { main: empty("Search titles, descriptions and comments", QUERY_ADVICE) };
  }
  const page = Number(/^[1-9]\d{0,8}$/.exec(params.get("page") ?? "")?.[0] ?? 1);
  const options = { ...filterOf(params), ...storage, offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE };
  const hits = view === "search" && search(mirrors, query, { ...options, earlier: !!params.get("earlier") });
  const found = hits || list(mirrors, { ...options, search: query });
  const now = new Date(storage.nowMs).toISOString();
  const rows = hits
    ? withNews(mirrors, hits.items, storage).map((hit) => hitRow(site, hit, newsLines(hit.news, now)))
    : withNews(mirrors, found.items, storage).map((item) =>
        itemRow(site, item, { news: newsLines(item.news, now) }),
      );
  const urlOf = (number: number): string => {
    const kept = [...params].filter(([name, value]) => name !== "page" && value !== "");
    return `${site.root}${view}?${new URLSearchParams([...kept, ["page", String(number)]]).toString()}`;
  };
  const nothing =
    found.total > 0
      ? empty("There are not so many pages", markup`<a href="${urlOf(1)}">Go to the first</a>`)
      : empty(
          "Nothing matches",
          `Try ${hits ? "fewer words, a prefix* or " : "another state, or "}fewer filters.`,
        );
  const listed = markup`<p class="meta count">${plural(found.total, hits ? "result" : "item")}</p>${rowList(rows)}${pager(page, found.total, urlOf)}`;
  return {
    main: [notices([...found.gaps, ...found.notes]), rows.length > 0 ? listed : nothing],
    footer: sourceLines(found.sources, storage.nowMs),
  };
}

/** Typing "#12" or pasting an item's address goes to the item. A bare number, or one of several projects, is searched for. */
function shortcut(site: Site, projects: readonly Project[], query: string): string | undefined {
  const { isBare, anchor } = parseReference(query) ?? { isBare: true };
  if (isBare) return undefined;
  try {
    const { mirror, reference } = locate(
      projects.map((project) => project.mirror),
      query,
    );
    const [key] = keysFor(mirror, reference);
    // A comment has the same anchor here as on the forge.
    return key && itemUrl(site, projectOf(site, mirror), key) + (anchor ? `#${anchor}` : "");
  } catch (error) {
    if (error instanceof BriefingError) return undefined;
    throw error;
  }
}

export function resultsReply(context: RequestContext, view: View): Reply {
  const { site, params, unreadable } = context;
  const slug = params.get("mirror");
  const projects = site.projects.filter((each) => !slug || each.slug === slug);
  const target = view === "search" && shortcut(site, projects, params.get("q") ?? "");
  if (target) return redirect(target);
  const kind = projects.flatMap(({ kinds }) => kinds).find(({ name }) => name === params.get("kind"));
  const title = view === "search" ? "Search" : kind ? kindHeading(kind) : "Items";
  const reply = ({ main, footer }: ReturnType<typeof results>, status: number): Reply => {
    const top = markup`<h1>${title}</h1>${filterForm(site, view, params)}${notices(unreadable.map(({ problem }) => problem))}`;
    const project = projects.length === 1 ? projects[0] : undefined;
    const place = { project, section: kind?.name, hasSearch: view === "search" };
    return pageReply(site, { title, main: [top, main], footer, ...place }, status);
  };
  if (projects.length === 0)
    return reply({ main: empty("There is no such project", "Choose another above.") }, 404);
  try {
    return reply(
      results(
        context,
        view,
        projects.map(({ mirror }) => mirror),
      ),
      200,
    );
  } catch (error) {
    if (!(error instanceof BriefingError) || error.code !== "ERR_BAD_ARGUMENT") throw error;
    return reply({ main: empty(error.message, error.hint) }, 400);
  }
}
