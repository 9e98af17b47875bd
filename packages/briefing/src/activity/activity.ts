// Boils an item down to what a briefing needs of it, whoever asks. The cache holds the result.
import { groupBy, isSpeech, unlessEmpty, type Entry, type Normaliser, type Person } from "@x/format";
import type { Conventions } from "../conventions.js";
import { isByBot, loginOf, msOf, nameOf } from "../entries.js";
import { fileOf, type MirroredItem } from "../source/item.js";
import type { Mirror } from "../source/mirror.js";
import { asHeard } from "./as-heard.js";
import { isNit } from "./gist.js";
import { holdOf } from "./hold.js";
import { involvementOf } from "./involvement.js";
import { blockersOf, knownChecks, unreviewedSince, votesOf, type Votes } from "./merge-state.js";
import { Quoter, type Quote } from "./quotes.js";
import type { Reason } from "./reason.js";
import type { PendingRequest } from "./request.js";
import { pendingRequestsOf } from "./requests.js";
import { lastPushMs } from "./reviews.js";
import { colleaguesOf, maintainersOf } from "./standing.js";
import { writtenVerdictsOf } from "./written-verdicts.js";

/** Raise it when the same item gives another summary: caches are keyed by it. */
export const ACTIVITY_VERSION = 12;

/** How much one person has said on an item. */
export interface Participant {
  login: string;
  role: Person["role"];
  count: number;
  lastMs: number;
  /** Holds their last words, and is relative to the bundle. */
  file: string;
  /** Set if their last words came with this verdict. */
  verdict?: "approved" | "changes_requested";
}

/** What every briefing reads of every item. Absent fields keep that quick. */
export interface Activity extends Pick<MirroredItem, "state" | "details"> {
  kind: string;
  number: number;
  author: string | null;
  createdMs: number;
  updatedMs: number;
  closedMs?: number;
  /** The author's, unless it is "other". */
  role?: Person["role"];
  draft?: true;
  participants: Participant[];
  /** Set if there may be more participants than these. */
  conversationUnknown?: true;
  /** Set if it is no use waiting for a maintainer's reply, or there may be one that is not mirrored. */
  maybeAnswered?: true;
  /** The last time that a person wrote or pushed. */
  activeMs: number;
  /** Everybody who opened, wrote on or pushed to it, in lower case, each followed by their `involvementOf`. */
  involved: (string | number)[];
  /** Who has done here what only a maintainer can, in lower case. */
  maintainers?: string[];
  /** Who has shown here that they have write access, in lower case. */
  colleagues?: string[];
  reopened?: { at: number; file: string };
  /** Whom its `requests` are for, each followed by the time of the latest that a person made, or by 0. */
  asked?: (string | number)[];
  hasVotes?: true;
  unreviewedMs?: number;
  /** It awaits a review, but nobody has been asked for one and nobody has come. */
  lacksReviewer?: true;
  /** What the mirror could not get of an open item, such as "checks". */
  unknown?: string[];
}

/** What a briefing reads only of the items that concern it. */
export interface ItemReasons {
  requests?: PendingRequest[];
  blockers?: Reason[];
  votes?: Votes;
}

/** What a briefing reads only of the items that it shows. */
export interface ItemQuotes {
  /** Those of the item's reasons. */
  cited: Quote[];
  opening?: Quote;
  /** From the last few comments, newest first. They are of at least two people, since one may be the user. */
  latest?: Quote[];
  /** Each person's login, with the times of their comments. It tells how many are new beyond the quoted ones. */
  times?: [login: string, times: number[]][];
}

function participantsOf(item: MirroredItem): Participant[] {
  const participants = new Map<string, Participant>();
  for (const { author, at, file, verdict } of item.entries.filter(isSpeech)) {
    const login = nameOf(author);
    const { role: earlier = "other", count = 0 } = participants.get(login) ?? {};
    const role = earlier === "other" ? (author?.role ?? earlier) : earlier;
    participants.set(login, {
      login,
      role,
      count: count + 1,
      lastMs: msOf(at, item.updated_at),
      file,
      verdict: verdict === "approved" || verdict === "changes_requested" ? verdict : undefined,
    });
  }
  return [...participants.values()];
}

function mayBeAnswered(item: MirroredItem, conventions: Conventions): boolean {
  return (
    !item.conversation_known ||
    item.details !== "current" ||
    item.entries.filter(({ type }) => type === "comment").length < (item.comment_count ?? 0) ||
    holdOf(item, conventions) !== undefined
  );
}

/** An item whose details are not current is reported as such already. */
function unknownOf(item: MirroredItem, { partNames }: Normaliser): string[] {
  if (item.details !== "current") return [];
  const lacksChecks = item.proposal !== null && knownChecks(item) === null;
  const files = Object.keys(item.incomplete).filter((file) => item.incomplete[file] === "unavailable");
  const parts = files.map((file) =>
    lacksChecks && /check|status|pipeline/.test(file) ? "checks" : (partNames?.[file] ?? "other data"),
  );
  return [...new Set([...(lacksChecks ? ["checks"] : []), ...parts])];
}

const LATEST_QUOTED = 4;

/** What people have put into words. */
function spokenIn({ entries }: MirroredItem): Entry[] {
  return entries.filter((entry) => isSpeech(entry) && !isByBot(entry) && entry.body !== "");
}

