// A project can turn off its issues, reviews or discussions. Those in the mirror then stay as they were last seen.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Kind } from "@x/format";
import type { Mirror } from "./mirror.js";

export function isTurnedOff({ manifest }: Mirror, kind: Kind | undefined): boolean {
  return kind !== undefined && manifest.unsupported_resources.includes(`${kind.noun}s`);
}

/** Many projects have never had discussions, or code to review, so those kinds count only if the mirror holds some. */
export function turnedOffKinds(mirror: Mirror): Kind[] {
  return mirror.normaliser.layout.kinds.filter(
    (kind) =>
      isTurnedOff(mirror, kind) &&
      ((kind.openList !== undefined && !kind.isReview) || existsSync(join(mirror.dir, kind.directory))),
  );
}

export function describeTurnedOff({ noun, isReview, openList }: Kind): string {
  const mayBeElsewhere = !isReview && openList !== undefined;
  return `${noun}s are not synced: the project has turned them off${mayBeElsewhere ? " or uses another tracker" : ""}`;
}
