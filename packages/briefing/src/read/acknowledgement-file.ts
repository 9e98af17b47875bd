// An acknowledgement is stored as one JSON object.
import { isRecord } from "@x/format";
import { readSeen, type Seen } from "../activity/seen.js";

/** What the user has acknowledged of one project. */
export interface Acknowledgement {
  version: 1;
  acknowledged_at: string;
  /** When the mirror that was read had last started a sync. */
  synced_ms: number;
  /** Whether that mirror had listed the open items, so that any other one is new. */
  listed: boolean;
  /** Where the first briefing began. What has no state to be compared with is judged by this time. */
  floor_ms: number;
  /** By `itemKey`. Null for an item that was there, but whose news was not shown. */
  items: Record<string, Seen | null | undefined>;
  /** By `itemKey`, the time up to which the mentions on a closed item want no answer. */
  dismissed?: Record<string, number | undefined>;
  /** By `itemKey`, a random name of the action that last marked the item, so that an Undo takes back no later one. */
  marks?: Record<string, string | undefined>;
}

function isSeen(seen: unknown): boolean {
  if (!Array.isArray(seen)) return seen === null;
  const participants: unknown = readSeen(seen as Seen).participants;
  return participants === null || (Array.isArray(participants) && participants.every(Array.isArray));
}

/** Undefined if the file is damaged or from a newer version. */
export function parseAcknowledgement(bytes: Buffer): Acknowledgement | undefined {
  let value: unknown;
  try {
    value = JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
  const isValid =
    isRecord(value) &&
    value.version === 1 &&
    typeof value.floor_ms === "number" &&
    typeof value.acknowledged_at === "string" &&
    isRecord(value.items) &&
    Object.values(value.items).every(isSeen) &&
    [value.dismissed, value.marks].every((each) => each === undefined || isRecord(each));
  return isValid ? (value as Acknowledgement) : undefined;
}
