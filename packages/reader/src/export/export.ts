import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import {
  isWithheld,
  plural,
  screenedConversations,
  statusOf,
  withoutSpam,
  type Conversation,
  type ItemForSearch,
  type Mirror,
} from "@x/briefing";
import {
  ATTACHMENTS_INDEX,
  attachmentIndex,
  bundlePath,
  countLeftOut,
  isSpamOrAbuse,
  messageOf,
  readAttachments,
  serialise,
  sumLeftOut,
  type LeftOut,
} from "@x/format";
import { searchScript, sharedAssets } from "../assets.js";
import { ReaderError } from "../errors.js";
import { itemPages } from "../pages/item.js";
import { renderPage } from "../pages/shell.js";
import { exportedListUrl, itemUrl, keyOf, projectsOf, type Project, type Site } from "../site.js";
import { conflictErrors } from "./conflicts.js";
import { ExportDirectory, type Changes } from "./directory.js";
import { markdownFile } from "./markdown-file.js";
import { Permits, type Permit, type PrivacyOptions } from "./permit.js";
import { readNotes } from "./record.js";
import { SearchIndex } from "./search-index.js";
import { indexPage, listPages, listsOf, searchPage, type ExportedProject } from "./site-pages.js";

export interface ExportOptions extends PrivacyOptions {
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
  /** What may not leave the machine. */
  leftOut: LeftOut;
  /** How many items wait for a sync to confirm that their project is still public. Their earlier files stay. */
  waiting: number;
  /**
   * One for each project that has turned private, if others were exported. Its earlier files stay.
   * Then come those that tell of the `conflicts`.
   */
  refusals: ReaderError[];
}

/** One mirror's part of an export. */
interface Job extends Permit, ExportOptions {
  project: Project;
  directory: ExportDirectory;
}

interface Exported extends ExportedProject {
  leftOut: LeftOut;
  /** The paths of the items that wait, without their endings. */
  waiting: string[];
}

/** Resolves symbolic links, also in a path whose end does not exist yet. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

function openDestination(root: string, mirrors: readonly Mirror[]): ExportDirectory {
  const around = mirrors.find(({ dir }) => `${root}${sep}`.startsWith(`${dir}${sep}`));
  if (around) {
    const message = `${root} is within the mirror in ${around.dir}.`;
    throw new ReaderError("ERR_UNSAFE_DESTINATION", message, "Export to a directory outside it.");
  }
  const inside = mirrors.find(({ dir }) => dir.startsWith(`${root}${sep}`));
  if (inside) {
    const message = `${root} holds the mirror in ${inside.dir}, which no export wrote. It would be handed on too.`;
    throw new ReaderError("ERR_UNSAFE_DESTINATION", message, "Keep the two in separate directories.");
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
  return { ...item, body: "", conversation: [], review: null, diff: null, earlier: [] };
}

function gapsOf({ mirror, name }: Project, items: readonly Conversation[]): string[] {
  const { state, closed_history, unknown } = statusOf(mirror, {
    listed: true,
    details: { current: 0, stale: 0, missing: 0 },
  });
  const count = items.filter(
    ({ details, conversation_known }) => details !== "current" || !conversation_known,
  ).length;
  return [
    state !== "complete" && "its last sync is not complete, so items may be missing.",
    ...unknown.map((words) => `${words}.`),
    !closed_history && "items closed before the first sync are not mirrored.",
    count > 0 && `${plural(count, "item")} ${count === 1 ? "is" : "are"} not mirrored in full.`,
  ].flatMap((gap) => (gap ? `${name}: ${gap}` : []));
}

async function exportItems(
  job: Job,
  write: (item: Conversation, searchable: () => ItemForSearch) => void,
): Promise<Exported> {
  const { project, rule, confirmedAtMs, format, everything, signal } = job;
  const [items, omissions, waiting]: [Conversation[], LeftOut[], string[]] = [[], [], []];
  let count = 0;
  const wanted = { diff: format !== "markdown", earlier: everything };
  for (const { item, withheld, leftOut, searchable } of screenedConversations(project.mirror, rule, wanted)) {
    // Reading and writing never wait, so without this pause no signal would get through.
    if (count++ % 50 === 0) await yieldToEvents();
    signal?.throwIfAborted();
    // No option makes an export show raw fields, copies or unsubmitted reviews, so those are not counted.
    const missed = leftOut.filter(({ privacy, keep }) => privacy === "restricted" && !keep);
    omissions.push(countLeftOut({ withheld, leftOut: missed }));
    if (!item || !searchable) continue;
    if (Date.parse(item.updated_at ?? "") > confirmedAtMs) waiting.push(pathOf(project, item));
    else {
      const hidden = everything ? 0 : item.conversation.filter(isSpamOrAbuse).length;
      if (hidden > 0) omissions.push({ "hidden comment": hidden });
      write(everything ? item : withoutSpam(item), searchable);
      items.push(withoutTexts(item));
    }
  }
  return { project, items, gaps: gapsOf(project, items), leftOut: sumLeftOut(omissions), waiting };
}

function pathOf(project: Project, item: Conversation): string {
  return `${project.slug}/${bundlePath(keyOf(project, item))}`;
}

/** Copies every saved file, whether or not a text shows it, with the index that maps the forge's addresses to them. */
function copyAttachments({ project: { mirror, slug, attachments }, directory, format }: Job): void {
  const saved = [...readAttachments(mirror.dir)].flatMap(([link, entry]) => {
    const file = attachments.forLink(link);
    if (!file || !("file" in entry)) return [];
    // On a site, a file has the name that the pages link to, whose ending no browser runs.
    const path = format === "markdown" ? entry.file : `attachments/${file.id}`;
    return { link, entry: { ...entry, file: path }, source: file.path };
  });
  for (const [path, source] of new Map(saved.map(({ entry, source }) => [entry.file, source])))
    directory.write(`${slug}/${path}`, readFileSync(source));
  const index = attachmentIndex(saved.map(({ link, entry }) => [link, entry]));
  if (saved.length > 0) directory.write(`${slug}/${ATTACHMENTS_INDEX}`, serialise(index));
}

