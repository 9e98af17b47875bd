// Which directories belong to an entry. Nothing here makes a request.
import { existsSync, readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { findManifest, MANIFEST_FILE, unlessMissing, type Manifest } from "@x/format";
import type { Config, MirrorConfig, ReadingConfig } from "./types.js";

export const NAME_PLACEHOLDER = "{name}";

export function isWildcard(project: string): boolean {
  return project.endsWith("/*");
}

/** Gives `acme` for `acme/*`. */
export function ownerOf(wildcard: string): string {
  return wildcard.slice(0, -2);
}

/** The subdirectories of a wildcard's `dir` that hold the `dir` of another entry. */
export function reservedNames({ dir: parent }: MirrorConfig, entries: readonly MirrorConfig[]): string[] {
  return entries.flatMap(({ dir }) =>
    dir.startsWith(parent + sep) ? dir.slice(parent.length + 1).split(sep, 1) : [],
  );
}

/** An entry's `dir` or, for a wildcard, its mirrors that are on disk. */
export function directoriesOf(entry: MirrorConfig, entries: readonly MirrorConfig[]): string[] {
  if (!isWildcard(entry.project)) return [entry.dir];
  const reserved = new Set(reservedNames(entry, entries));
  return (unlessMissing(() => readdirSync(entry.dir, { withFileTypes: true })) ?? [])
    .filter((child) => child.isDirectory() && !reserved.has(child.name))
    .map(({ name }) => join(entry.dir, name))
    .filter((dir) => existsSync(join(dir, MANIFEST_FILE)))
    .sort();
}

/** Gives undefined also for a manifest that cannot be read. Whoever opens that mirror reports why. */
export function manifestIn(dir: string): Manifest | undefined {
  try {
    return findManifest(dir);
  } catch {
    return undefined;
  }
}

/** By directory, the manifests of an entry's mirrors. A first run that reached no project left none that counts. */
export function manifestsOf(entry: MirrorConfig, entries: readonly MirrorConfig[]): Map<string, Manifest> {
  return new Map(
    directoriesOf(entry, entries).flatMap((dir) => {
      const manifest = manifestIn(dir);
      return manifest && (manifest.project ?? manifest.last_complete_at) ? [[dir, manifest]] : [];
    }),
  );
}

/** The entries, with each wildcard replaced by the mirrors that are on disk below it. */
export function mirrorDirectories({ mirrors }: Config): (ReadingConfig & { dir: string })[] {
  function projectIn(dir: string): string | undefined {
    const { provider, project } = manifestIn(dir) ?? {};
    return project && JSON.stringify([provider, project.id, Date.parse(project.created_at)]);
  }
  // A wildcard's copy of a project stays on disk, out of date, once the project has an entry of its own.
  const singles = mirrors.filter(({ project }) => !isWildcard(project));
  const own = new Set(
    singles.length < mirrors.length ? singles.flatMap(({ dir }) => projectIn(dir) ?? []) : [],
  );
  return mirrors.flatMap((entry) => {
    const { project, me, maintainers, approvalWords, objectionWords } = entry;
    const { waitingLabels, parkedLabels, mergingLabels, bots } = entry;
    const conventions = { approvalWords, objectionWords, waitingLabels, parkedLabels, mergingLabels, bots };
    return directoriesOf(entry, mirrors)
      .filter((dir) => own.size === 0 || !isWildcard(project) || !own.has(projectIn(dir) ?? ""))
      .map((dir) => ({ dir, me, maintainers, ...conventions }));
  });
}
