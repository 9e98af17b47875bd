// An acknowledgement is stored as one JSON object, which any parser can read. To parse ten thousand items would
// slow every briefing, though few of them have changed. So each item has a line of its own, and the first line
// has their fingerprints. A file that is laid out otherwise is simply parsed whole.
import { crc32 } from "node:zlib";
import { isRecord } from "@x/mirror/read";
import { fingerprintOf, type Seen } from "../activity/seen.js";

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
  /** By `itemKey`. Null for an item that was there, but left out for space. */
  items: Record<string, Seen | null | undefined>;
}

/** Its `items` are parsed on first use, which the other members try to avoid. */
export interface ReadAcknowledgement extends Acknowledgement {
  /** An item that has one of these is just as it was read. One that has not may still be. */
  fingerprints: ReadonlySet<number>;
  find: (key: string) => Seen | null | undefined;
  /** False if every item was read with its conversation. */
  mayLackConversations: boolean;
}

/** After so many searches for single items, it is quicker to parse them all. */
const MOST_SEARCHES = 100;

export function formatAcknowledgement({ items, ...head }: Acknowledgement): string {
  const entries = Object.entries(items).filter(([, seen]) => seen !== undefined);
  const lines = entries.map(([key, seen]) => `\n${JSON.stringify(key)}:${JSON.stringify(seen)}`);
  const rest = `\n"items":{${lines.join(",")}\n}}\n`;
  // Without its conversation, an item can have news although nothing about it has changed.
  const numbers = entries.flatMap(([key, seen]) => (seen?.[3] ? fingerprintOf(key, seen) : []));
  const fingerprints = Buffer.from(new Float64Array(numbers).buffer).toString("base64");
  const checksum = crc32(rest, crc32(fingerprints));
  return `${JSON.stringify({ ...head, checksum, fingerprints }).slice(0, -1)},${rest}`;
}

function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function isHead(value: unknown): value is Omit<Acknowledgement, "items"> & Record<string, unknown> {
  return (
    isRecord(value) &&
    value.version === 1 &&
    typeof value.floor_ms === "number" &&
    typeof value.acknowledged_at === "string"
  );
}

function isSeen(seen: unknown): boolean {
  if (!Array.isArray(seen)) return seen === null;
  const participants: unknown = seen[3];
  return participants === null || (Array.isArray(participants) && participants.every(Array.isArray));
}

function parseWhole(bytes: Buffer): ReadAcknowledgement | undefined {
  const value = parseObject(bytes.toString());
  if (!isHead(value) || !isRecord(value.items) || !Object.values(value.items).every(isSeen)) return undefined;
  const items = value.items as Acknowledgement["items"];
  return { ...value, items, fingerprints: new Set(), find: (key) => items[key], mayLackConversations: true };
}

function parseFirstLine(bytes: Buffer): ReadAcknowledgement | undefined {
  const end = bytes.indexOf(",\n");
  const head = end < 0 ? undefined : parseObject(`${bytes.toString("utf8", 0, end)}}`);
  if (!isHead(head) || typeof head.fingerprints !== "string") return undefined;
  const rest = bytes.subarray(end + 1);
  if (head.checksum !== crc32(rest, crc32(head.fingerprints))) return undefined;
  let items: Acknowledgement["items"] | undefined;
  let searches = 0;
  const allItems = (): Acknowledgement["items"] =>
    (items ??= (JSON.parse(`{${rest.toString()}`) as Acknowledgement).items);
  const find = (key: string): Seen | null | undefined => {
    if (items || ++searches > MOST_SEARCHES) return allItems()[key];
    const start = rest.indexOf(`\n${JSON.stringify(key)}:`);
    if (start < 0) return undefined;
    const line = rest.toString("utf8", start, rest.indexOf("\n", start + 1)).replace(/,$/, "");
    return (JSON.parse(`{${line}}`) as Acknowledgement["items"])[key];
  };
  return {
    ...head,
    get items() {
      return allItems();
    },
    fingerprints: new Set(new Float64Array(new Uint8Array(Buffer.from(head.fingerprints, "base64")).buffer)),
    find,
    mayLackConversations: rest.includes("null]"),
  };
}

/** Undefined if the file is damaged or from a newer version. */
export function parseAcknowledgement(bytes: Buffer): ReadAcknowledgement | undefined {
  return parseFirstLine(bytes) ?? parseWhole(bytes);
}
