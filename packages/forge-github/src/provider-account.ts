import { chosenToken, TokenSource, type Transport } from "@x/forge-http";
import type { Account, AccountOptions } from "@x/mirror";
import { GitHubAccount, tokenFromGh } from "./account.js";
import { github } from "./forge.js";
import { listRepositories } from "./owners.js";
import type { GitHubSettings } from "./provider.js";

export function openAccount(
  settings: GitHubSettings,
  { transport, clock }: AccountOptions<Transport> = {},
): Account<GitHubSettings> {
  const { gh, apiUrl, concurrency, pacing } = settings;
  const account = new GitHubAccount({
    token: gh ? new TokenSource((asking) => tokenFromGh(apiUrl, asking)) : chosenToken(settings),
    apiUrl,
    concurrency,
    pacing,
    transport,
    clock,
  });
  return {
    limiter: account.limiter,
    project: (name, { closed }) => github(name, { account, closed }),
    listProjects: (owner, signal) => listRepositories(owner, account, signal),
  };
}
