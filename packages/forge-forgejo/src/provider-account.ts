import { chosenToken, type Transport } from "@x/forge-http";
import type { Account, AccountOptions, Settings } from "@x/mirror";
import { ForgejoAccount } from "./account.js";
import { forgejo } from "./forge.js";
import { listRepositories } from "./repository.js";

export function openAccount(
  settings: Settings,
  { transport, clock, onWarning }: AccountOptions<Transport> = {},
): Account {
  const token = chosenToken(settings);
  const account = new ForgejoAccount(settings.host ?? "", {
    ...settings,
    token,
    transport,
    clock,
    onWarning,
  });
  return {
    limiter: account.limiter,
    project: (name) => forgejo(name, { account }),
    listProjects: (owner, signal) => listRepositories(owner, account, signal),
  };
}
