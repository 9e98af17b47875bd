import { chosenToken, TokenSource, type Transport } from "@x/forge-http";
import type { Account, AccountOptions, Settings } from "@x/mirror";
import { GitHubAccount, tokenFromGh } from "./account.js";
import { github } from "./forge.js";
import { listRepositories } from "./owners.js";

export interface GitHubSettings extends Settings {
  gh?: boolean;
  closed?: boolean;
  everything?: boolean;
  pacing?: boolean;
}

export function accountFor(
  settings: GitHubSettings,
  { transport, clock, onWarning }: AccountOptions<Transport> = {},
): GitHubAccount {
  const { gh, apiUrl } = settings;
  const token = gh ? new TokenSource((asking) => tokenFromGh(apiUrl, asking)) : chosenToken(settings);
  return new GitHubAccount({ ...settings, token, transport, clock, onWarning });
}

export function openAccount(
  settings: GitHubSettings,
  options?: AccountOptions<Transport>,
): Account<GitHubSettings> {
  const account = accountFor(settings, options);
  return {
    limiter: account.limiter,
    project: (name, { everything, closed = everything }) => github(name, { account, closed }),
    listProjects: (owner, signal) => listRepositories(owner, account, signal),
  };
}
