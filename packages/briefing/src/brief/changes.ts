import { itemKey, versionMs, type Seen } from "../activity/seen.js";
import type { Reason } from "../activity/reason.js";
import type { Activity, Participant } from "../activity/activity.js";
import { names } from "../render/words.js";
import { loginKey, type Mirror } from "../source/mirror.js";
import type { ReadAcknowledgement } from "./acknowledgement-file.js";
import type { Change } from "./types.js";

/** What a briefing's changes are measured from. */
export interface Baseline {
  /** Decides for whatever the acknowledgement has no state of. */
  sinceMs: number;
  acknowledgement?: ReadAcknowledgement;
}

export interface ChangeReason extends Reason {
  code: Change;
}

export interface News {
  /** Of the item's state first, then of its conversation. */
  reasons: ChangeReason[];
  /** The bots that spoke. */
  bots: string[];
}

/** A file of the item's bundle, relative to the mirror. */
function bundled({ normaliser }: Mirror, activity: Activity, file: string): string {
  const kind = normaliser.layout.kinds.find(({ name }) => name === activity.kind);
  return `${kind?.directory ?? ""}/${activity.number}/${file}`;
}

function reason(code: Change, at: number, file?: string): ChangeReason {
  return { code, text: code, at, file };
}

function reopening({ reopened, updatedMs }: Activity): ChangeReason {
  return reason("reopened", reopened?.at ?? updatedMs, reopened?.file);
}

function stateChange(
  activity: Activity,
  seen: Seen | null | undefined,
  baseline: Baseline,
): ChangeReason | undefined {
  const { state, createdMs, closedMs, reopened } = activity;
  if (state !== "open") {
    const at = closedMs ?? activity.updatedMs;
    // Closed, reopened and closed again leaves the same state, but a later time.
    const isNew = seen
      ? seen[0] !== state || (closedMs !== undefined && state === "closed" && at > seen[1])
      : at >= baseline.sinceMs;
    return isNew ? reason(state, at) : undefined;
  }
  const reopenedMs = reopened?.at ?? 0;
  if (seen) {
    const since = seen[3] ? seen[2] : Math.max(seen[2], baseline.sinceMs);
    return seen[0] !== "open" || reopenedMs > since ? reopening(activity) : undefined;
  }
  if (createdMs >= baseline.sinceMs) return reason("opened", createdMs);
  if (reopened && reopenedMs >= baseline.sinceMs) return reopening(activity);
  // Old, yet not among the open items that were read: it was closed, hidden or elsewhere then.
  if (seen !== undefined || !baseline.acknowledgement?.listed) return undefined;
  return reopened ? reopening(activity) : reason("opened", createdMs);
}

const NOBODY: Participant[] = [];

/** Participants keep their order, so most items need no more than this comparison. */
function areSame(participants: Participant[], heard: NonNullable<Seen[3]>): boolean {
  for (let at = 0; at < participants.length; at++) {
    const now = participants[at];
    const then = heard[at];
    if (now?.[0] !== then?.[0] || now?.[2] !== then?.[1] || now?.[3] !== then?.[2]) return false;
  }
  return true;
}

function recentSpeakers(
  { participants }: Activity,
  seen: Seen | null | undefined,
  sinceMs: number,
): Participant[] {
  const heard = seen?.[3];
  if (participants.length === 0) return NOBODY;
  if (!heard) return participants.filter((participant) => participant[3] >= sinceMs);
  if (areSame(participants, heard)) return NOBODY;
  const before = new Map(heard.map((participant) => [participant[0], participant]));
  return participants.filter(([login, , count, lastMs]) => {
    const [, countBefore = 0, lastBefore = 0] = before.get(login) ?? [];
    return count > countBefore || lastMs > lastBefore;
  });
}

const NO_NEWS: News = { reasons: [], bots: [] };

/** What happened to an item since the baseline. The user's own comments are no news. */
export function newsOf(mirror: Mirror, activity: Activity, baseline: Baseline): News {
  if (baseline.acknowledgement?.fingerprints.has(activity.fingerprint)) return NO_NEWS;
  const seen = baseline.acknowledgement?.find(itemKey(activity));
  // Another mirror of the project was further on when it was read.
  if (seen && versionMs(activity) < seen[1]) return NO_NEWS;
  const state = stateChange(activity, seen, baseline);
  const participants = recentSpeakers(activity, seen, baseline.sinceMs);
  if (!state && participants.length === 0) return NO_NEWS;
  participants.sort((a, b) => b[3] - a[3]);
  const people = participants.filter(
    ([login, role]) => role !== "bot" && !mirror.me.includes(loginKey(login)),
  );
  const reasons = state ? [state] : [];
  if (people[0]) {
    const [, , , at, file] = people[0];
    const text = `discussed by ${names(people.map(([login]) => login))}`;
    reasons.push({ code: "discussed", text, at, file: bundled(mirror, activity, file) });
  }
  return { reasons, bots: participants.filter(([, role]) => role === "bot").map(([login]) => login) };
}
