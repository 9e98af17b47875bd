import { chosenToken, TokenSource, type Transport } from "@x/forge-http";
import type { Account, AccountOptions } from "@x/mirror";
import { GitHubAccount, tokenFromGh } from "./account.js";
import { github } from "./forge.js";
import { listRepositories } from "./owners.js";
import type { GitHubSettings } from "./provider.js";

export async function openAccount(
  settings: GitHubSettings,
  { transport, clock, signal }: AccountOptions<Transport> = {},
): Promise<Account<GitHubSettings>> {
  const { gh, apiUrl, concurrency, pacing } = settings;
  const account = new GitHubAccount({
    token: gh ? new TokenSource((asking) => tokenFromGh(apiUrl, asking)) : chosenToken(settings),
    apiUrl,
    concurrency,
    pacing,
    transport,
    clock,
  });
  // A login that does not work is reported before a directory is made.
  await account.logIn(signal);
  return {
    limiter: account.limiter,
    project: (name, { closed }) => github(name, { account, closed }),
    listProjects: (owner, signal) => listRepositories(owner, account, signal),
  };
}
