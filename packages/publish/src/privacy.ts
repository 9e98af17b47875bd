import { existsSync } from "node:fs";
import { join } from "node:path";
import { AUTHENTICATED_MARK, type ForgeProvider, type Manifest } from "@x/mirror/read";
import { PublishError } from "./errors.js";
import { askGit } from "./git.js";

/** Every commit has this trailer. It says `yes` only if the commit and all before it are known to be public. */
export const PUBLIC_TRAILER = "Forge-Sync-Public";

/** Why what a mirror now holds may be private, or undefined if it is known not to be. */
export function doubtAboutMirror(dir: string, manifest: Manifest, forge: ForgeProvider): string | undefined {
  if (manifest.authenticated || existsSync(join(dir, AUTHENTICATED_MARK)))
    return "it has been fetched with a login, which also sees confidential issues and private cross-references";
  return forge.isPublic(manifest)
    ? undefined
    : "it has been fetched from a server that may be open only to its own network";
}

export const DOUBT_ABOUT_HISTORY =
  "its history holds commits that were made by hand, or while the mirror was not known to be public";

/** Looks at every commit up to `head`. */
export async function isPublicHistory(gitDir: string, head: string): Promise<boolean> {
  const vouched = `--grep=^${PUBLIC_TRAILER}: yes$`;
  return (await askGit(gitDir, ["rev-list", "--max-count=1", "--invert-grep", vouched, head, "--"])) === "";
}

export function notPublic(doubt: string): PublishError {
  return new PublishError(
    "ERR_NOT_PUBLIC",
    `Nothing was pushed. This mirror may hold private data: ${doubt}.`,
    {
      hint: "If everyone who can read the remote may see it, add --allow-private, or allow_private = true in the configuration.",
    },
  );
}
