// Boils an item down to what a briefing needs of it, whoever asks. The cache holds the result.
import { isSpeech, type Entry, type Person } from "@x/format";
import { waitingLabelOf, type Conventions } from "../conventions.js";
import { isByBot, loginOf, msOf, nameOf } from "../entries.js";
import { fileOf, type MirroredItem } from "../source/item.js";
import { loginKey, type Mirror } from "../source/mirror.js";
import { ignoringSpam } from "../source/withheld.js";
import { involvementOf } from "./involvement.js";
import { blockersOf, knownChecks, unreviewedSince, votesOf, type Votes } from "./merge-state.js";
import { Quoter, type Quote } from "./quotes.js";
import type { Reason } from "./reason.js";
import { pendingRequestsOf, type PendingRequest } from "./requests.js";
import { lastPushMs } from "./reviews.js";
import { writtenVerdictsOf } from "./written-verdicts.js";

/** Raise it when the same item gives another summary: caches are keyed by it. */
export const ACTIVITY_VERSION = 10;

/** How much one person has said on an item. */
export interface Participant {
  login: string;
  role: Person["role"];
  count: number;
  lastMs: number;
  /** Holds their last words, and is relative to the bundle. */
  file: string;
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
  reopened?: { at: number; file: string };
  /** Whom its `requests` are for, each followed by the time of the latest that a person made, or by 0. */
  asked?: (string | number)[];
  hasVotes?: true;
  unreviewedMs?: number;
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
  /** From the last comments of the last two people who wrote, newest first, since one may be the user. */
  latest?: Quote[];
}

function participantsOf(item: MirroredItem): Participant[] {
  const participants = new Map<string, Participant>();
  for (const { author, at, file } of item.entries.filter(isSpeech)) {
    const login = nameOf(author);
    const { role: earlier = "other", count = 0 } = participants.get(login) ?? {};
    const role = earlier === "other" ? (author?.role ?? earlier) : earlier;
    participants.set(login, { login, role, count: count + 1, lastMs: msOf(at, item.updated_at), file });
  }
  return [...participants.values()];
}

const MAINTAINER_ACTIONS = new Set<Entry["action"]>([
  "labelled",
  "unlabelled",
  "assigned",
  "milestoned",
  "closed",
  "reopened",
]);

/** An organisation's private members look like outsiders, so they are known by what they do. */
function maintainersOf(item: MirroredItem): string[] {
  const acts = item.entries.filter(
    ({ action, author, targets, sha }) =>
      MAINTAINER_ACTIONS.has(action) &&
      // Authors may close their own items, and a template labels and assigns in their name.
      author?.login !== item.author?.login &&
      // Anybody's commit can close an issue, and some projects let anybody assign themselves.
      sha === undefined &&
      !(action === "assigned" && targets?.includes(nameOf(author))),
  );
  const people = [item.proposal?.merged_by, ...acts.map(({ author }) => author)];
  return [...new Set(people.flatMap((who) => (who && who.role !== "bot" ? loginKey(who.login) : [])))];
}

function mayBeAnswered(item: MirroredItem, conventions: Conventions): boolean {
  return (
    !item.conversation_known ||
    item.details !== "current" ||
    item.entries.filter(({ type }) => type === "comment").length < (item.comment_count ?? 0) ||
    waitingLabelOf(item.labels, conventions) !== undefined
  );
}

/** An item whose details are not current is reported as such already. */
function unknownOf(item: MirroredItem): string[] {
  if (item.details !== "current") return [];
  const lacksChecks = item.proposal !== null && knownChecks(item) === null;
  const files = Object.keys(item.incomplete).filter((file) => item.incomplete[file] === "unavailable");
  const parts = files.map((file) =>
    lacksChecks && /check|status|pipeline/.test(file)
      ? "checks"
      : file.replace(/\.json$/, "").replaceAll("-", " "),
  );
  return [...new Set([...(lacksChecks ? ["checks"] : []), ...parts])];
}

function latestQuotes(item: MirroredItem, quoter: Quoter): Quote[] {
  const spoken = item.entries.filter((entry) => isSpeech(entry) && !isByBot(entry) && entry.body !== "");
  const last = spoken.at(-1);
  const before = last && spoken.findLast((entry) => loginOf(entry) !== loginOf(last));
  return [last, before].flatMap((entry) => (entry && quoter.gist(entry)) ?? []);
}

function askedOf(requests: readonly PendingRequest[]): (string | number)[] {
  const latest = new Map<string, number>();
  for (const { to, at, bot } of requests) {
    // A request without a date is never old.
    latest.set(to, Math.max(latest.get(to) ?? 0, bot ? 0 : at || Number.MAX_SAFE_INTEGER));
  }
  return [...latest].flat();
}

function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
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
  conventions: Conventions,
  assistant?: Mirror["assistant"],
): { activity: Activity; reasons: ItemReasons; quotes: ItemQuotes } {
  const item = ignoringSpam(whole);
  const quoter = new Quoter(item, assistant);
  const reasons = reasonsOf(item, conventions, quoter);
  const participants = participantsOf(item);
  const reopening = item.entries.findLast(({ action }) => action === "reopened");
  const isOpen = item.state === "open";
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
    reopened: reopening && { at: msOf(reopening.at), file: fileOf(item, reopening.file) },
    asked: reasons.requests && askedOf(reasons.requests),
    hasVotes: reasons.votes && true,
    unreviewedMs: isOpen ? unreviewedSince(item, conventions) : undefined,
    unknown: isOpen ? unlessEmpty(unknownOf(item)) : undefined,
  };
  const quotes = {
    cited: moveQuotes(reasons),
    opening: isOpen ? quoter.opening() : undefined,
    latest: unlessEmpty(latestQuotes(item, quoter)),
  };
  return { activity, reasons, quotes };
}
