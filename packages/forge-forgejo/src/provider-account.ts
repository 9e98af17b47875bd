import { chosenToken, type Transport } from "@x/forge-http";
import type { Account, AccountOptions, Settings } from "@x/mirror";
import { ForgejoAccount } from "./account.js";
import { forgejo } from "./forge.js";
import { listRepositories } from "./repository.js";

export function openAccount(
  settings: Settings,
  { transport, clock }: AccountOptions<Transport> = {},
): Account {
  const { host = "", apiUrl, concurrency } = settings;
  const token = chosenToken(settings);
  const account = new ForgejoAccount(host, {
    token,
    apiUrl,
    concurrency,
    transport,
    clock,
  });
  return {
    limiter: account.limiter,
    project: (name) => forgejo(name, { account }),
    listProjects: (owner, signal) => listRepositories(owner, account, signal),
  };
}
