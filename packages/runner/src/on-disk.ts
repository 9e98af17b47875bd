// The mirrors that a configuration stands for, as far as the disk tells. Nothing here makes a request.
import { basename } from "node:path";
import { directoriesOf, isWildcard, manifestIn, mirrorDirectories } from "@x/config";
import type { Config, MirrorConfig } from "@x/config";
import { lastListing } from "./health/last-listing.js";
import { exclusionsOf, memberOf, projectOf } from "./schedule/wildcard.js";

export interface MirrorOnDisk {
  /** As in the configuration. */
  entry: MirrorConfig;
  /** The entry itself or, for a wildcard, one of its mirrors. */
  mirror: MirrorConfig;
  /** Whether the wildcard has come to leave it out, so that it is kept but no longer synced. */
  isExcluded: boolean;
}

function isListable(entry: MirrorConfig): boolean {
  try {
    directoriesOf(entry, []);
    return true;
  } catch {
    return false;
  }
}

/** A wildcard stands for itself if it has no mirror yet, or if its directory cannot be read. */
export function mirrorsOnDisk(config: Config): MirrorOnDisk[] {
  const listable = config.mirrors.filter(isListable);
  const inUse = new Set(mirrorDirectories({ ...config, mirrors: listable }).map(({ dir }) => dir));
  return config.mirrors.flatMap((entry) => {
    const dirs =
      isWildcard(entry.project) && listable.includes(entry) ? directoriesOf(entry, config.mirrors) : [];
    if (dirs.length === 0) return { entry, mirror: entry, isExcluded: false };
    const isNamedInExclude = exclusionsOf(entry);
    const { leftOut } = lastListing(entry.dir);
    return dirs
      .filter((dir) => inUse.has(dir))
      .map((dir) => {
        const identity = manifestIn(dir)?.identity;
        const project = identity ? projectOf(entry, identity) : entry.project.replace("*", basename(dir));
        const isExcluded = isNamedInExclude(project) || leftOut.includes(basename(dir));
        return { entry, mirror: memberOf(entry, project, basename(dir)), isExcluded };
      });
  });
}
