// What the configuration has already.
import { isWildcard, manifestIn, ownerOf, type Config, type MirrorConfig } from "@x/config";
import type { Access } from "@x/mirror";
import { mirrorsOnDisk, type MirrorOnDisk } from "../on-disk.js";
import { exclusionsOf } from "../schedule/wildcard.js";
import type { KnownForge } from "../servers/probe.js";
import { locationOf, type Location } from "./locate.js";

export interface Configured extends Omit<MirrorOnDisk, "isExcluded"> {
  location: Location;
}

/** Each entry, and after them each mirror that a wildcard keeps. An entry with a mistake in its address is left out. */
export function configuredIn(config: Config, forges: readonly KnownForge[]): Configured[] {
  const members = mirrorsOnDisk(config).filter((each) => each.mirror !== each.entry && !each.isExcluded);
  return [...config.mirrors.map((entry) => ({ entry, mirror: entry })), ...members].flatMap((each) => {
    const forge = forges.find(({ provider }) => provider.name === each.entry.provider);
    try {
      return forge ? { ...each, location: locationOf(each.mirror, forge) } : [];
    } catch {
      return [];
    }
  });
}

function isOnServer({ entry, location }: Configured, { forge, apiUrl, host }: Location): boolean {
  // An entry that borrows a login names only the host.
  const isSameHost = entry.apiUrl === undefined && entry.host !== undefined && location.host === host;
  return location.forge === forge && (location.apiUrl === apiUrl || isSameHost);
}

/** Whether this is the project that was found, under its name or one that it had before. */
export function isSameProject(each: Configured, location: Location, { project, id }: Access): boolean {
  const storedId = manifestIn(each.mirror.dir)?.project?.id;
  const isNamed = each.mirror.project.toLowerCase() === project.toLowerCase();
  return isOnServer(each, location) && (isNamed || (id !== undefined && storedId === id));
}

/** Whether an entry is a wildcard that fits a project's name, on whatever server. */
export function isWildcardOver(entry: MirrorConfig, project: string): boolean {
  return (
    isWildcard(entry.project) &&
    entry.project.toLowerCase() !== project.toLowerCase() &&
    project.toLowerCase().startsWith(`${ownerOf(entry.project).toLowerCase()}/`) &&
    !exclusionsOf(entry)(project)
  );
}

/** The wildcards that would take a project, or a subgroup's projects, that has no entry of its own. */
export function wildcardsOver(
  location: Location,
  project: string,
  all: readonly Configured[],
): MirrorConfig[] {
  return all
    .filter((each) => each.mirror === each.entry && isOnServer(each, location))
    .map(({ entry }) => entry)
    .filter((entry) => isWildcardOver(entry, project));
}

/** The wildcard whose next sync takes a project up, if that is sure. Only a listing tells forks and archived projects. */
export function wildcardThatTakes(
  location: Location,
  project: string,
  all: readonly Configured[],
): MirrorConfig | undefined {
  const [nearest] = wildcardsOver(location, project, all).sort((a, b) => b.project.length - a.project.length);
  return isWildcard(project) || nearest?.forks === false || nearest?.archived === false ? undefined : nearest;
}
