// What an acknowledgement remembers of one item.
import type { State } from "../source/item.js";

/** An item as it was read. `participants` is null if its conversation was not mirrored yet. */
export type Seen = [
  state: State,
  versionMs: number,
  reopenedMs: number,
  participants: [login: string, count: number, lastMs: number][] | null,
];

/** The stored form is a list, to keep the file small. This gives its members their names. */
export function readSeen([state, versionMs, reopenedMs, participants]: Seen): {
  state: State;
  versionMs: number;
  reopenedMs: number;
  participants: Seen[3];
} {
  return { state, versionMs, reopenedMs, participants };
}

/** The fields of an `Activity` that are remembered. */
interface Remembered {
  state: State;
  updatedMs: number;
  closedMs?: number;
  reopened?: { at: number };
  conversationUnknown?: true;
  participants: { login: string; count: number; lastMs: number }[];
}

/** Orders the versions of an item. Its `closed_at` can be a moment later than its `updated_at`. */
export function versionMs({ state, updatedMs, closedMs = 0 }: Remembered): number {
  return Math.max(updatedMs, state === "closed" ? closedMs : 0);
}

export function seenOf(activity: Remembered): Seen {
  const { state, participants, conversationUnknown, reopened } = activity;
  return [
    state,
    versionMs(activity),
    reopened?.at ?? 0,
    conversationUnknown ? null : participants.map(({ login, count, lastMs }) => [login, count, lastMs]),
  ];
}

/** The time of the latest activity that was seen. A comment does not always change its item's own time. */
export function lastSeenMs(seen: Seen): number {
  const { versionMs, participants } = readSeen(seen);
  return (participants ?? []).reduce((last, [, , lastMs]) => Math.max(last, lastMs), versionMs);
}

function heardInEither(a: Seen[3], b: Seen[3]): Seen[3] {
  if (!a || !b) return a ?? b;
  const heard = new Map(a.map((participant) => [participant[0], participant]));
  for (const [login, count, lastMs] of b) {
    const [, otherCount = 0, otherMs = 0] = heard.get(login) ?? [];
    heard.set(login, [login, Math.max(count, otherCount), Math.max(lastMs, otherMs)]);
  }
  return [...heard.values()];
}

/** What has been read of an item after both of these. Where their times are equal, `second` counts as the later. */
export function laterOf(first: Seen, second: Seen): Seen {
  const [a, b] = [readSeen(first), readSeen(second)];
  const [before, now] = a.versionMs > b.versionMs ? [b, a] : [a, b];
  const participants =
    a.versionMs === b.versionMs
      ? heardInEither(before.participants, now.participants)
      : (now.participants ?? before.participants);
  return [now.state, now.versionMs, now.reopenedMs, participants];
}
