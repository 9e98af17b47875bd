import { shellWord } from "@x/format";
import type { GiteaExport } from "./export.js";

/** What whoever runs the server has to do, in order. `isPublic` says that everybody may see all of the export. */
export function restoreSteps({ out, name, lfsFiles }: GiteaExport, isPublic: boolean): string[] {
  const [repository, project] = [shellWord(`${out}/git`), shellWord(name)];
  // A private organisation is no way out: the search for issues shows those of its public repositories to everybody.
  const guard = isPublic ? "" : "grep -Eiq '^ *FORCE_PRIVATE *= *true' APP_INI && ";
  return [
    !isPublic &&
      "Set FORCE_PRIVATE = true under [repository] in the server's app.ini, and restart the server. Otherwise the importer makes the repository public, and not even a private organisation hides its issues. You can undo that afterwards.",
    `Move ${shellWord(out)} to the server, and give it to the account that runs the server.`,
    `As that account, with the server running, run this with the path of app.ini. For Forgejo, write forgejo in place of gitea.\n${guard}gitea --config APP_INI restore-repo --repo_dir ${shellWord(out)} --owner_name OWNER --repo_name ${project}`,
    lfsFiles > 0 &&
      `Push the LFS files, with git-lfs installed:\nfind ${repository}/lfs/objects -type f | sed 's|.*/||' | xargs git -C ${repository} lfs push --object-id https://HOST/OWNER/${project}.git`,
  ].filter((step) => typeof step === "string");
}
