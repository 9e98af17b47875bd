import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "@x/format";
import { hash, xdgDirectory } from "../cache/directory.js";
import { replaceFile } from "../cache/replace.js";
import { BriefingError } from "../errors.js";
import type { Mirror } from "../source/mirror.js";
import { parseAcknowledgement, type Acknowledgement } from "./acknowledgement-file.js";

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
  replaceFile(`${path}.json`, `${JSON.stringify(acknowledgement)}\n`);
}
