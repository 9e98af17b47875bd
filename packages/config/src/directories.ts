import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { MANIFEST_FILE, unlessMissing } from "@x/mirror/read";
import type { Config, MirrorConfig } from "./types.js";

export const NAME_PLACEHOLDER = "{name}";

export function isWildcard(project: string): boolean {
  return project.endsWith("/*");
}

/** The names of the subdirectories that hold a mirror. */
export function mirrorsIn(dir: string): string[] {
  return (unlessMissing(() => readdirSync(dir, { withFileTypes: true })) ?? [])
    .filter((entry) => entry.isDirectory() && existsSync(join(dir, entry.name, MANIFEST_FILE)))
    .map(({ name }) => name)
    .sort();
}

/** The entries, with each wildcard replaced by the mirrors that are on disk below it. It makes no request. */
export function mirrorDirectories(config: Config): Pick<MirrorConfig, "dir" | "me" | "maintainers">[] {
  const listed = new Set(config.mirrors.map(({ dir }) => dir));
  return config.mirrors.flatMap(({ project, dir, me, maintainers }) => {
    const dirs = isWildcard(project)
      ? mirrorsIn(dir)
          .map((name) => join(dir, name))
          .filter((path) => !listed.has(path))
      : [dir];
    return dirs.map((path) => ({ dir: path, me, maintainers }));
  });
}
