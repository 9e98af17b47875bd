import { chosenToken, type Transport } from "@x/forge-http";
import type { Account, AccountOptions, Settings } from "@x/mirror";
import { ForgejoAccount } from "./account.js";
import { forgejo } from "./forge.js";
import { listRepositories } from "./repository.js";

export function accountFor(
  settings: Settings,
  { transport, clock, onWarning }: AccountOptions<Transport> = {},
): ForgejoAccount {
  const token = chosenToken(settings);
  return new ForgejoAccount(settings.host ?? "", {
    ...settings,
    token,
    transport,
    clock,
    onWarning,
  });
}

export function openAccount(settings: Settings, options?: AccountOptions<Transport>): Account {
  const account = accountFor(settings, options);
  return {
    limiter: account.limiter,
    project: (name) => forgejo(name, { account }),
    listProjects: (owner, signal) => listRepositories(owner, account, signal),
  };
}
