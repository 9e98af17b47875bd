// The buttons of the briefing, which are all that changes any state.
import { snooze, unsnooze, type Mirror } from "@x/briefing";
import { errorPage } from "../pages/shell.js";
import type { RequestContext } from "./context.js";
import { pageReply, redirect, type Reply } from "./reply.js";

function outdatedReply({ site }: RequestContext): Reply {
  const advice = "Nothing was changed. Load the briefing again, and then press the button.";
  return pageReply(site, errorPage(site, "That page is out of date", advice), 409);
}

export function markAllRead(context: RequestContext): Reply {
  const { site, params, shownBriefings } = context;
  const shown = shownBriefings.get(params.get("briefing") ?? "");
  if (!shown) return outdatedReply(context);
  shown.acknowledge();
  // Each of them builds on the acknowledgement that was just replaced, and would bring that one back.
  shownBriefings.clear();
  return redirect(`${site.root}?marked`);
}

function changeItem(context: RequestContext, change: (mirror: Mirror, reference: string) => unknown): Reply {
  const { site, params } = context;
  const project = site.projects.find(({ slug }) => slug === params.get("mirror"));
  if (!project) return outdatedReply(context);
  change(project.mirror, params.get("item") ?? "");
  return redirect(site.root);
}

export function snoozeItem(context: RequestContext): Reply {
  return changeItem(context, (mirror, reference) => snooze(mirror, reference, context.storage));
}

export function unsnoozeItem(context: RequestContext): Reply {
  return changeItem(context, (mirror, reference) => unsnooze(mirror, reference, context.storage));
}
