import { chosenToken, type Transport } from "@x/forge-http";
import type { Account, AccountOptions } from "@x/mirror";
import { GitLabAccount } from "./account.js";
import { gitlab } from "./forge.js";
import { listProjects } from "./namespaces.js";
import type { GitLabSettings } from "./provider.js";

export function openAccount(
  settings: GitLabSettings,
  { transport, clock }: AccountOptions<Transport> = {},
): Account {
  const { host = "", apiUrl, concurrency, glab } = settings;
  const token = chosenToken(settings);
  const account = new GitLabAccount(host, { token, apiUrl, concurrency, glab, transport, clock });
  return {
    limiter: account.limiter,
    project: (name) => gitlab(name, { account }),
    listProjects: (group, signal) => listProjects(group, account, signal),
  };
}
