import { github, GITHUB_API_URL, GitHubAccount, listRepositories, tokenFromGh } from "@x/forge-github";
import { gitlab, GitLabAccount, listProjects } from "@x/forge-gitlab";
import { checkApiUrl, tokenFromEnvironment } from "@x/forge-http";
import type { Forge } from "@x/mirror";
import type { Source } from "@x/config";
import type { ScheduleOptions } from "./events.js";

export type Account = GitHubAccount | GitLabAccount;

export function forgeOf({ project, closed }: Source, account: Account): Forge {
  return account instanceof GitHubAccount
    ? github(project, { account, closed })
    : gitlab(project, { account });
}

export function listOwned(
  owner: string,
  account: Account,
  signal?: AbortSignal,
): Promise<{ id: number; name: string }[]> {
  return account instanceof GitHubAccount
    ? listRepositories(owner, account, signal)
    : listProjects(owner, account, signal);
}

function serverOf({ provider, apiUrl, host = "" }: Source): string {
  if (provider === "github") return checkApiUrl(apiUrl ?? GITHUB_API_URL);
  return `${host.toLowerCase()} ${checkApiUrl(apiUrl ?? `https://${host}/api/v4`)}`;
}

/** Where entries that share a credential disagree, the gentler setting holds. */
function createAccount(
  source: Source,
  peers: Source[],
  token: string | undefined,
  options: ScheduleOptions,
): Account {
  const limits = peers.flatMap(({ concurrency }) => concurrency ?? []);
  const { transport, clock } = options;
  const shared = {
    token,
    transport,
    clock,
    concurrency: limits.length > 0 ? Math.min(...limits) : undefined,
  };
  const { apiUrl, glab, host = "" } = source;
  if (source.provider === "gitlab") return new GitLabAccount(host, { ...shared, apiUrl, glab });
  return new GitHubAccount({
    ...shared,
    // An entry that names no server must keep its guard against a mirror of another one.
    apiUrl: peers.every((peer) => peer.apiUrl !== undefined) ? apiUrl : undefined,
    pacing: peers.some(({ pacing }) => pacing !== false),
  });
}

/** One account for each server and credential, kept from round to round with what it knows of its quota. */
export class Accounts {
  readonly #options: ScheduleOptions;
  #known = new Map<string, Account>();

  constructor(options: ScheduleOptions) {
    this.#options = options;
  }

  /** Gives each source's account, or why it has none. gh is asked each time, since its login can change. */
  async resolve<S extends Source>(sources: readonly S[]): Promise<Map<S, Account | Error>> {
    const logins = new Map<string, Promise<string>>();
    const found = new Map<S, Account | Error>();
    const groups = new Map<string, { token: string | undefined; peers: S[] }>();
    for (const source of sources) {
      const server = serverOf(source);
      try {
        if (source.gh && !logins.has(server)) logins.set(server, tokenFromGh(server, this.#options.signal));
        const named = source.tokenEnv === undefined ? undefined : tokenFromEnvironment(source.tokenEnv);
        const token = source.gh ? await logins.get(server) : named;
        const key = JSON.stringify([server, token, source.glab]);
        const group = groups.get(key) ?? { token, peers: [] };
        groups.set(key, group);
        group.peers.push(source);
      } catch (error) {
        found.set(source, error as Error);
      }
    }
    const earlier = this.#known;
    this.#known = new Map();
    for (const [key, { token, peers }] of groups) {
      for (const source of peers) {
        try {
          const account =
            this.#known.get(key) ?? earlier.get(key) ?? createAccount(source, peers, token, this.#options);
          this.#known.set(key, account);
          found.set(source, account);
        } catch (error) {
          found.set(source, error as Error);
        }
      }
    }
    return found;
  }
}
