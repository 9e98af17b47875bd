import { mkdir, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import type { Place } from "../git/environment.js";
import { queryGit } from "../git/query.js";

/**
 * Throws if git objects to anything in an unpublished pack. A remote that checks what it receives
 * would refuse such a commit, and so every later one.
 */
export async function fsckPack(place: Place, packPath: string, scratchDir: string): Promise<void> {
  await mkdir(scratchDir, 0o700);
  try {
    // Git needs the usual suffix here, but in the pack directory itself that would publish the objects.
    const link = join(scratchDir, "check.pack");
    await symlink(packPath, link);
    await queryGit(place, ["index-pack", "--strict", link]);
  } finally {
    await rm(scratchDir, { recursive: true, force: true });
  }
}
