import { basename, dirname, join } from "node:path";
import { findManifest, unlessDamaged } from "@x/mirror/read";
import { mirrorsIn, NAME_PLACEHOLDER, type MirrorConfig } from "@x/config";

/**
 * One entry for each of a wildcard's projects. A subdirectory stays with its project through a rename,
 * so a new project that takes the old name gets another. An entry of its own below the wildcard wins.
 */
export function expandWildcard(
  wildcard: MirrorConfig,
  projects: readonly { id: number; name: string }[],
  entries: readonly MirrorConfig[],
): MirrorConfig[] {
  const own = entries.filter(({ dir }) => dirname(dir) === wildcard.dir);
  const ownDirs = new Set(own.map(({ dir }) => basename(dir)));
  const ownProjects = new Set(own.map(({ project }) => project.toLowerCase()));
  const homes = new Map<number, string>();
  for (const name of mirrorsIn(wildcard.dir)) {
    const id = unlessDamaged(() => findManifest(join(wildcard.dir, name)))?.project?.id;
    if (id !== undefined) homes.set(id, name);
  }
  // Some file systems ignore case.
  const taken = new Set([...homes.values(), ...ownDirs].map((name) => name.toLowerCase()));
  const depth = wildcard.project.split("/").length - 1;

  function newHome(id: number, project: string): string {
    let name = project.split("/").slice(depth).join("--");
    while (taken.has(name.toLowerCase())) name += `-${id}`;
    taken.add(name.toLowerCase());
    return name;
  }

  return projects
    .toSorted((a, b) => a.id - b.id)
    .filter(({ id, name }) => !ownProjects.has(name.toLowerCase()) && !ownDirs.has(homes.get(id) ?? ""))
    .map(({ id, name: project }) => {
      const home = homes.get(id) ?? newHome(id, project);
      const fill = (text: string | undefined): string | undefined =>
        text?.replaceAll(NAME_PLACEHOLDER, () => home);
      const { publish } = wildcard;
      return {
        ...wildcard,
        project,
        dir: join(wildcard.dir, home),
        publish: publish && { ...publish, remote: fill(publish.remote), branch: fill(publish.branch) },
      };
    });
}
