// What an acknowledgement remembers of one item.
import { crc32 } from "node:zlib";
import type { State } from "../source/item.js";

/** An item as it was read. `participants` is null if its conversation was not mirrored yet. */
export type Seen = [
  state: State,
  versionMs: number,
  reopenedMs: number,
  participants: [login: string, count: number, lastMs: number][] | null,
];

/** The fields of an `Activity` that are remembered. */
interface Remembered {
  state: State;
  updatedMs: number;
  closedMs?: number;
  reopened?: { at: number };
  conversationUnknown?: true;
  participants: [login: string, role: unknown, count: number, lastMs: number, file: string][];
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
    conversationUnknown ? null : participants.map(([login, , count, lastMs]) => [login, count, lastMs]),
  ];
}

/** A number holds 53 bits exactly, of which a checksum takes 32. */
const NUMBER_RANGE = 2 ** 21;

/** Stands for one item in one state. The item's number is part of it, so that items do not collide. */
export function fingerprintOf(key: string, seen: Seen): number {
  const number = Number(key.slice(key.lastIndexOf("/") + 1));
  return crc32(key + JSON.stringify(seen)) * NUMBER_RANGE + (number % NUMBER_RANGE);
}
