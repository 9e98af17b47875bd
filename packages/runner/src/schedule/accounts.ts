import { settingsOf, type MirrorConfig } from "@x/config";
import { checkApiUrl, tokenFromEnvironment } from "@x/forge-http";
import type { Account, AccountOptions, ForgeProvider } from "@x/mirror";
import { forgeOf } from "./check.js";
import type { RunnerEvent } from "./events.js";

interface Options extends AccountOptions {
  onEvent?: (event: RunnerEvent) => void;
}

/** Equal for entries with the same server and login, even if they name one token in two variables. */
function accountKey(entry: MirrorConfig, forge: ForgeProvider): string {
  const logins = settingsOf(forge)
    .filter(({ isLogin }) => isLogin)
    .map(({ property }) => entry[property] || null);
  return JSON.stringify([
    forge.name,
    entry.host?.toLowerCase(),
    checkApiUrl(entry.apiUrl ?? forge.defaultApiUrl(entry)),
    entry.tokenEnv === undefined ? logins : tokenFromEnvironment(entry.tokenEnv),
    entry.clientCert,
    entry.clientKey,
  ]);
}

/** Where entries that share an account disagree, the more careful setting holds. */
function sharedSettings(entry: MirrorConfig, peers: MirrorConfig[], forge: ForgeProvider): MirrorConfig {
  const limits = peers.flatMap(({ concurrency }) => concurrency ?? []);
  const shared: MirrorConfig = {
    ...entry,
    concurrency: limits.length > 0 ? Math.min(...limits) : undefined,
    // An entry that names no server must keep its guard against a mirror of another one.
    apiUrl: peers.every((peer) => peer.apiUrl !== undefined) ? entry.apiUrl : undefined,
  };
  for (const { property, onByDefault } of settingsOf(forge))
    if (onByDefault) shared[property] = peers.some((peer) => peer[property] !== false);
  return shared;
}

/** One account for each server and login, kept from round to round with what it knows of its quota. */
export class Accounts {
  readonly #entries: { entry: MirrorConfig; key: string }[];
  readonly #forges: readonly ForgeProvider[];
  readonly #options: Options;
  readonly #open = new Map<string, Promise<Account>>();

  constructor(entries: readonly MirrorConfig[], forges: readonly ForgeProvider[], options: Options) {
    this.#entries = entries.map((entry) => ({ entry, key: accountKey(entry, forgeOf(entry, forges)) }));
    this.#forges = forges;
    this.#options = options;
  }

  /** An account that could not be opened is tried again when it is next asked for. */
  of(entry: MirrorConfig): Promise<Account> {
    const forge = forgeOf(entry, this.#forges);
    const key = accountKey(entry, forge);
    let account = this.#open.get(key);
    if (!account) {
      const peers = this.#entries.flatMap((peer) => (peer.key === key ? [peer.entry] : []));
      const { project, dir } = entry;
      account = forge.connect(sharedSettings(entry, peers, forge), {
        ...this.#options,
        onWarning: (warning) =>
          this.#options.onEvent?.({ event: "warning", project, dir, failure: { code: null, ...warning } }),
      });
      this.#open.set(key, account);
      account.catch(() => this.#open.delete(key));
    }
    return account;
  }
}
