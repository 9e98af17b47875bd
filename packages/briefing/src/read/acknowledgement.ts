import { mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { withLockSync } from "@x/dirlock";
import { unlessMissing } from "@x/format";
import { replaceFile } from "../cache/replace.js";
import { BriefingError } from "../errors.js";
import type { Mirror } from "../source/mirror.js";
import { DAY_MS } from "../words.js";
import { parseAcknowledgement, type Acknowledgement } from "./acknowledgement-file.js";
import type { Baseline } from "./changes.js";
import { snoozeFloors } from "./snooze-files.js";
import { stateDirectory, statePaths, type StateOptions } from "./state-paths.js";

const LOCK_WAIT_MS = 10_000;

function readAcknowledgement(path: string): Acknowledgement | undefined {
  const bytes = unlessMissing(() => readFileSync(path));
  const acknowledgement = bytes && parseAcknowledgement(bytes);
  if (!bytes || acknowledgement) return acknowledgement;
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

function acknowledgementOf(mirror: Mirror, stateDir?: string): Acknowledgement | undefined {
  for (const path of statePaths(mirror, "seen", stateDir)) {
    const acknowledgement = readUnlessKept(mirror, `${path}.json`);
    if (acknowledgement) return acknowledgement;
  }
  return undefined;
}

/**
 * Replaces the acknowledgement by what `change` makes of the one that is stored at this moment. A terminal and a
 * browser may both be at it, and the lock keeps either from undoing the other.
 */
export function changeAcknowledgement(
  mirror: Mirror,
  stateDir: string | undefined,
  change: (stored: Acknowledgement | undefined) => Acknowledgement | undefined,
): void {
  const [dir, [path = ""]] = [stateDirectory(stateDir), statePaths(mirror, "seen", stateDir)];
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const write = (): void => {
    const next = change(acknowledgementOf(mirror, stateDir));
    if (next) replaceFile(`${path}.json`, `${JSON.stringify(next)}\n`);
  };
  withLockSync(join(dir, "lock"), write, { timeoutMs: LOCK_WAIT_MS, waitForStale: true });
}

/** What is unread is measured from the acknowledgement, or before the first from a week ago. */
export function unreadBaseline(mirror: Mirror, { stateDir, nowMs = Date.now() }: StateOptions): Baseline {
  const acknowledgement = acknowledgementOf(mirror, stateDir);
  const sinceMs = acknowledgement?.floor_ms ?? nowMs - 7 * DAY_MS;
  return { sinceMs, acknowledgement, snoozedSinceMs: snoozeFloors(mirror, stateDir) };
}
