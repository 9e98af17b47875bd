import { BriefingError } from "@x/briefing";
import { messageOf } from "@x/format";
import { errorPage } from "../pages/shell.js";
import { markAsRead, sayWhoIAm, snoozeItem, undoAction, unsnoozeItem } from "./actions.js";
import { resultsReply } from "./results.js";
import { homeReply } from "./home.js";
import { itemReply } from "./item.js";
import { fileReply, pageReply, textReply, type Reply } from "./reply.js";
import type { RequestContext } from "./context.js";

const PAGES = new Map<string, (context: RequestContext) => Reply>([
  ["", homeReply],
  ["list", (context) => resultsReply(context, "list")],
  ["search", (context) => resultsReply(context, "search")],
]);
const ACTIONS = new Map<string, (context: RequestContext) => Reply>([
  ["read", markAsRead],
  ["snooze", snoozeItem],
  ["unsnooze", unsnoozeItem],
  ["undo", undoAction],
  ["me", sayWhoIAm],
]);

/** No part of an address ever becomes part of a file's path: it only picks from what the mirror has. */
function projectReply(context: RequestContext, path: string): Reply | undefined {
  const [, slug, rest = ""] = /^([^/]+)\/?(.*)$/.exec(path) ?? [];
  const project = context.site.projects.find((each) => each.slug === slug);
  if (!project) return undefined;
  if (rest === "") return homeReply(context, project);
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

export function route(isPost: boolean, context: RequestContext): Reply {
  const { site, path, unreadable } = context;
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
