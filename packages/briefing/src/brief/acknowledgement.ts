import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { isRecord, unlessMissing } from "@x/mirror/read";
import { hash, xdgDirectory } from "../cache/directory.js";
import { replaceFile } from "../cache/replace.js";
import type { Activity } from "../activity/activity.js";
import { BriefingError } from "../errors.js";
import type { State } from "../source/item.js";
import type { Mirror } from "../source/mirror.js";

/** An item as it was read. `participants` is null if its conversation was not mirrored yet. */
export type Seen = [
  state: State,
  versionMs: number,
  reopenedMs: number,
  participants: [login: string, count: number, lastMs: number][] | null,
];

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

export function itemKey({ kind, number }: { kind: string; number: number }): string {
  return `${kind}/${number}`;
}

/** Orders the versions of an item. Its `closed_at` can be a moment later than its `updated_at`. */
export function versionMs({ state, updatedMs, closedMs = 0 }: Activity): number {
  return Math.max(updatedMs, state === "closed" ? closedMs : 0);
}

export function seenOf(activity: Activity): Seen {
  const { state, participants, conversationUnknown, reopened } = activity;
  return [
    state,
    versionMs(activity),
    reopened?.at ?? 0,
    conversationUnknown ? null : participants.map(([login, , count, lastMs]) => [login, count, lastMs]),
  ];
}

/**
 * Where a project's acknowledgement or snoozes are, with the place to write first. That goes by the forge's id
 * of the project, which outlasts a rename and a restore, or by its name for as long as the manifest has no id.
 */
export function statePaths({ manifest }: Mirror, what: "seen" | "snoozed", stateDir?: string): string[] {
  const { provider, identity, project } = manifest;
  const dir = join(stateDir ?? xdgDirectory("XDG_STATE_HOME", ".local/state"), what);
  const names = [project && `${project.id} ${Date.parse(project.created_at)}`, identity.toLowerCase()];
  return names.flatMap((name) => (name ? join(dir, hash(`${provider} ${name}`)) : []));
}

function isSeen(seen: unknown): boolean {
  if (!Array.isArray(seen)) return seen === null;
  const participants: unknown = seen[3];
  return participants === null || (Array.isArray(participants) && participants.every(Array.isArray));
}

function isAcknowledgement(value: unknown): value is Acknowledgement {
  return (
    isRecord(value) &&
    value.version === 1 &&
    typeof value.floor_ms === "number" &&
    typeof value.acknowledged_at === "string" &&
    isRecord(value.items) &&
    Object.values(value.items).every(isSeen)
  );
}

function readAcknowledgement(path: string): Acknowledgement | undefined {
  try {
    const value = unlessMissing((): unknown => JSON.parse(readFileSync(path, "utf8")));
    if (value === undefined || isAcknowledgement(value)) return value;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  throw new BriefingError(
    "ERR_BAD_MARKER",
    `${path}, the record of what you have acknowledged, is damaged or from a newer version.`,
    "Delete it, and use --since to go back to when you last looked.",
  );
}

/** A followed mirror keeps the acknowledgement until its file is replaced. */
function readUnlessKept({ memory }: Mirror, path: string): Acknowledgement | undefined {
  const stats = memory && statSync(path, { throwIfNoEntry: false });
  if (!stats) return readAcknowledgement(path);
  const stamp = `${stats.ino} ${stats.ctimeMs} ${stats.size}`;
  const kept = memory.get(path) as { stamp: string; value: Acknowledgement | undefined } | undefined;
  if (kept?.stamp === stamp) return kept.value;
  const value = readAcknowledgement(path);
  memory.set(path, { stamp, value });
  return value;
}

export function acknowledgementOf(mirror: Mirror, stateDir?: string): Acknowledgement | undefined {
  for (const path of statePaths(mirror, "seen", stateDir)) {
    const acknowledgement = readUnlessKept(mirror, `${path}.json`);
    if (acknowledgement) return acknowledgement;
  }
  return undefined;
}

export function writeAcknowledgement(
  mirror: Mirror,
  acknowledgement: Acknowledgement,
  stateDir?: string,
): void {
  const [path = ""] = statePaths(mirror, "seen", stateDir);
  replaceFile(`${path}.json`, JSON.stringify(acknowledgement));
}
