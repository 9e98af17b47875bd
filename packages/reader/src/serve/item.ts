// The served pages of one item.
import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  BriefingError,
  diff,
  diffChoices,
  findSnoozed,
  newComments,
  readItem,
  referenceOf,
  type Diff,
  type ReadItem,
} from "@x/briefing";
import { markup, type Content } from "@x/briefing/html";
import { CODE_DIRECTORY, parseBundlePath } from "@x/format";
import { diffChoicesHtml, WHOLE_DIFF } from "../pages/diff-choices.js";
import { syncedWhen } from "../pages/freshness.js";
import { itemPages } from "../pages/item.js";
import { notices } from "../pages/parts.js";
import { itemUrl, keyOf, type Project } from "../site.js";
import { confirmation, itemButton, MARK_READ, ownPath, rowId, SNOOZE, UNSNOOZE } from "./buttons.js";
import type { RequestContext } from "./context.js";
import { pageReply, redirect, type Reply } from "./reply.js";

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

/** `canMark` is false for a page that does not show every new comment. */
function itemButtons(context: RequestContext, project: Project, read: ReadItem, canMark: boolean): Content {
  const { site, storage, shownPages } = context;
  const { mirror, slug } = project;
  const { item } = read;
  const snoozed = findSnoozed(mirror, keyOf(project, item), storage);
  const pageId = shownPages.remember({
    path: ownPath(context),
    offers: [[slug, read.offer()]],
    rows: [],
    snoozedAt: { [rowId(slug, item)]: snoozed?.snoozed_at },
    news: { shown: Math.min(1, newComments(item.conversation).length), unshown: 0 },
  });
  const buttons = [canMark && MARK_READ, snoozed ? UNSNOOZE : item.state === "open" && SNOOZE];
  return buttons.map((button) => button && itemButton(site, pageId, item, button));
}

export function itemReply(context: RequestContext, project: Project, path: string): Reply | undefined {
  const { site, storage } = context;
  const { mirror } = project;
  const tab = path.endsWith("-files") ? "files" : "conversation";
  const asked = parseBundlePath(mirror.normaliser.layout, path.replace(/-files$/, ""));
  if (!asked || (tab === "files" && !asked.kind.isReview)) return undefined;
  const reference = referenceOf(mirror, { kind: asked.kind.name, number: asked.number });
  const read = readItem(mirror, reference, { ...storage, diff: true, earlier: true });
  const { item } = read;
  // Where all kinds share their numbers, "#12" does not say which it is.
  if (item.kind !== asked.kind.name) return redirect(itemUrl(site, project, keyOf(project, item)));
  const chosen =
    tab === "files" && item.review
      ? chosenDiff(context, project, reference, itemUrl(site, project, asked, tab))
      : undefined;
  // Without the code, all that stands above the diff is a notice of that, and once is enough.
  if (chosen?.choices && !existsSync(join(mirror.dir, CODE_DIRECTORY))) delete item.code_gap;
  const buttons = itemButtons(context, project, read, tab === "conversation");
  const page = itemPages(site, project, item)(tab, { diff: chosen, buttons });
  return pageReply(site, {
    ...page,
    canMarkRead: tab === "conversation",
    confirmation: confirmation(context),
    footer: markup`<p>${syncedWhen(project)}</p>`,
  });
}
