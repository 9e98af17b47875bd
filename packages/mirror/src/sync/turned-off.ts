// A kind that is turned off leaves the index. The manifest names it, so that readers do not take its items for closed.
import type { Kind, Manifest } from "@x/format";
import type { Project } from "../forge.js";

export function resourceOf({ noun }: Kind): string {
  return `${noun}s`;
}

export function turnedOffIn({ unsupported_resources: names }: Manifest, kinds: readonly Kind[]): Kind[] {
  return kinds.filter((kind) => names.includes(resourceOf(kind)));
}

/** Whether the open items of a kind that was turned off are to be had again. */
export function isBackOn(wasOff: readonly Kind[], project: Project | undefined): boolean {
  return wasOff.some((kind) => kind.openList && project?.disabled?.includes(kind) === false);
}

/** A kind stays off until the project says otherwise and the index has its open items again. */
export function stillOff(
  wasOff: readonly Kind[],
  project: Project | undefined,
  hasListedOpen: boolean,
): Kind[] {
  const unconfirmed = wasOff.filter(({ openList }) => !project || (openList && !hasListedOpen));
  return [...unconfirmed, ...(project?.disabled ?? [])];
}
