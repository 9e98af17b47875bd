import { chosenToken, type Transport } from "@x/forge-http";
import type { Account, AccountOptions } from "@x/mirror";
import { GitLabAccount } from "./account.js";
import { gitlab } from "./forge.js";
import { listProjects } from "./namespaces.js";
import type { GitLabSettings } from "./provider.js";

export async function openAccount(
  settings: GitLabSettings,
  { transport, clock, signal }: AccountOptions<Transport> = {},
): Promise<Account> {
  const { host = "", apiUrl, concurrency, glab } = settings;
  const token = chosenToken(settings);
  const account = new GitLabAccount(host, { token, apiUrl, concurrency, glab, transport, clock });
  // A command that fails should do so before anything is written.
  if (typeof token === "object") await token.get(signal);
  return {
    limiter: account.limiter,
    project: (name) => gitlab(name, { account }),
    listProjects: (group, signal) => listProjects(group, account, signal),
  };
}
