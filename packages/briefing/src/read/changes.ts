import { readSeen, versionMs } from "../activity/seen.js";
import { itemKey } from "../item-key.js";
import type { Reason } from "../activity/reason.js";
import type { Activity, Participant } from "../activity/activity.js";
import { names } from "../words.js";
import { loginKey, type Mirror } from "../source/mirror.js";
import type { Acknowledgement } from "./acknowledgement-file.js";

export type Change =
  "opened" | "merged" | "closed" | "reopened" | "deleted" | "transferred" | "lost" | "discussed";

/** What a briefing's changes are measured from. */
export interface Baseline {
  /** Decides for whatever the acknowledgement has no state of. */
  sinceMs: number;
  acknowledgement?: Acknowledgement;
  /** By `itemKey`, what `sinceMs` was when an item was snoozed. */
  snoozedSinceMs?: ReadonlyMap<string, number | undefined>;
}

export function sinceMsFor(
  item: { kind: string; number: number },
  { sinceMs, snoozedSinceMs }: Baseline,
): number {
  return snoozedSinceMs?.size ? Math.min(sinceMs, snoozedSinceMs.get(itemKey(item)) ?? sinceMs) : sinceMs;
}

export interface ChangeReason extends Reason {
  code: Change;
}

/** Somebody who has written since the baseline. */
export interface Speaker extends Participant {
  /** What they wrote after this time is new. */
  heardMs: number;
}

export interface News {
  /** Of the item's state first, then of its conversation. */
  reasons: ChangeReason[];
  /** People and bots other than the user, the latest first. */
  speakers: Speaker[];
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

/** Null is an item that was left unread, and undefined one that the acknowledgement does not know. */
type AsSeen = ReturnType<typeof readSeen> | null | undefined;

function stateChange(activity: Activity, seen: AsSeen, baseline: Baseline): ChangeReason | undefined {
  const { state, createdMs, closedMs, reopened } = activity;
  if (state !== "open") {
    const at = closedMs ?? activity.updatedMs;
    // Closed, reopened and closed again leaves the same state, but a later time.
    const isNew = seen
      ? seen.state !== state || (closedMs !== undefined && state === "closed" && at > seen.versionMs)
      : at >= sinceMsFor(activity, baseline);
    return isNew ? reason(state, at) : undefined;
  }
  const reopenedMs = reopened?.at ?? 0;
  if (seen) {
    const since = seen.participants ? seen.reopenedMs : Math.max(seen.reopenedMs, baseline.sinceMs);
    return seen.state !== "open" || reopenedMs > since ? reopening(activity) : undefined;
  }
  if (createdMs >= baseline.sinceMs) return reason("opened", createdMs);
  if (reopened && reopenedMs >= baseline.sinceMs) return reopening(activity);
  // Old, yet not among the open items that were read: it was closed, hidden or elsewhere then.
  if (seen !== undefined || !baseline.acknowledgement?.listed) return undefined;
  return reopened ? reopening(activity) : reason("opened", createdMs);
}

function recentSpeakers({ participants }: Activity, seen: AsSeen, sinceMs: number): Speaker[] {
  if (!seen?.participants)
    return participants
      .filter(({ lastMs }) => lastMs >= sinceMs)
      .map((each) => ({ ...each, heardMs: sinceMs - 1 }));
  const heard = new Map(seen.participants.map(([login, count, lastMs]) => [login, { count, lastMs }]));
  return participants.flatMap((each) => {
    const { count = 0, lastMs = 0 } = heard.get(each.login) ?? {};
    return each.count > count || each.lastMs > lastMs ? { ...each, heardMs: lastMs } : [];
  });
}

const NO_NEWS: News = { reasons: [], speakers: [], bots: [] };

/** What happened to an item since the baseline. The user's own comments are no news. */
export function newsOf(mirror: Mirror, activity: Activity, baseline: Baseline): News {
  const stored = baseline.acknowledgement?.items[itemKey(activity)];
  const seen = stored && readSeen(stored);
  // Another mirror of the project was further on when it was read.
  if (seen && versionMs(activity) < seen.versionMs) return NO_NEWS;
  const state = stateChange(activity, seen, baseline);
  const participants = recentSpeakers(activity, seen, sinceMsFor(activity, baseline));
  if (!state && participants.length === 0) return NO_NEWS;
  const speakers = participants
    .filter(({ login }) => !mirror.me.includes(loginKey(login)))
    .sort((a, b) => b.lastMs - a.lastMs);
  const people = speakers.filter(({ role }) => role !== "bot");
  const reasons = state ? [state] : [];
  if (people[0]) {
    const { lastMs: at, file } = people[0];
    const text = `discussed by ${names(people.map(({ login }) => login))}`;
    reasons.push({ code: "discussed", text, at, file: bundled(mirror, activity, file) });
  }
  return { reasons, speakers, bots: speakers.filter(({ role }) => role === "bot").map(({ login }) => login) };
}
