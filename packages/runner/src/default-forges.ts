import { githubProvider } from "@x/forge-github/provider";
import { gitlabProvider } from "@x/forge-gitlab/provider";
import type { ForgeProvider } from "@x/mirror/read";

/** For callers that pass no `forges`. A new forge is not added here: whoever wants it passes it in. */
export const DEFAULT_FORGES: readonly ForgeProvider[] = [githubProvider, gitlabProvider];
