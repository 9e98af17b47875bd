import { join } from "node:path";
import { xdgDirectory } from "@x/format";
import { hash } from "../cache/directory.js";
import type { Mirror } from "../source/mirror.js";

export interface StateOptions {
  /** Default: `forge-sync` in the XDG state directory. */
  stateDir?: string;
  nowMs?: number;
}

export function stateDirectory(stateDir: string | undefined): string {
  return stateDir ?? xdgDirectory("XDG_STATE_HOME", ".local/state");
}

/**
 * Where a project's acknowledgement or snoozes are, with the place to write first. That goes by the forge's id
 * of the project, which outlasts a rename and a restore, or by its name for as long as the manifest has no id.
 */
export function statePaths({ manifest }: Mirror, what: "seen" | "snoozed", stateDir?: string): string[] {
  const { provider, identity, project } = manifest;
  const dir = join(stateDirectory(stateDir), what);
  const names = [project && `${project.id} ${Date.parse(project.created_at)}`, identity.toLowerCase()];
  return names.flatMap((name) => (name ? join(dir, hash(`${provider} ${name}`)) : []));
}
