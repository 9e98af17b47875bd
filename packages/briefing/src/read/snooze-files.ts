// How snoozes are stored. Each is a file of its own, so that two programs that snooze at once lose nothing.
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isRecord, readIntactJson, unlessMissing, type ItemKey } from "@x/format";
import { itemKey } from "../item-key.js";
import { replaceFile } from "../cache/replace.js";
import type { State } from "../source/item.js";
import { kindOf, type Mirror } from "../source/mirror.js";
import type { Sighting } from "./sighting.js";
import { statePaths } from "./state-paths.js";

/** What is stored of a snooze. */
export interface Snooze {
  version: 1;
  snoozed_at: string;
  until: string | null;
  /** The latest activity that was shown. What came after it is new, even if it came before the snooze. */
  seen_ms: number;
  /** Whose review was already awaited, in lower case. */
  awaited: string[];
  /** An earlier release stored neither of these two, and its snoozes are judged by `seen_ms`. */
  state?: State;
  standing?: Sighting["standing"];
  /** From when on comments counted as new, on an item that had never been marked as read. */
  since_ms?: number;
}

const FILE_NAME = /^([a-z-]+)\.(\d+)\.json$/;

function isSnooze(value: unknown): value is Snooze {
  return (
    isRecord(value) &&
    value.version === 1 &&
    typeof value.snoozed_at === "string" &&
    (value.until === null || typeof value.until === "string") &&
    typeof value.seen_ms === "number" &&
    Array.isArray(value.awaited) &&
    (value.standing === undefined || isRecord(value.standing))
  );
}

export function snoozeFiles(mirror: Mirror, key: ItemKey, stateDir: string | undefined): string[] {
  return statePaths(mirror, "snoozed", stateDir).map((dir) =>
    join(dir, `${key.kind.name}.${key.number}.json`),
  );
}

/** A damaged snooze hides nothing, which is the safe side. */
export function readSnooze(mirror: Mirror, key: ItemKey, stateDir: string | undefined): Snooze | undefined {
  return snoozeFiles(mirror, key, stateDir).map(readIntactJson).find(isSnooze);
}

export function writeSnooze(
  mirror: Mirror,
  key: ItemKey,
  stored: Snooze,
  stateDir: string | undefined,
): void {
  const [path = "", ...former] = snoozeFiles(mirror, key, stateDir);
  replaceFile(path, JSON.stringify(stored));
  for (const each of former) rmSync(each, { force: true });
}

/** Those that are over too. */
export function readSnoozes(
  mirror: Mirror,
  stateDir: string | undefined,
): { key: ItemKey; stored: Snooze }[] {
  const names = statePaths(mirror, "snoozed", stateDir).flatMap(
    (dir) => unlessMissing(() => readdirSync(dir)) ?? [],
  );
  return [...new Set(names)].flatMap((name) => {
    const [, kindName = "", digits] = FILE_NAME.exec(name) ?? [];
    const kind = kindOf(mirror, kindName);
    const key = kind && { kind, number: Number(digits) };
    const stored = key && readSnooze(mirror, key, stateDir);
    return stored ? { key, stored } : [];
  });
}

/** The `since_ms` of each snooze, by `itemKey`. It keeps the news of a long snooze from growing too old to be told. */
export function snoozeFloors(mirror: Mirror, stateDir: string | undefined): Map<string, number | undefined> {
  return new Map(
    readSnoozes(mirror, stateDir).map(({ key, stored }) => [
      itemKey({ ...key, kind: key.kind.name }),
      stored.since_ms,
    ]),
  );
}
