// A wildcard's mirror whose project is no longer listed is no longer synced, and that must not go unnoticed.
import { manifestsOf, mirrorDirectories, ownerOf, type Config, type MirrorConfig } from "@x/config";
import type { OwnedProject } from "@x/mirror";
import { RunnerError } from "../errors.js";
import { exclusionsOf, pathBelowOwner, projectOf } from "./wildcard.js";

/**
 * The wildcard's mirrors on disk whose project is not among `listed`, each under the name that it was last
 * synced by. One that is excluded, or whose project has got an entry of its own, is not the wildcard's concern.
 */
export function findDropouts(
  wildcard: MirrorConfig,
  listed: readonly OwnedProject[],
  config: Config,
): MirrorConfig[] {
  const ids = new Set(listed.map(({ id }) => id));
  const names = new Set(listed.map(({ name }) => name.toLowerCase()));
  const isExcluded = exclusionsOf(wildcard);
  const unlisted = [...manifestsOf(wildcard, config.mirrors)].flatMap(([dir, { identity, project }]) => {
    const name = projectOf(wildcard, identity);
    const isListed = project ? ids.has(project.id) : names.has(name.toLowerCase());
    return isListed || isExcluded(name) ? [] : { ...wildcard, project: name, dir };
  });
  if (unlisted.length === 0) return [];
  const stillRead = new Set(mirrorDirectories(config).map(({ dir }) => dir));
  return unlisted.filter(({ dir }) => stillRead.has(dir));
}

export function notListed(
  wildcard: MirrorConfig,
  { project }: MirrorConfig,
  listed: readonly OwnedProject[],
): RunnerError {
  // To exclude a name that a new project has taken would leave that project out too.
  const isTaken = listed.some(({ name }) => name.toLowerCase() === project.toLowerCase());
  const accept = isTaken
    ? `move it out of ${wildcard.dir}`
    : `add "${pathBelowOwner(wildcard, project).join("/")}" to exclude`;
  return new RunnerError(
    "ERR_NOT_LISTED",
    `It is no longer among the projects of ${ownerOf(wildcard.project)}: it was transferred or deleted, or this login cannot see it any more.`,
    {
      hint: `Its mirror is kept. To accept that, ${accept}. To follow a transfer, add an entry with the new name and the same directory.`,
    },
  );
}