function writeMarkdown(job: Job): Promise<Exported> {
  const { project, directory, everything } = job;
  if (everything) copyAttachments(job);
  return exportItems(job, (item) =>
    directory.write(`${pathOf(project, item)}.md`, markdownFile(project, item, everything)),
  );
}

/** `top` is the site as seen from its front page, so its addresses are the paths within the export. */
async function writePages(top: Site, job: Job): Promise<Exported> {
  const { project, directory } = job;
  // Only what a page shows is copied. The mirror also holds the attachments of texts that were deleted.
  const shown = new Map<string, string>();
  const site: Site = { ...top, root: "../../", onAttachment: ({ id, path }) => void shown.set(id, path) };
  const index = new SearchIndex(project);
  const exported = await exportItems(job, (item, searchable) => {
    const key = keyOf(project, item);
    const pageOf = itemPages(site, project, item);
    for (const tab of item.diff?.length
      ? (["conversation", "files"] as const)
      : (["conversation"] as const)) {
      directory.write(itemUrl(top, project, key, tab), renderPage(site, pageOf(tab)));
    }
    index.add(item, searchable, itemUrl(top, project, key));
  });
  if (job.everything) copyAttachments(job);
  else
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

/**
 * Writes what may leave the machine to `out`, which must be new, empty or an earlier export. Whether a private
 * project may be exported at all is for the caller to judge.
 */
export async function exportMirrors(
  mirrors: readonly Mirror[],
  out: string,
  options: ExportOptions = {},
): Promise<ExportReport> {
  const root = realPath(resolve(out));
  const permits = new Permits(readNotes(root));
  const permitted = new Map<Mirror, Permit>();
  const refusals: ReaderError[] = [];
  for (const mirror of mirrors) {
    const answer = permits.ask(mirror, options);
    if (answer instanceof ReaderError) refusals.push(answer);
    else permitted.set(mirror, answer);
  }
  if (refusals[0] && permitted.size === 0) throw refusals[0];

  const directory = openDestination(root, mirrors);
  for (const note of permits.notes) directory.note(note);
  const omitted = new Map<string, boolean>();
  const top: Site = {
    form: "exported",
    root: "",
    projects: projectsOf(mirrors).filter(({ mirror }) => permitted.has(mirror)),
    omits({ mirror, slug }, key) {
      const path = `${slug}/${bundlePath(key)}`;
      const isOmitted = omitted.get(path) ?? isWithheld(mirror, (permitted.get(mirror) as Permit).rule, key);
      omitted.set(path, isOmitted);
      return isOmitted;
    },
  };
  const isSite = options.format !== "markdown";
  const exported = [];
  for (const project of top.projects) {
    const job = { ...options, ...(permitted.get(project.mirror) as Permit), project, directory };
    exported.push(await (isSite ? writePages(top, job) : writeMarkdown(job)));
  }
  if (isSite) writeTop(top, exported, directory);

  const waiting = new Set(exported.flatMap((each) => each.waiting));
  const keepsOthers = options.keepOthers === true || refusals.length > 0;
  const isOther = (path: string): boolean =>
    path.includes("/") && !top.projects.some(({ slug }) => path.startsWith(`${slug}/`));
  const changes = directory.finish(
    (path) => (keepsOthers && isOther(path)) || waiting.has(path.replace(/(-files)?\.\w+$/, "")),
  );
  return {
    items: exported.reduce((sum, { items }) => sum + items.length, 0),
    gaps: exported.flatMap(({ gaps }) => gaps),
    leftOut: sumLeftOut(exported.map(({ leftOut }) => leftOut)),
    waiting: waiting.size,
    refusals: [...refusals, ...conflictErrors(root, changes.conflicts)],
    ...changes,
  };
}
