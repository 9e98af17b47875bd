import { mkdir, rm, symlink } from "node:fs/promises";
import { join } from "node:path";
import type { GitContext } from "@x/git";
import { runGit } from "../git/run.js";

/**
 * Throws if git objects to anything in an unpublished pack. A remote that checks what it receives
 * would refuse such a commit, and so every later one.
 */
export async function fsckPack(context: GitContext, packPath: string, temporaryDir: string): Promise<void> {
  await mkdir(temporaryDir, 0o700);
  try {
    // Git needs the usual suffix here, but in the pack directory itself that would publish the objects.
    const link = join(temporaryDir, "check.pack");
    await symlink(packPath, link);
    await runGit(context, ["index-pack", "--strict", link]);
  } finally {
    await rm(temporaryDir, { recursive: true, force: true });
  }
}
