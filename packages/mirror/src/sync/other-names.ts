import { splitIdentity, unlessEmpty, type Manifest } from "@x/format";
import type { Project } from "../forge.js";

/** A sync renews the addresses in its files, so only this list remembers those that people may still follow. */
export function otherNames(
  before: Manifest,
  identity: string,
  project: Project | undefined,
): string[] | undefined {
  const former = before.project ? splitIdentity(before.identity).name : "";
  const names = new Set([...(before.other_names ?? []), former, project?.name?.toLowerCase() ?? ""]);
  return unlessEmpty([...names].filter((name) => name !== "" && name !== splitIdentity(identity).name));
}
