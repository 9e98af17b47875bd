import { MirrorError, shellWord, type Forge } from "@x/mirror";
import { GitHubAccount } from "./account.js";
import { connect } from "./connection.js";
import { githubLayout } from "./layout.js";
import { checkRepository } from "./names.js";
import { GITHUB_API_URL } from "./provider.js";
import { describeRow, dropCounters, summarise } from "./rows.js";

export interface GitHubOptions {
  /** Default: anonymous, on github.com. */
  account?: GitHubAccount;
  /** Also backfill the closed items. Default: false. */
  closed?: boolean;
}

/** A repository, as `@x/mirror` wants it. This checks the name and makes no request. */
export function github(repository: string, options: GitHubOptions = {}): Forge {
  const name = checkRepository(repository);
  const { account = new GitHubAccount(), closed = false } = options;
  return {
    layout: githubLayout,
    identity: name,
    apiUrl: account.apiUrl,
    authenticated: account.authenticated,
    concurrency: account.limiter.concurrency,
    settleMs: 1000,
    checkpointPrefix: "github-",
    relistsOpen: false,
    closed,
    connect: (connectOptions) => connect(account, name, connectOptions),
    describe: (_kind, row) => describeRow(row),
    summarise,
    dropNoise: dropCounters,
    checkManifest({ api_url: recorded = GITHUB_API_URL }) {
      // Forgetting the option must not send a company's token, or a private name, to github.com.
      if (account.apiUrlGiven || recorded === GITHUB_API_URL) return;
      throw new MirrorError(
        "ERR_OTHER_PROJECT",
        `This mirror is of a repository on ${recorded}, not on github.com.`,
        {
          hint: `Add: --api-url ${shellWord(recorded)}`,
        },
      );
    },
  };
}
