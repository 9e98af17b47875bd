import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { readIndex, readJson } from "@x/format";
import { withoutCounters } from "@x/test-forge";
import type { Subject } from "./troubles.js";

export interface Comparison {
  files: number;
  /** Paths where the mirror differs from the forge, and where the remote differs from the mirror. */
  unlikeForge: string[];
  unlikeMirror: string[];
}

/** Compares the forge with the mirror, and the mirror with a clone of its remote. */
export function compare({ project, dir, remote }: Subject): Comparison {
  const clone = `${remote}.clone`;
  execFileSync("git", ["clone", "--quiet", remote, clone]);
  const result: Comparison = { files: 0, unlikeForge: [], unlikeMirror: [] };
  for (const item of project.items()) {
    for (const [name, expected] of Object.entries(project.expectedBundle(item.kind, item.number))) {
      const path = join(item.dir, name);
      const mirrored = readJson(join(dir, path));
      result.files++;
      if (!isDeepStrictEqual(withoutCounters(mirrored ?? null), withoutCounters(expected)))
        result.unlikeForge.push(join(dir, path));
      if (!isDeepStrictEqual(readJson(join(clone, path)), mirrored))
        result.unlikeMirror.push(join(clone, path));
    }
  }
  const open = project.openItems().length;
  if (readIndex(dir)?.length !== open) result.unlikeForge.push(join(dir, "index.json"));
  if (!isDeepStrictEqual(readIndex(clone), readIndex(dir)))
    result.unlikeMirror.push(join(clone, "index.json"));
  return result;
}
