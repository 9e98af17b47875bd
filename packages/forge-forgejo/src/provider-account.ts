import { chosenToken, type Transport } from "@x/forge-http";
import type { Account, AccountOptions, Settings } from "@x/mirror";
import { ForgejoAccount } from "./account.js";
import { forgejo } from "./forge.js";
import { listRepositories } from "./repository.js";

export async function openAccount(
  settings: Settings,
  { transport, clock, signal }: AccountOptions<Transport> = {},
): Promise<Account> {
  const { host = "", apiUrl, concurrency } = settings;
  const token = chosenToken(settings);
  const account = new ForgejoAccount(host, {
    token,
    apiUrl,
    concurrency,
    transport,
    clock,
  });
  // A token command that fails should do so before anything is written.
  if (typeof token === "object") await token.get(signal);
  return {
    limiter: account.limiter,
    project: (name) => forgejo(name, { account }),
    listProjects: (owner, signal) => listRepositories(owner, account, signal),
  };
}
