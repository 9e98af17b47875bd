import { chosenToken, type Transport } from "@x/forge-http";
import type { Account, AccountOptions, Settings } from "@x/mirror";
import { GitLabAccount } from "./account.js";
import { gitlab } from "./forge.js";
import { listProjects } from "./namespaces.js";

export interface GitLabSettings extends Settings {
  glab?: string;
}

export function accountFor(
  settings: GitLabSettings,
  { transport, clock, onWarning }: AccountOptions<Transport> = {},
): GitLabAccount {
  const token = chosenToken(settings);
  return new GitLabAccount(settings.host ?? "", { ...settings, token, transport, clock, onWarning });
}

export function openAccount(settings: GitLabSettings, options?: AccountOptions<Transport>): Account {
  const account = accountFor(settings, options);
  return {
    limiter: account.limiter,
    project: (name) => gitlab(name, { account }),
    listProjects: (group, signal) => listProjects(group, account, signal),
  };
}
