import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { conversations, plural, statusOf, type Conversation, type Mirror } from "@x/briefing";
import { bundlePath, messageOf } from "@x/mirror/read";
import { sharedAssets } from "../assets.js";
import { ReaderError } from "../errors.js";
import { itemPages } from "../pages/item.js";
import { renderPage } from "../pages/shell.js";
import { exportedListUrl, itemUrl, keyOf, projectsOf, type Project, type Site } from "../site.js";
import { ExportDirectory, type Changes } from "./directory.js";
import { markdownFile } from "./markdown-file.js";
import { SearchIndex, searchScript } from "./search-index.js";
import { indexPage, listPages, listsOf, searchPage, type ExportedProject } from "./site-pages.js";

export interface ExportOptions {
  /** Default: "html". */
  format?: "html" | "markdown";
  /** Keep what earlier exports wrote of other projects, as when a mirror cannot be read today. */
  keepOthers?: boolean;
  signal?: AbortSignal;
}

export interface ExportReport extends Changes {
  items: number;
  /** What the mirrors lack, and so the export too, in whole sentences. */
  gaps: string[];
}

/** Resolves symbolic links, also in a path whose end does not exist yet. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

function openDestination(out: string, mirrors: readonly Mirror[]): ExportDirectory {
  const root = realPath(resolve(out));
  const around = mirrors.find(({ dir }) => `${root}${sep}`.startsWith(`${dir}${sep}`));
  if (around) {
    const message = `${root} is within the mirror in ${around.dir}.`;
    throw new ReaderError("ERR_UNSAFE_DESTINATION", message, "Export to a directory outside it.");
  }
  // Nobody may read the export who may not read every one of the mirrors.
  const mode = mirrors.reduce((strictest, { dir }) => strictest & statSync(dir).mode, 0o777);
  try {
    return new ExportDirectory(root, mode | 0o700);
  } catch (error) {
    if (error instanceof ReaderError) throw error;
    const message = `${root} cannot hold the export: ${messageOf(error)}`;
    throw new ReaderError("ERR_WRITE_FAILED", message, "Choose a directory that you can make and write to.");
  }
}

/** Lists need every item at once, and a large project's texts would not fit in memory. */
function withoutTexts(item: Conversation): Conversation {
  return { ...item, body: "", conversation: [], review: null, diff: null };
}

function gapsOf({ mirror, name }: Project, items: readonly Conversation[]): string[] {
  const { state, closed_history } = statusOf(mirror, {
    listed: true,
    details: { current: 0, stale: 0, missing: 0 },
  });
  const count = items.filter(
    ({ details, conversation_known }) => details !== "current" || !conversation_known,
  ).length;
  return [
    state !== "complete" && "its last sync is not complete, so items may be missing.",
    !closed_history && "items closed before the first sync are not mirrored.",
    count > 0 && `${plural(count, "item")} ${count === 1 ? "is" : "are"} not mirrored in full.`,
  ].flatMap((gap) => (gap ? `${name}: ${gap}` : []));
}

async function exportItems(
  project: Project,
  { format, signal }: ExportOptions,
  write: (item: Conversation) => void,
): Promise<ExportedProject> {
  const items = [];
  for (const item of conversations(project.mirror, { diff: format !== "markdown" })) {
    // Reading and writing never wait, so without this pause no signal would get through.
    if (items.length % 50 === 0) await yieldToEvents();
    signal?.throwIfAborted();
    write(item);
    items.push(withoutTexts(item));
  }
  return { project, items, gaps: gapsOf(project, items) };
}

function writeMarkdown(
  project: Project,
  directory: ExportDirectory,
  options: ExportOptions,
): Promise<ExportedProject> {
  return exportItems(project, options, (item) =>
    directory.write(`${project.slug}/${bundlePath(keyOf(project, item))}.md`, markdownFile(item)),
  );
}

/** `top` is the site as seen from its front page, so its addresses are the paths within the export. */
async function writePages(
  top: Site,
  project: Project,
  directory: ExportDirectory,
  options: ExportOptions,
): Promise<ExportedProject> {
  // Only what a page shows is copied. The mirror also holds the attachments of texts that were deleted.
  const shown = new Map<string, string>();
  const site: Site = { ...top, root: "../../", onAttachment: ({ id, path }) => void shown.set(id, path) };
  const index = new SearchIndex(project);
  const exported = await exportItems(project, options, (item) => {
    const key = keyOf(project, item);
    const pageOf = itemPages(site, project, item);
    for (const tab of item.diff?.length
      ? (["conversation", "files"] as const)
      : (["conversation"] as const)) {
      directory.write(itemUrl(top, project, key, tab), renderPage(site, pageOf(tab)));
    }
    index.add(item, itemUrl(top, project, key));
  });
  for (const [id, path] of shown) directory.write(`${project.slug}/attachments/${id}`, readFileSync(path));
  for (const [name, text] of index.files()) directory.write(`${project.slug}/search/${name}`, text);
  const lists = listsOf(exported);
  for (const list of lists) {
    for (const [number, page] of listPages(site, project, list, lists)) {
      directory.write(exportedListUrl(top, project, list.kind, list.state, number), renderPage(site, page));
    }
  }
  return exported;
}

function writeTop(top: Site, exported: ExportedProject[], directory: ExportDirectory): void {
  for (const [path, { text }] of sharedAssets()) directory.write(path, text);
  directory.write("assets/search.js", searchScript());
  directory.write("search.html", renderPage(top, searchPage(top)));
  directory.write("index.html", renderPage(top, indexPage(top, exported)));
}

/** Writes mirrors to `out`, which must be new, empty or an earlier export. It does not judge their privacy. */
export async function exportMirrors(
  mirrors: readonly Mirror[],
  out: string,
  options: ExportOptions = {},
): Promise<ExportReport> {
  const directory = openDestination(out, mirrors);
  const top: Site = { form: "exported", root: "", projects: projectsOf(mirrors) };
  const isSite = options.format !== "markdown";
  const exported = [];
  for (const project of top.projects) {
    exported.push(
      await (isSite
        ? writePages(top, project, directory, options)
        : writeMarkdown(project, directory, options)),
    );
  }
  if (isSite) writeTop(top, exported, directory);
  const isOther = (path: string): boolean =>
    path.includes("/") && !top.projects.some(({ slug }) => path.startsWith(`${slug}/`));
  return {
    items: exported.reduce((sum, { items }) => sum + items.length, 0),
    gaps: exported.flatMap(({ gaps }) => gaps),
    ...directory.finish((path) => options.keepOthers === true && isOther(path)),
  };
}
