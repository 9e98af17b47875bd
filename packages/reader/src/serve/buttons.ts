// The forms that change what is read, snoozed or remembered.
import type { ListItem } from "@x/briefing";
import { line, markup, type Content, type Html } from "@x/briefing/html";
import { projectOf, type Site } from "../site.js";
import type { RequestContext } from "./context.js";

export interface Button {
  action: "read" | "snooze" | "unsnooze";
  text: string;
  help: string;
}

export const SNOOZE: Button = {
  action: "snooze",
  text: "Snooze",
  help: "Hide it until it is next your turn",
};
export const UNSNOOZE: Button = { action: "unsnooze", text: "Wake", help: "Show it in the briefing again" };
export const MARK_READ: Button = {
  action: "read",
  text: "Mark as read",
  help: "What comes later is new again",
};
export const DISMISS: Button = {
  action: "read",
  text: "Dismiss",
  help: "Mark it as read. It needs no answer",
};

export function rowId(slug: string, { kind, number }: Pick<ListItem, "kind" | "number">): string {
  return `row-${slug}-${kind}-${number}`;
}

/** `pageId` is what `ShownPages` gave for the page that has the button. */
export function itemButton(site: Site, pageId: string, item: ListItem, { action, text, help }: Button): Html {
  return markup`<form method="post" action="${site.root}${action}"><input type="hidden" name="briefing" value="${pageId}"><input type="hidden" name="mirror" value="${projectOf(site, item).slug}"><button name="item" value="${item.reference}" title="${help}" aria-label="${text} ${item.reference}">${text}</button></form>`;
}

/** The address of the page that was asked for, without the trace of an action. */
export function ownPath({ path, params }: RequestContext): string {
  const query = new URLSearchParams([...params].filter(([name]) => name !== "done")).toString();
  return query ? `${path}?${query}` : path;
}

export function confirmation({ site, params, shownPages }: RequestContext): Content {
  const id = params.get("done") ?? "";
  const outcome = shownPages.confirm(id);
  const undo = markup`<form method="post" action="${site.root}undo"><button name="done" value="${id}">Undo</button></form>`;
  return (
    outcome &&
    markup`<div class="confirmation" role="status"><p>${line(outcome.message)}</p>${outcome.undoers.length > 0 && undo}</div>`
  );
}
