import { tokenFromCommand, tokenFromEnvironment, TokenSource, type Transport } from "@x/forge-http";
import type { Account, AccountOptions } from "@x/mirror";
import { GitHubAccount, tokenFromGh } from "./account.js";
import { github } from "./forge.js";
import { listRepositories } from "./owners.js";
import type { GitHubSettings } from "./provider.js";

function tokenOf({ gh, tokenCommand, tokenEnv, apiUrl }: GitHubSettings): string | TokenSource | undefined {
  if (gh) return new TokenSource((signal) => tokenFromGh(apiUrl, signal));
  if (tokenCommand !== undefined) return tokenFromCommand(tokenCommand);
  return tokenEnv === undefined ? undefined : tokenFromEnvironment(tokenEnv);
}

export async function openAccount(
  settings: GitHubSettings,
  { transport, clock, signal }: AccountOptions<Transport> = {},
): Promise<Account<GitHubSettings>> {
  const { apiUrl, concurrency, pacing } = settings;
  const account = new GitHubAccount({
    token: tokenOf(settings),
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
