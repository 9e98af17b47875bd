import { tokenFromEnvironment, type Transport } from "@x/forge-http";
import type { Account, AccountOptions } from "@x/mirror";
import { GitHubAccount, tokenFromGh } from "./account.js";
import { github } from "./forge.js";
import { listRepositories } from "./owners.js";
import type { GitHubSettings } from "./provider.js";

export async function openAccount(
  { gh, tokenEnv, apiUrl, concurrency, pacing }: GitHubSettings,
  { transport, clock, signal }: AccountOptions<Transport> = {},
): Promise<Account<GitHubSettings>> {
  const named = tokenEnv === undefined ? undefined : tokenFromEnvironment(tokenEnv);
  const token = gh ? await tokenFromGh(apiUrl, signal) : named;
  const account = new GitHubAccount({ token, apiUrl, concurrency, pacing, transport, clock });
  return {
    limiter: account.limiter,
    project: (name, { closed }) => github(name, { account, closed }),
    listProjects: (owner, signal) => listRepositories(owner, account, signal),
  };
}
