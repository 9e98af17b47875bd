import { forgejoProvider } from "@x/forge-forgejo/provider";
import { githubProvider } from "@x/forge-github/provider";
import { gitlabProvider } from "@x/forge-gitlab/provider";
import type { WriterOptions } from "@x/forge-http/write";
import type { TargetForge } from "@x/format";
import type { ForgeProvider } from "@x/mirror/read";

/** Every forge that the program knows. Its commands, configuration keys and hints are derived from this list. */
export const FORGES: readonly ForgeProvider[] = [githubProvider, gitlabProvider, forgejoProvider];

/** What the reading commands need of each forge. */
export const NORMALISERS = FORGES.map(({ normaliser }) => normaliser);

export const LAYOUTS = NORMALISERS.map(({ layout }) => layout);

/** The forges that can be restored into. Only `restore` calls this, so no other command has the means to write. */
export async function loadTargets(): Promise<TargetForge<WriterOptions>[]> {
  return [
    (await import("@x/forge-forgejo/write")).forgejoTargets,
    (await import("@x/forge-gitlab/write")).gitlabTargets,
    (await import("@x/forge-github/write")).githubTargets,
  ];
}
