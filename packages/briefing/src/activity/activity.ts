import { isSpeech, type Entry, type Person } from "@x/mirror/read";
import { fileOf, type MirroredItem } from "../source/item.js";
import type { Facts } from "../source/listing.js";
import { loginKey } from "../source/mirror.js";
import { pendingRequestsOf, type PendingRequest } from "./requests.js";
import { msOf, nameOf } from "../entries.js";
import type { Reason } from "./reason.js";
import { blockersOf, lastPushMs, readinessOf } from "./reviews.js";

/** Raise it when the same item gives another `Activity`: caches are keyed by it. */
export const ACTIVITY_VERSION = 2;

/** How much one person has said on an item. `file` holds their last words, and is relative to the bundle. */
export type Participant = [login: string, role: Person["role"], count: number, lastMs: number, file: string];

/** All that the rules need of an item, whoever asks. Absent fields keep the cache small. */
export interface Activity extends Pick<Facts, "kind" | "number" | "state" | "author" | "details"> {
  createdMs: number;
  updatedMs: number;
  closedMs?: number;
  /** The author's, unless it is "other". */
  role?: Person["role"];
  participants: Participant[];
  /** Set if there may be more participants than these. */
  conversationUnknown?: true;
  /** The last time that a person wrote or pushed. */
  activeMs: number;
  /** Who has done here what only a maintainer can, in lower case. */
  maintainers?: string[];
  reopened?: { at: number; file: string };
  requests?: PendingRequest[];
  blockers?: Reason[];
  ready?: Reason;
}

function participantsOf(item: MirroredItem): Participant[] {
  const participants = new Map<string, Participant>();
  for (const { author, at, file } of item.entries.filter(isSpeech)) {
    const login = nameOf(author);
    const [, earlier = "other", count = 0] = participants.get(login) ?? [];
    const role = earlier === "other" ? (author?.role ?? earlier) : earlier;
    participants.set(login, [login, role, count + 1, msOf(at, item.updated_at), file]);
  }
  return [...participants.values()];
}

const MAINTAINER_ACTIONS = new Set<Entry["action"]>([
  "labelled",
  "unlabelled",
  "assigned",
  "milestoned",
  "closed",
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

function unlessEmpty<T>(list: T[]): T[] | undefined {
  return list.length > 0 ? list : undefined;
}

export function activityOf(item: MirroredItem): Activity {
  const participants = participantsOf(item);
  const reopening = item.entries.findLast(({ action }) => action === "reopened");
  const proposal = item.state === "open" ? item.proposal : null;
  const spokenMs = participants.reduce(
    (last, [, role, , at]) => (role === "bot" ? last : Math.max(last, at)),
    0,
  );
  return {
    kind: item.key.kind.name,
    number: item.key.number,
    state: item.state,
    author: item.author?.login ?? null,
    details: item.details,
    createdMs: msOf(item.created_at),
    updatedMs: msOf(item.updated_at),
    closedMs: item.closed_at === null ? undefined : msOf(item.closed_at),
    role: item.author?.role === "other" ? undefined : item.author?.role,
    participants,
    conversationUnknown: item.conversation_known ? undefined : true,
    activeMs:
      item.details === "current"
        ? Math.max(spokenMs, lastPushMs(item), msOf(reopening?.at))
        : msOf(item.updated_at),
    maintainers: unlessEmpty(maintainersOf(item)),
    reopened: reopening && { at: msOf(reopening.at), file: fileOf(item, reopening.file) },
    requests: unlessEmpty(pendingRequestsOf(item)),
    blockers: proposal ? unlessEmpty(blockersOf(item, proposal)) : undefined,
    ready: proposal ? readinessOf(item, proposal) : undefined,
  };
}
