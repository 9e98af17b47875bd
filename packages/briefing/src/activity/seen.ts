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

export function itemKey({ kind, number }: { kind: string; number: number }): string {
  return `${kind}/${number}`;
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

/** The later of two sightings of an item. One whose conversation was unknown keeps the participants of the other. */
export function laterOf(earlier: Seen, seen: Seen): Seen {
  const [before, now] = [readSeen(earlier), readSeen(seen)];
  if (before.versionMs > now.versionMs) return earlier;
  return [now.state, now.versionMs, now.reopenedMs, now.participants ?? before.participants];
}