function latestQuotes(spoken: readonly Entry[], quoter: Quoter): Quote[] {
  const latest = spoken.slice(-LATEST_QUOTED).reverse();
  const [last] = latest;
  const ofAnother = last && spoken.findLast((entry) => loginOf(entry) !== loginOf(last));
  // A run of nits, or of remarks on code, must not push out the comment that came before it.
  const weighty = spoken.filter(({ body }) => !isNit(body));
  const chosen = new Set([
    ...latest,
    ofAnother,
    weighty.at(-1),
    weighty.findLast(({ thread }) => !thread?.path),
  ]);
  return spoken.toReversed().flatMap((entry) => (chosen.has(entry) ? (quoter.gist(entry) ?? []) : []));
}

function timesOf(spoken: readonly Entry[], item: MirroredItem): [login: string, times: number[]][] {
  const byLogin = groupBy(spoken, ({ author }) => nameOf(author));
  return Array.from(byLogin, ([login, own]) => [login, own.map(({ at }) => msOf(at, item.updated_at))]);
}

function askedOf(requests: readonly PendingRequest[]): (string | number)[] {
  const latest = new Map<string, number>();
  for (const { to, at, bot } of requests) {
    // A request without a date is never old.
    latest.set(to, Math.max(latest.get(to) ?? 0, bot ? 0 : at || Number.MAX_SAFE_INTEGER));
  }
  return [...latest].flat();
}

function isUnattended(item: MirroredItem, { requests }: ItemReasons): boolean {
  const isByOther = (entry: Entry): boolean => !isByBot(entry) && loginOf(entry) !== loginOf(item);
  const isCalled =
    item.proposal?.awaited.length !== 0 || (requests ?? []).some(({ to }) => to !== loginOf(item));
  return !isCalled && !item.entries.some((entry) => isSpeech(entry) && isByOther(entry));
}

export function reasonsOf(
  item: MirroredItem,
  conventions: Conventions,
  quoter = new Quoter(item),
): ItemReasons {
  const isOpenReview = item.state === "open" && item.proposal !== null;
  const written = isOpenReview ? writtenVerdictsOf(item, conventions) : new Map<Entry, []>();
  return {
    requests: unlessEmpty(pendingRequestsOf(item, conventions, written, quoter)),
    blockers: isOpenReview ? unlessEmpty(blockersOf(item, conventions, quoter)) : undefined,
    votes: isOpenReview ? votesOf(item, conventions, written, quoter) : undefined,
  };
}

/** Takes the quotes out of the reasons, where they would be parsed for thousands of items that are only counted. */
function moveQuotes({ requests = [], blockers = [], votes }: ItemReasons): Quote[] {
  const quotes: Quote[] = [];
  const positions = new Map<string, number>();
  for (const reason of [
    ...requests,
    ...blockers,
    ...(votes?.approvals ?? []),
    ...(votes?.objections ?? []),
  ]) {
    if (typeof reason.quote !== "object") continue;
    const json = JSON.stringify(reason.quote);
    if (!positions.has(json)) positions.set(json, quotes.push(reason.quote) - 1);
    reason.quote = positions.get(json);
  }
  return quotes;
}

export function summarise(
  whole: MirroredItem,
  { conventions, assistant, normaliser }: Mirror,
): { activity: Activity; reasons: ItemReasons; quotes: ItemQuotes } {
  const item = asHeard(whole, conventions);
  const quoter = new Quoter(item, assistant);
  const reasons = reasonsOf(item, conventions, quoter);
  const participants = participantsOf(item);
  const reopening = item.entries.findLast(({ action }) => action === "reopened");
  const isOpen = item.state === "open";
  const unreviewedMs = isOpen ? unreviewedSince(item, conventions) : undefined;
  const spokenMs = participants.reduce(
    (last, { role, lastMs }) => (role === "bot" ? last : Math.max(last, lastMs)),
    0,
  );
  const activity: Activity = {
    kind: item.key.kind.name,
    number: item.key.number,
    state: item.state,
    author: item.author?.login ?? null,
    details: item.details,
    createdMs: msOf(item.created_at),
    updatedMs: msOf(item.updated_at),
    closedMs: item.closed_at === null ? undefined : msOf(item.closed_at),
    role: item.author?.role === "other" ? undefined : item.author?.role,
    draft: item.draft || undefined,
    participants,
    conversationUnknown: item.conversation_known ? undefined : true,
    maybeAnswered: (isOpen && mayBeAnswered(item, conventions)) || undefined,
    activeMs:
      item.details === "current"
        ? Math.max(spokenMs, lastPushMs(item), msOf(reopening?.at))
        : msOf(item.updated_at),
    involved: [...involvementOf(item)].flat(),
    maintainers: unlessEmpty(maintainersOf(item)),
    colleagues: unlessEmpty(colleaguesOf(item)),
    reopened: reopening && { at: msOf(reopening.at), file: fileOf(item, reopening.file) },
    asked: reasons.requests && askedOf(reasons.requests),
    hasVotes: reasons.votes && true,
    unreviewedMs,
    lacksReviewer: (unreviewedMs !== undefined && isUnattended(item, reasons)) || undefined,
    unknown: isOpen ? unlessEmpty(unknownOf(item, normaliser)) : undefined,
  };
  const spoken = spokenIn(item);
  const quotes = {
    cited: moveQuotes(reasons),
    opening: isOpen ? quoter.opening() : undefined,
    latest: unlessEmpty(latestQuotes(spoken, quoter)),
    times: unlessEmpty(timesOf(spoken, item)),
  };
  return { activity, reasons, quotes };
}
