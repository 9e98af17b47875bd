import { existsSync } from "node:fs";
import { join } from "node:path";
import { BriefingError, diff, diffChoices, newSince, referenceOf, show, type Diff } from "@x/briefing";
import { markup, type Content } from "@x/briefing/html";
import { CODE_DIRECTORY, messageOf, parseBundlePath } from "@x/format";
import { diffChoicesHtml, WHOLE_DIFF } from "../pages/diff-choices.js";
import { syncedWhen } from "../pages/freshness.js";
import { itemPages } from "../pages/item.js";
import { notices } from "../pages/parts.js";
import { errorPage } from "../pages/shell.js";
import { itemUrl, keyOf, type Project } from "../site.js";
import { markAllRead, snoozeItem, unsnoozeItem } from "./actions.js";
import { resultsReply } from "./results.js";
import { homeReply } from "./home.js";
import { fileReply, pageReply, redirect, textReply, type Reply } from "./reply.js";
import type { RequestContext } from "./context.js";

const PAGES = new Map<string, (context: RequestContext) => Reply>([
  ["", homeReply],
  ["list", (context) => resultsReply(context, "list")],
  ["search", (context) => resultsReply(context, "search")],
]);
const ACTIONS = new Map<string, (context: RequestContext) => Reply>([
  ["read", markAllRead],
  ["snooze", snoozeItem],
  ["unsnooze", unsnoozeItem],
]);

/** The page opens on what is new since my review. If that cannot be shown, it says why above the whole diff. */
function chosenDiff(
  { params, storage }: RequestContext,
  { mirror }: Project,
  reference: string,
  url: string,
): { choices: Content; part: Diff | undefined } {
  const all = diffChoices(mirror, reference);
  const since = params.get("since") || (all.my_review === "behind" && !all.code_gap ? "mine" : WHOLE_DIFF);
  try {
    const part = since === WHOLE_DIFF ? undefined : diff(mirror, reference, { since, nowMs: storage.nowMs });
    return { choices: diffChoicesHtml(all, since, url), part };
  } catch (error) {
    if (!(error instanceof BriefingError)) throw error;
    const choices = all.code_gap ? false : diffChoicesHtml(all, WHOLE_DIFF, url);
    return {
      choices: [choices, notices([`This is the whole diff. ${error.message} ${error.hint}`])],
      part: undefined,
    };
  }
}

function itemReply(context: RequestContext, project: Project, path: string): Reply | undefined {
  const { site, storage } = context;
  const { mirror } = project;
  const tab = path.endsWith("-files") ? "files" : "conversation";
  const asked = parseBundlePath(mirror.normaliser.layout, path.replace(/-files$/, ""));
  if (!asked || (tab === "files" && !asked.kind.isReview)) return undefined;
  const reference = referenceOf(mirror, { kind: asked.kind.name, number: asked.number });
  const item = show(mirror, reference, { diff: true, earlier: true });
  // Where all kinds share their numbers, "#12" does not say which it is.
  if (item.kind !== asked.kind.name) return redirect(itemUrl(site, project, keyOf(project, item)));
  const chosen =
    tab === "files" && item.review
      ? chosenDiff(context, project, reference, itemUrl(site, project, asked, tab))
      : undefined;
  // Without the code, all that stands above the diff is a notice of that, and once is enough.
  if (chosen?.choices && !existsSync(join(mirror.dir, CODE_DIRECTORY))) delete item.code_gap;
  const page = itemPages(site, project, item, newSince(mirror, item, storage))(tab, chosen);
  return pageReply(site, { ...page, footer: markup`<p>${syncedWhen(project)}</p>` });
}

/** No part of an address ever becomes part of a file's path: it only picks from what the mirror has. */
function projectReply(context: RequestContext, path: string): Reply | undefined {
  const [, slug, rest = ""] = /^([^/]+)\/(.+)$/.exec(path) ?? [];
  const project = context.site.projects.find((each) => each.slug === slug);
  if (!project) return undefined;
  if (!rest.startsWith("attachments/")) return itemReply(context, project, rest);
  const file = project.attachments.byId(rest.slice("attachments/".length));
  return file && fileReply(file);
}

function failureReply({ site }: RequestContext, error: unknown): Reply {
  const known = error instanceof BriefingError ? error : undefined;
  const [status, title] =
    known?.code === "ERR_NO_SUCH_ITEM"
      ? [404, "Not in the mirror"]
      : known?.code === "ERR_BAD_ARGUMENT"
        ? [400, "That cannot be done"]
        : [500, "Something went wrong"];
  return pageReply(
    site,
    errorPage(site, title, messageOf(error), known?.hint ?? "The mirror is unharmed."),
    status,
  );
}

export function route(isPost: boolean, path: string, context: RequestContext): Reply {
  const { site, unreadable } = context;
  try {
    if (isPost !== ACTIONS.has(path))
      return textReply(405, `This address does not take ${isPost ? "POST" : "GET"}.\n`);
    const reply = (ACTIONS.get(path) ?? PAGES.get(path))?.(context) ?? projectReply(context, path);
    const advice = [
      "Check the address, or search for the item.",
      ...unreadable.map(({ problem }) => problem),
    ];
    return reply ?? pageReply(site, errorPage(site, "There is no such page", ...advice), 404);
  } catch (error) {
    return failureReply(context, error);
  }
}
