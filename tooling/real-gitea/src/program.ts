import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** `REAL_GITEA`, or else the `gitea` on PATH. The variable is not checked, so that a wrong one fails instead of skipping tests. */
export function findGitea({ REAL_GITEA, PATH = "" } = process.env): string | undefined {
  if (REAL_GITEA) return REAL_GITEA;
  return PATH.split(delimiter)
    .map((dir) => join(dir, "gitea"))
    .find((path) => existsSync(path));
}
