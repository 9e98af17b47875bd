import { basename, join } from "node:path";
import { manifestsOf, NAME_PLACEHOLDER, ownerOf, reservedNames, type MirrorConfig } from "@x/config";
import type { OwnedProject } from "@x/mirror";
import picomatch from "picomatch";

export function pathBelowOwner(wildcard: MirrorConfig, project: string): string[] {
  return project.split("/").slice(ownerOf(wildcard.project).split("/").length);
}

/** The name of a wildcard's project, from its manifest. Where an entry names a host, the identity begins with it. */
export function projectOf(wildcard: MirrorConfig, identity: string): string {
  return wildcard.host === undefined ? identity : identity.slice(identity.indexOf("/") + 1);
}

/** The entry for one of a wildcard's projects. */
export function memberOf(wildcard: MirrorConfig, project: string, subdirectory: string): MirrorConfig {
  const fill = (text: string | undefined): string | undefined =>
    text?.replaceAll(NAME_PLACEHOLDER, () => subdirectory);
  const { publish } = wildcard;
  return {
    ...wildcard,
    project,
    dir: join(wildcard.dir, subdirectory),
    publish: publish && { ...publish, remote: fill(publish.remote), branch: fill(publish.branch) },
  };
}

/** Gives a test of whether `exclude` names a project. */
export function exclusionsOf(wildcard: MirrorConfig): (name: string) => boolean {
  const globs = (wildcard.exclude ?? []).map((glob) => glob.replace(/^\/|\/$/g, ""));
  const matcher = (some: string[]): picomatch.Matcher => picomatch(some, { nocase: true, dot: true });
  const [matchesAny, matchesPath] = [matcher(globs), matcher(globs.filter((glob) => glob.includes("/")))];
  // A glob may name the project or a subgroup above it: alone, from the owner down, or with the owner.
  return (name) =>
    pathBelowOwner(wildcard, name).some((part, at, parts) => {
      const path = parts.slice(0, at + 1).join("/");
      return matchesAny(part) || matchesPath(path) || matchesPath(`${ownerOf(wildcard.project)}/${path}`);
    });
}

/** Applies `exclude`, `forks` and `archived`. */
export function wantedProjects(wildcard: MirrorConfig, projects: readonly OwnedProject[]): OwnedProject[] {
  const { forks = true, archived = true } = wildcard;
  const isExcluded = exclusionsOf(wildcard);
  return projects.filter(
    (project) => (forks || !project.fork) && (archived || !project.archived) && !isExcluded(project.name),
  );
}

/** The subdirectories that hold a mirror of a listed project that the wildcard no longer wants. */
export function leftOutOnDisk(
  wildcard: MirrorConfig,
  projects: readonly OwnedProject[],
  entries: readonly MirrorConfig[],
): string[] {
  const ids = new Set(projects.map(({ id }) => id));
  for (const { id } of wantedProjects(wildcard, projects)) ids.delete(id);
  if (ids.size === 0) return [];
  return [...manifestsOf(wildcard, entries)].flatMap(([dir, { project }]) =>
    project && ids.has(project.id) ? basename(dir) : [],
  );
}

/**
 * One entry for each of a wildcard's projects. A subdirectory stays with its project through a rename,
 * so a new project that takes the old name gets another.
 */
export function expandWildcard(
  wildcard: MirrorConfig,
  projects: readonly OwnedProject[],
  entries: readonly MirrorConfig[],
): MirrorConfig[] {
  const existing = new Map<number, string>();
  for (const [dir, { project }] of manifestsOf(wildcard, entries))
    if (project) existing.set(project.id, basename(dir));
  // Some file systems ignore case.
  const taken = new Set(
    [...existing.values(), ...reservedNames(wildcard, entries)].map((name) => name.toLowerCase()),
  );

  function newSubdirectory(id: number, project: string): string {
    let name = pathBelowOwner(wildcard, project).join("--");
    while (taken.has(name.toLowerCase())) name += `-${id}`;
    taken.add(name.toLowerCase());
    return name;
  }

  return projects
    .toSorted((a, b) => a.id - b.id)
    .map(({ id, name }) => memberOf(wildcard, name, existing.get(id) ?? newSubdirectory(id, name)));
}
