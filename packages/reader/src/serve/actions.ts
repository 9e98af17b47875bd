// What the buttons do, which is all that changes any state.
import {
  findItem,
  findSnoozed,
  markRead,
  plural,
  referenceOf,
  rememberMe,
  serverOf,
  snooze,
  undoably,
  unsnooze,
  type Mirror,
  type Offer,
  type Snoozed,
} from "@x/briefing";
import type { ItemKey } from "@x/format";
import { errorPage } from "../pages/shell.js";
import { rowId } from "./buttons.js";
import type { RequestContext } from "./context.js";
import { pageReply, redirect, type Reply } from "./reply.js";
import type { Outcome, ShownPage } from "./shown-pages.js";

/** The item that a button is for, with all that its page knew of it. */
interface Target {
  mirror: Mirror;
  key: ItemKey;
  reference: string;
  page: ShownPage | undefined;
  row: string;
  /** Holds this item alone. */
  offer: Offer | undefined;
}

type Done = Pick<Outcome, "message" | "undoers"> & { row?: string; repeats?: boolean };

function outdatedReply({ site }: RequestContext): Reply {
  const advice = "Nothing was changed. Load the page again, and then press the button.";
  return pageReply(site, errorPage(site, "That page is out of date", advice), 409);
}

function addressOf(path: string, done: string, row: string | undefined): string {
  return `${path}${path.includes("?") ? "&" : "?"}done=${done}${row ? `#${row}` : ""}`;
}

/** Leads back to the page. The row of the action may leave it, so the place to go on from is that of its neighbour. */
function confirmed(
  context: RequestContext,
  page: ShownPage | undefined,
  { row, repeats, ...done }: Done,
): Reply {
  const { site, path: action, params, shownPages } = context;
  const { path = "", rows = [] } = page ?? {};
  const at = rows.indexOf(row ?? "");
  const back = at < 0 ? path : `${path}#${row ?? ""}`;
  const button = `${action} ${path} ${params.get("mirror") ?? ""} ${params.get("item") ?? ""}`;
  const id = shownPages.record({ ...done, back, button, form: params.toString() }, repeats);
  return redirect(site.root + addressOf(path, id, at < 0 ? undefined : (rows[at + 1] ?? rows[at - 1])));
}

function actOnItem(context: RequestContext, act: (target: Target) => Done | undefined): Reply {
  const { site, params, shownPages } = context;
  const project = site.projects.find(({ slug }) => slug === params.get("mirror"));
  const page = shownPages.page(params.get("briefing") ?? "");
  if (!project || (params.has("briefing") && !page)) return outdatedReply(context);
  const { mirror, slug } = project;
  const { key } = findItem(mirror, params.get("item") ?? "");
  const item = { kind: key.kind.name, number: key.number };
  const whole = page?.offers.find(([each]) => each === slug)?.[1];
  const items = whole?.items.filter(({ kind, number }) => kind === item.kind && number === item.number) ?? [];
  const offer = whole && items.length > 0 ? { ...whole, isBriefing: false, items } : undefined;
  const row = rowId(slug, item);
  const done = act({ mirror, key, reference: referenceOf(mirror, item), page, row, offer });
  return done ? confirmed(context, page, { ...done, row }) : outdatedReply(context);
}

function markPageRead(context: RequestContext): Reply {
  const { site, params, storage, shownPages } = context;
  const page = shownPages.page(params.get("briefing") ?? "");
  if (!page) return outdatedReply(context);
  const undoers = page.offers.flatMap(([slug, offer]) => {
    const project = site.projects.find((each) => each.slug === slug);
    return project ? markRead(project.mirror, offer, storage) : [];
  });
  const { shown, unshown } = page.news;
  const message = [
    shown > 0 ? `Marked ${plural(shown, "item")} as read.` : "Marked as read.",
    unshown > 0
      ? `${unshown} more with news did not fit on the page, and are next.`
      : "What still waits for you stays here.",
  ].join(" ");
  return confirmed(context, page, { message, undoers, repeats: shown === 0 });
}

export function markAsRead(context: RequestContext): Reply {
  if (!context.params.has("item")) return markPageRead(context);
  return actOnItem(
    context,
    ({ mirror, reference, offer, page }) =>
      offer && {
        message: `Marked ${reference} as read.`,
        undoers: [markRead(mirror, offer, context.storage)],
        repeats: page?.news.shown === 0,
      },
  );
}

function snoozeOf({ storage }: RequestContext, { mirror, key }: Target): Snoozed | undefined {
  return findSnoozed(mirror, key, storage);
}

export function snoozeItem(context: RequestContext): Reply {
  const { storage } = context;
  return actOnItem(context, (target) => {
    const { mirror, reference, offer } = target;
    const message = `Snoozed ${reference}.`;
    // It was snoozed by an earlier click or elsewhere, perhaps for longer.
    if (snoozeOf(context, target)) return { message, undoers: [] };
    const undo = undoably(mirror, reference, storage, () =>
      snooze(mirror, reference, { ...storage, asShown: offer?.items[0] }),
    );
    if (snoozeOf(context, target)) return { message, undoers: [undo] };
    undo();
    return {
      message: `${reference} is not snoozed: it has news for you that the page did not show.`,
      undoers: [],
    };
  });
}

export function unsnoozeItem(context: RequestContext): Reply {
  const { storage } = context;
  return actOnItem(context, (target) => {
    const { mirror, reference, page, row } = target;
    const [shownAt, now] = [page?.snoozedAt[row], snoozeOf(context, target)];
    if (shownAt && now && now.snoozed_at !== shownAt)
      return {
        message: `${reference} stays snoozed: you snoozed it anew after that page was loaded.`,
        undoers: [],
      };
    const undo = undoably(mirror, reference, storage, () => unsnooze(mirror, reference, storage));
    return { message: `${reference} is no longer snoozed.`, undoers: [undo] };
  });
}

export function undoAction(context: RequestContext): Reply {
  const { site, params, shownPages } = context;
  const outcome = shownPages.outcome(params.get("done") ?? "");
  if (!outcome) return outdatedReply(context);
  // They are taken out as they run, so that a second click undoes nothing that was done since.
  for (const undo of outcome.undoers.splice(0)) undo();
  const [path = "", row] = outcome.back.split("#");
  const id = shownPages.record({
    message: "Undone.",
    back: outcome.back,
    undoers: [],
    button: "undo",
    form: "",
  });
  return redirect(site.root + addressOf(path, id, row));
}

export function sayWhoIAm(context: RequestContext): Reply {
  const { mirrors, params, storage, shownPages } = context;
  const asked = mirrors.filter(
    (mirror) => mirror.isMeRemembered && serverOf(mirror) === params.get("server"),
  );
  if (asked.length === 0) return outdatedReply(context);
  const logins = params.get("me")?.match(/[^\s,@][^\s,]*/g) ?? [];
  for (const mirror of asked) rememberMe(mirror, logins, storage);
  return confirmed(context, shownPages.page(params.get("briefing") ?? ""), {
    message:
      logins.length > 0
        ? `You are ${logins.join(", ")}, here and in the terminal.`
        : "Your login is forgotten.",
    undoers: asked.map((mirror) => () => rememberMe(mirror, mirror.me, storage)),
  });
}
